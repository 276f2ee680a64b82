package view

import (
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/query/spell"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A printer spells out the events of one chunk, on one goroutine.
type printer struct {
	*spell.Speller
	chunk   *query.Chunk
	starts  spell.Clock
	layouts []*layout // by jfr.Type.Index

	// On a timeline, process is the number of the chunk's, and exact names its counters.
	process int
	exact   *spell.Speller
}

// A layout holds the parts of an event's output that depend on its type alone.
type layout struct {
	opening, closing []byte
	// names has the text before each field, or nil for one that is shown elsewhere.
	names [][]byte
	// stack is the text before the stack trace, if that comes last.
	stack []byte
}

func newPrinter(n spell.Notation, c *query.Chunk) *printer {
	return &printer{Speller: spell.New(n, c.Chunk), chunk: c, layouts: make([]*layout, len(c.Types))}
}

// layoutOf calls lay for the first event of each type.
func (p *printer) layoutOf(t *jfr.Type, lay func(*jfr.Type, jfr.Recording) *layout) *layout {
	if p.layouts[t.Index] == nil {
		p.layouts[t.Index] = lay(t, p.chunk.Recording)
	}
	return p.layouts[t.Index]
}

// implicitFields returns the number of time fields that open a type.
func implicitFields(t *jfr.Type) int {
	if t.HasDuration() {
		return 2
	}
	return 1
}

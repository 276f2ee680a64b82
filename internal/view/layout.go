package view

import (
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// A Printer spells out the events of one chunk, on one goroutine.
type Printer struct {
	*spell.Speller
	Chunk   *query.Chunk
	starts  spell.Clock
	layouts []*Layout // by jfr.Type.Index

	// On a timeline, Process is the number of the chunk's, and Exact names its counters.
	Process int
	Exact   *spell.Speller
}

// A Layout holds the parts of an event's output that depend on its type alone.
type Layout struct {
	opening, Closing []byte
	// Names has the text before each field, or nil for one that is shown elsewhere.
	Names [][]byte
	// stack is the text before the stack trace, if that comes last.
	stack []byte
}

func newPrinter(n spell.Notation, c *query.Chunk) *Printer {
	return &Printer{Speller: spell.New(n, c.Chunk), Chunk: c, layouts: make([]*Layout, len(c.Types))}
}

// LayoutOf calls lay for the first event of each type.
func (p *Printer) LayoutOf(t *jfr.Type, lay func(*jfr.Type, jfr.Recording) *Layout) *Layout {
	if p.layouts[t.Index] == nil {
		p.layouts[t.Index] = lay(t, p.Chunk.Recording)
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

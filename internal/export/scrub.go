package export

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// ScrubOptions say what a copy is to be without, besides its sensitive fields.
type ScrubOptions struct {
	// Fields are names or paths, each perhaps after the name of a type and a dot, or @labels.KEY.
	Fields []string
	// Keep says that the filter selects the events that stay, and not those that go.
	Keep bool
	// KeepTrace leaves the execution trace in. Its copies of slow events go all the same.
	KeepTrace bool
}

// Scrubbed says what a scrub has done.
type Scrubbed struct {
	Saved, Removed int // events
	// Fields has the full names of those whose values were removed.
	Fields []string
	// HadTrace says that the input had an execution trace.
	HadTrace bool
}

// Scrub writes a copy of the recordings without some fields and events, and without the pooled values
// that only those refer to. It writes nothing if a name matches nothing, since a slip would leave a secret in.
func Scrub(w io.Writer, q *query.Query, options ScrubOptions) (Scrubbed, error) {
	q.Filter.WithTwins = true // they have the same fields
	chosen, err := chooseFields(q, options.Fields)
	if err = errors.Join(err, q.Unmatched()); err != nil || !q.Readable() {
		return Scrubbed{}, cmp.Or(q.Err(), err)
	}
	s := scrubber{Query: q, keep: options.Keep, keepsTrace: options.KeepTrace, hadTrace: q.HasTraceChunks(), chosen: chosen, id: rand.Uint64() | 1, isDamaged: q.Err() != nil, fields: map[string]bool{}}
	if options.KeepTrace {
		q.Traced(func(c *query.Chunk) { err = cmp.Or(err, s.scrub(c, w)) })
	}
	err = cmp.Or(err, q.Rewrite(w, s.scrub))
	return Scrubbed{s.saved, s.removed, slices.Sorted(maps.Keys(s.fields)), s.hadTrace}, err
}

type scrubber struct {
	*query.Query
	keep, keepsTrace, isDamaged bool
	chosen                      map[string]bool
	id                          uint64

	mu             sync.Mutex // guards the rest
	chunks         uint64
	saved, removed int
	fields         map[string]bool
	hadTrace       bool
}

func (s *scrubber) scrub(c *query.Chunk, w io.Writer) error {
	var kept []jfr.Place
	saved, removed, keepsAll := 0, 0, s.Filter.IsEmpty()
	for e := range c.Events() {
		switch {
		case c.ClassOf(e).IsNote && c.IsBookkeeping(e.Type): // which no command counts
		case c.ClassOf(e).IsNote && !s.removesNote(c, e), !c.ClassOf(e).IsNote && (keepsAll || c.Selects(e) == s.keep):
			kept, saved = append(kept, e.Place()), saved+1
		default:
			removed++
		}
	}
	s.mu.Lock()
	s.chunks, s.saved, s.removed = s.chunks+1, s.saved+saved, s.removed+removed
	number := s.chunks
	s.mu.Unlock()

	c.Scrub(s.id, number, func(t *jfr.Type, f *jfr.Field) bool { return s.removes(t.Name + "." + f.Name) })
	if !keepsAll && !c.Manifest.Excerpt {
		c.Manifest.Excerpt, c.Manifest.HasEveryChunk = true, true
	}
	return repairChunk(w, c, kept, s.isDamaged, func(note jfr.Event) bool { return s.removesNote(c, note) })
}

// removesNote is for what a recording says about itself, which goes only if it is named, or is the trace.
func (s *scrubber) removesNote(c *query.Chunk, note jfr.Event) bool {
	if note.Type.Name == jfr.TraceType {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.hadTrace = true
		return !s.keepsTrace || note.Field("kind").Text() != jfr.Generation
	}
	return note.Type.Name == "eventgen.Label" && s.removes(query.LabelsKey+"."+note.Field("key").Text()) ||
		!s.keep && s.Filter.Names(note.Type) && c.Selects(note)
}

// removes reports whether a field or a label is chosen, and notes that it goes.
func (s *scrubber) removes(name string) bool {
	if s.chosen[name] {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fields[name] = true
	}
	return s.chosen[name]
}

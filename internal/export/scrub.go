package export

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// ScrubOptions say what a copy is to be without, besides its sensitive fields.
type ScrubOptions struct {
	// Fields are names or paths, each perhaps after the name of a type and a dot, or @labels.KEY.
	Fields []string
	// Keep says that the filter selects the events that stay, and not those that go.
	Keep bool
}

// Scrubbed says what a scrub has done.
type Scrubbed struct {
	Saved, Removed int // events
	// Fields has the full names of those whose values were removed.
	Fields []string
}

// Scrub writes a copy of the recordings without some fields and events, and without the pooled values
// that only those refer to. It writes nothing if a name matches nothing, since a slip would leave a secret in.
func Scrub(w io.Writer, q *query.Query, options ScrubOptions) (done Scrubbed, err error) {
	chosen, err := chooseFields(q, options.Fields)
	if err = errors.Join(err, q.Unmatched()); err != nil || !q.Readable() {
		return done, cmp.Or(q.Err(), err)
	}
	id, number, removed := rand.Uint64()|1, uint64(0), map[string]bool{}
	q.InTurn(func(c *query.Chunk) {
		if err != nil {
			return
		}
		var kept []jfr.Place
		for e := range c.Events() {
			switch {
			case c.ClassOf(e).IsNote:
				kept = append(kept, e.Place())
			case q.Filter.IsEmpty() || c.Selects(e) == options.Keep:
				kept, done.Saved = append(kept, e.Place()), done.Saved+1
			default:
				done.Removed++
			}
		}
		number++
		c.Scrub(id, number, func(t *jfr.Type, f *jfr.Field) bool {
			name := t.Name + "." + f.Name
			removed[name] = chosen[name]
			return chosen[name]
		})
		c.Manifest.Excerpt = c.Manifest.Excerpt || !q.Filter.IsEmpty()
		// What a recording says about itself goes only if it is named.
		err = repairChunk(w, q, c, kept, func(note jfr.Event) bool {
			if key := query.LabelsKey + "." + note.Field("key").Text(); note.Type.Name == labelType && chosen[key] {
				removed[key] = true
				return true
			}
			return !options.Keep && q.Filter.Names(note.Type) && c.Selects(note)
		})
	})
	maps.DeleteFunc(removed, func(_ string, isRemoved bool) bool { return !isRemoved })
	done.Fields = slices.Sorted(maps.Keys(removed))
	return done, err
}

const labelType = "eventgen.Label"

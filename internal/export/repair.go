package export

import (
	"cmp"
	"errors"
	"io"
	"maps"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Repair writes all that can be read as a sound recording, and returns the number of
// events. With a filter it writes an excerpt: the selected events, the pooled values that
// they refer to, and what their recordings say about themselves, such as labels and losses. It has no trace.
func Repair(w io.Writer, q *query.Query) (events int, err error) {
	return copyEvents(w, q, q.Filter.IsEmpty())
}

func copyEvents(w io.Writer, q *query.Query, withTrace bool) (events int, err error) {
	var wanted map[string]bool // the recordings of an excerpt
	if !q.Filter.IsEmpty() {
		wanted = recordingsWithEvents(q)
		if err := q.Unmatched(); err != nil {
			return 0, err
		}
	}
	if withTrace { // first, since the JDK stops following a stream at the chunk that ends a recording
		q.Traced(func(c *query.Chunk) { err = cmp.Or(err, c.Repair(w, nil)) })
	}
	q.InTurn(func(c *query.Chunk) {
		if err != nil || wanted != nil && !wanted[recordingOf(c)] {
			return
		}
		kept, selected, countsMissing := choose(c)
		if wanted != nil && selected == 0 && !countsMissing && !c.IsLast() && c.IsWhole() {
			return
		}
		if wanted != nil {
			c.Manifest.Excerpt, c.Manifest.HasEveryChunk = true, false
		}
		events += selected
		err = repairChunk(w, c, kept, q.Err() != nil, func(note jfr.Event) bool { return !withTrace && note.Type.Name == jfr.TraceType })
	})
	switch {
	case err != nil || events > 0:
		return events, err
	case q.Err() != nil:
		return 0, errors.Join(q.Err(), errors.New("no event could be saved"))
	case wanted != nil:
		return 0, errors.New("the filter selects no event")
	}
	return 0, nil
}

// repairChunk writes the events at some places, and those that each chunk repeats, but for the notes that it drops.
func repairChunk(w io.Writer, c *query.Chunk, kept []jfr.Place, inputIsDamaged bool, drops func(note jfr.Event) bool) error {
	// What could not be read at all leaves no chunk to say so.
	c.Manifest.Salvaged = c.Manifest.Salvaged || c.IsLast() && inputIsDamaged
	return c.Repair(w, func(e jfr.Event) bool {
		isKept := len(kept) > 0 && kept[0] == e.Place()
		if isKept {
			kept = kept[1:]
		}
		if c.ClassOf(e).IsNote {
			return (isKept || c.IsBookkeeping(e.Type)) && !drops(e)
		}
		return isKept
	})
}

func recordingOf(c *query.Chunk) string {
	return cmp.Or(c.Manifest.RecordingID, c.Recording.ID, c.Process)
}

func recordingsWithEvents(q *query.Query) map[string]bool {
	all := map[string]bool{}
	for _, part := range q.Gather(func() map[string]bool { return map[string]bool{} }, func(found map[string]bool, c *query.Chunk) {
		for range c.Selected() { // to the end, so that the filter meets each type
			found[recordingOf(c)] = true
		}
	}) {
		maps.Copy(all, part)
	}
	return all
}

// choose returns the places of a chunk's selected events and notes.
func choose(c *query.Chunk) (kept []jfr.Place, selected int, countsMissing bool) {
	for e := range c.Events() {
		if c.Selects(e) {
			selected++
		} else if !c.ClassOf(e).IsNote {
			continue
		}
		kept, countsMissing = append(kept, e.Place()), countsMissing || fileset.CountsMissing(e.Type)
	}
	return kept, selected, countsMissing
}

package view

import (
	"io"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// Repair writes all that can be read and that the filter selects as a sound
// recording. It returns the number of those events. What a recording says about
// itself, such as its labels and losses, always stays.
func Repair(w io.Writer, in *Input) (events int, err error) {
	for c := range in.chunksOf(in.files) {
		var selected []int
		in.selectFrom(c, func(e *event) bool {
			selected = append(selected, e.Value().ID())
			return true
		})
		events += len(selected)
		err := c.Repair(w, func(e jfr.Event) bool {
			if len(selected) > 0 && selected[0] == e.Value().ID() {
				selected = selected[1:]
				return true
			}
			return isNote(e.Type) || isBookkeeping(c.Chunk, e.Type)
		})
		if err != nil {
			return events, err
		}
	}
	return events, nil
}

package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// RawTrace writes the execution trace for go tool trace, and returns a remark on what it has left out. That tool cannot step
// over a gap. So this takes one stretch without any: that of the slowest selected event, or else the latest.
func RawTrace(w io.Writer, q *query.Query) (remark string, err error) {
	trace := explain.Open(q)
	if trace.IsEmpty() {
		return "", explain.ErrNoTrace
	}
	all := trace.Runs()
	runs := slices.DeleteFunc(slices.Clone(all), func(s explain.Stretch) bool { return !q.Filter.Overlaps(s.Start, s.End) })
	if process, at, ok := trace.SlowestCovered(); ok {
		runs = slices.DeleteFunc(slices.Clone(all), func(s explain.Stretch) bool { return s.Process != process || s.End <= at.Start || s.Start >= at.End })
	} else if q.Filter.ChoosesEvents() {
		runs = nil
	}
	if len(runs) == 0 {
		return "", cmp.Or(q.Unmatched(), errors.New("the trace covers nothing that the filter selects"))
	}
	run := slices.MaxFunc(runs, func(a, b explain.Stretch) int { return cmp.Compare(a.End, b.End) })
	remark = fmt.Sprintf("the trace is from %s to %s", spell.Time(run.Start), spell.Time(run.End))
	if len(all) > 1 {
		remark += fmt.Sprintf(", which is one of %d stretches; a filter such as --until chooses another", len(all))
	}
	return remark, trace.Raw(run, func(data []byte) error {
		_, err := w.Write(data)
		return err
	})
}

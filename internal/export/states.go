package export

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// writeStates adds a track for each goroutine that the trace covers, with its states during its events.
func (t *timeline) writeStates(w io.Writer, q *query.Query) (err error) {
	trace := explain.Open(q)
	if trace.IsEmpty() {
		return nil
	}
	inside, lanes := trace.Inside(), map[trackKey]int{}
	var b []byte
	trace.Each(func(s explain.Stretch) bool { return inside[s.Process] != nil && q.Filter.Overlaps(s.Start, s.End) }, func(s explain.Stretch) {
		if t.records == 0 {
			t.setOrigin(s.Start)
		}
		for _, id := range slices.Sorted(maps.Keys(inside[s.Process])) {
			for _, during := range inside[s.Process][id].Touching(s.Start, s.End) {
				key := trackKey{javaID: id}
				if b, key.process = t.numberOf(b, s.Process, s.Recording, ""); lanes[key] == 0 {
					t.lanes++
					lanes[key] = t.lanes
					b = t.appendTitle(b, "thread_name", key.process, t.lanes, "goroutine "+strconv.FormatInt(id, 10)+" (state)")
				}
				spans := slices.Collect(s.Backward(id, max(s.Start, during.Start), min(s.End, during.End)))
				for _, span := range slices.Backward(spans) {
					b = t.appendState(b, span, key.process, lanes[key])
				}
			}
			if err == nil {
				_, err = w.Write(b)
			}
			b = b[:0]
		}
	})
	return cmp.Or(err, trace.Err())
}

func (t *timeline) appendState(b []byte, s explain.Span, process, lane int) []byte {
	b = t.appendTime(appendMicros(append(t.open(b, "X", process, lane), `,"dur":`...), s.End-s.Start), s.Start)
	b = append(append(append(b, `,"name":"`...), s.State.String()...), `","cat":"state","args":{"in":`...)
	b = spell.AppendJSONString(b, []byte(s.Stack.OwnFrame().Function))
	if s.Waker != 0 && (s.State == explain.Lock || s.State == explain.Channel) {
		b = strconv.AppendInt(append(b, `,"endedBy":`...), s.Waker, 10)
		b = spell.AppendJSONString(append(b, `,"endedIn":`...), []byte(s.WakerStack.OwnFrame().Function))
	}
	return append(b, "}}"...)
}

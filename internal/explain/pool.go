package explain

import (
	"sort"
	"strings"
	"time"
)

// This file gives queries their waits for a pooled connection. database/sql hides those from drivers, so only the trace has them.

// A poolWait is one that has got a connection. At resumed, the goroutine had a processor again and the driver had reset the session.
type poolWait struct {
	Interval
	resumed int64
}

// poolWaitsIn takes the spans of one goroutine, the latest first.
func poolWaitsIn(spans []Span) (waits []poolWait) {
	for i, s := range spans {
		if s.State != Channel || !s.Stack.IsAtPool() || !s.WakerStack.Calls("database/sql.(*DB).putConnDBLocked") {
			continue
		}
		w := poolWait{Interval{s.Start, s.End}, s.End}
		for j := i - 1; j >= 0 && (j == i-1 && spans[j].State == Runnable || spans[j].Stack.Calls("database/sql.(*driverConn).resetSession")); j-- {
			w.resumed = spans[j].End
		}
		waits = append(waits, w)
	}
	return waits
}

// user returns the event that has begun with the connection, or nil. The events are in order of time.
func (w poolWait) user(events []*Event, goroutine int64) *Event {
	const slack = int64(time.Millisecond) // from the pool to the driver, and between two clocks
	for _, e := range events[sort.Search(len(events), func(i int) bool { return events[i].Start > max(w.Start, w.End-slack) }):] {
		if e.Start > w.resumed+slack {
			break
		}
		if e.Goroutine == goroutine && strings.HasPrefix(e.Type, "sql.") {
			return e
		}
	}
	return nil
}

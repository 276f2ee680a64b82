package query

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

func rowsByValue(s *Summary) map[string]*Row {
	rows := map[string]*Row{}
	for _, row := range s.Rows {
		if row.Value != nil {
			rows[*row.Value] = row
		}
	}
	return rows
}

func TestASampleEstimatesTheWhole(t *testing.T) {
	const n, slow = 30_000, 150
	for name, pause := range map[string]time.Duration{"in a burst": 0, "at a steady pace": 10 * time.Millisecond} {
		path := scene.Record(t, flight.Options{}, func() {
			for i := range n {
				e := scene.Call("", time.Millisecond)
				if i%(n/slow) == 7 {
					e = scene.Call("", time.Second)
					e.SetFailed(true)
					e.Keep()
					time.Sleep(pause)
				}
				e.Commit()
			}
		}, "Call#throttle=300/s")
		all := open(t, where("Call"), path).Summarize("").Rows[0]
		_, p99, longest := all.Percentiles()
		if !all.Sampled || all.Count > n/5 || all.Weight != n || *p99 != time.Millisecond || *longest != time.Second {
			t.Errorf("%s: %d events stand for %d, with a p99 of %v and at most %v", name, all.Count, all.Weight, p99, longest)
		}
		groups := rowsByValue(open(t, where("Call"), path).Summarize("failed"))
		tt.Equal(t, "failures "+name, [2]uint64{groups["true"].Weight, groups["false"].Weight}, [2]uint64{slow, n - slow})
		tt.Equal(t, "filtered "+name, open(t, where("", "failed=false"), path).Summarize("").Total.Weight, n-slow)
		sample := tt.Must(open(t, where("Call"), path).Profile("duration")).Samples[0]
		tt.Equal(t, "the profile "+name, time.Duration(sample.Integers), (n-slow)*time.Millisecond+slow*time.Second)
	}
}

func TestAFrequentValueIsKeptHoweverLateItComes(t *testing.T) {
	const rare, frequent = 3*maxGroups + 5, 1000
	path := scene.Record(t, flight.Options{ChunkSize: 2 << 20}, func() {
		e := scene.Call("", 0)
		for i := range rare + frequent {
			next := *e
			if next.SetKey("frequent"); i < rare {
				next.SetKey(strconv.Itoa(i))
			}
			next.Commit()
		}
	})
	summary := open(t, where("Call"), path).Summarize("key")
	rows := rowsByValue(summary)
	tt.Equal(t, "events", summary.Total.Count, rare+frequent)
	tt.Equal(t, "the frequent value", rows["frequent"].Count, frequent)
	if bound := rows[furtherValues].EachAtMost; bound < 1 || bound > 20 || len(rows) > maxGroups+1 {
		t.Errorf("there are %d rows, and each further value has at most %d events", len(rows), bound)
	}
}

func TestGroupsKeepApartWhatDiffers(t *testing.T) {
	long := strings.Repeat("x", 5000)
	var deep func(levels int)
	deep = func(levels int) {
		if levels > 0 {
			deep(levels - 1)
			return
		}
		new(events.EventWork).Commit()
	}
	path := scene.Record(t, flight.Options{}, func() {
		for _, key := range []string{long + "a", long + "b", long + "b"} {
			scene.Call(key, 0).Commit()
		}
		deep(40)
		deep(40) // the stack differs only in this line, far from its top
		scene.Numbers(0, 1)
	}, "Work#threshold=0")
	summary := open(t, where(""), path).Summarize("key")
	rows := rowsByValue(summary)
	tt.Equal(t, "long values", [2]uint64{rows[long+"a"].Count, rows[long+"b"].Count}, [2]uint64{1, 2})
	tt.Equal(t, "events, with the types that lack the field", summary.Total.Count, 6)
	tt.Equal(t, "stacks", len(open(t, where("Work"), path).Summarize("stackTrace").Rows), 2)
}

func TestAProfileAddsUpPastTheRangeOfAnInteger(t *testing.T) {
	var s Sample
	for _, n := range []int64{math.MaxInt64, 5, -7, math.MinInt64} {
		s.addInteger(n, 1)
	}
	s.addInteger(1<<62, 8)
	tt.Equal(t, "the total", float64(s.Integers)+s.Floats, 1<<65)
}

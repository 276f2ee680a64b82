package view

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	runtime "github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
)

type failingWriter struct{ writes int }

func (w *failingWriter) Write([]byte) (int, error) {
	w.writes++
	return 0, io.ErrClosedPipe
}

func TestPrintingStopsAtTheFirstError(t *testing.T) {
	path := scene.Record(t, flight.Options{ChunkSize: 64 << 10}, func() { scene.Numbers(0, 100_000) })
	var w failingWriter
	tt.NoLeaks(t, func() { tt.Fails(t, PrintJSON(&w, ask.Open(t, ask.Only(), path)), "closed pipe") })
	tt.Equal(t, "writes", w.writes, 1)
}

func TestReferencesThatCycleOrBlowUpAreCut(t *testing.T) {
	defer events.RegisterNodeSerializer(func(w *runtime.Serializer[events.Node]) {
		w.Write(1, events.Node{Next: events.KeyedNode(1)})
	}, runtime.Cached)()
	path := scene.Record(t, flight.Options{}, func() {
		var cycle events.EventRefs
		cycle.SetNode(events.KeyedNode(1))
		cycle.Commit()
		var shared events.EventArrays // 10 GB if it were spelt out
		shared.SetTenants(slices.Repeat([]runtime.Ref[events.Tenant]{events.InternTenant(events.Tenant{Name: strings.Repeat("x", 100_000)})}, 100_000))
		shared.Commit()
	})
	var out bytes.Buffer
	q, data := ask.Open(t, ask.Only(), path), tt.Read(t, path)
	tt.Check(t, PrintJSON(&out, q))
	tt.Fails(t, q.Err(), "cut short")
	if tt.Contains(t, out.String(), `"next":"@cycle"`, `"@cut"`); out.Len() > 50*len(data) {
		t.Errorf("%d bytes print as %d", len(data), out.Len())
	}
}

func TestAReportDoesNotGrowWithItsEvents(t *testing.T) {
	var sizes []int
	for _, n := range []int{2000, tt.Scale(200_000, 10_000)} {
		path := scene.Record(t, flight.Options{}, func() {
			for i := range n {
				var e events.EventWork
				start := time.Unix(1e9, int64(i)*1e12/int64(n))
				e.SetStartTime(start)
				e.SetEndTime(start.Add(time.Duration(1+i%1000) * time.Millisecond))
				e.Commit()
			}
		})
		out := ask.Render(t, Report, ask.Open(t, ask.Only(), path))
		tt.Contains(t, out, "Slowest", "Events by duration", "TestAReportDoesNotGrowWithItsEvents")
		sizes = append(sizes, len(out))
	}
	if sizes[1] > 2*sizes[0] {
		t.Errorf("the reports have %v bytes", sizes)
	}
}

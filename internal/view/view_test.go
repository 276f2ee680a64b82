package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	runtime "github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestSpansOnOneLaneNestOrLieApart(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	track, spans := track{nests: true}, map[*lane][][2]int64{}
	for start := int64(0); start < 5000; start += r.Int64N(5) {
		end := start + 1 + r.Int64N(300)
		lane, _ := track.place(start, end)
		for _, earlier := range spans[lane] {
			if start < earlier[1] && end > earlier[1] {
				t.Fatalf("%d to %d overlaps %v", start, end, earlier)
			}
		}
		spans[lane] = append(spans[lane], [2]int64{start, end})
	}
}

func open(t *testing.T, filter *query.Filter, paths ...string) *query.Query {
	t.Helper()
	q, err := query.Open(paths, nil, filter)
	tt.Check(t, err)
	t.Cleanup(func() { tt.Check(t, q.Close()) })
	return q
}

func only(types ...string) *query.Filter { return &query.Filter{Events: types} }

func where(conditions ...string) *query.Filter {
	f := &query.Filter{}
	for _, text := range conditions {
		f.Where = append(f.Where, tt.Must(query.ParseCondition(text)))
	}
	return f
}

// render returns what a renderer makes of sound recordings.
func render(t *testing.T, renderer func(io.Writer, *query.Query) error, q *query.Query) string {
	t.Helper()
	var out strings.Builder
	tt.Check(t, errors.Join(renderer(&out, q), q.Err(), q.Unmatched()))
	return out.String()
}

func summaryText(w io.Writer, q *query.Query) error { return Summarize(q, "").WriteText(w) }

func repair(w io.Writer, q *query.Query) error {
	_, err := Repair(w, q)
	return err
}

// repaired returns the path of a repair.
func repaired(t *testing.T, filter *query.Filter, paths ...string) string {
	t.Helper()
	return tt.Write(t, t.TempDir(), "repaired.jfr", render(t, repair, open(t, filter, paths...)))
}

type failingWriter struct{ writes int }

func (w *failingWriter) Write([]byte) (int, error) {
	w.writes++
	return 0, io.ErrClosedPipe
}

func TestPrintingStopsAtTheFirstError(t *testing.T) {
	path := scene.Record(t, flight.Options{ChunkSize: 64 << 10}, func() { scene.Numbers(0, 100_000) })
	var w failingWriter
	tt.NoLeaks(t, func() { tt.Fails(t, PrintJSON(&w, open(t, only(), path)), "closed pipe") })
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
	q, data := open(t, only(), path), tt.Read(t, path)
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
		out := render(t, Report, open(t, only(), path))
		tt.Contains(t, out, "Slowest", "Events by duration", "TestAReportDoesNotGrowWithItsEvents")
		sizes = append(sizes, len(out))
	}
	if sizes[1] > 2*sizes[0] {
		t.Errorf("the reports have %v bytes", sizes)
	}
}

func FuzzRenderers(f *testing.F) {
	for _, path := range tt.Must(filepath.Glob("../fixture/testdata/*.jfr")) {
		f.Add([]byte(tt.Read(f, path)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		q, err := query.Open([]string{"-"}, bytes.NewReader(data), only())
		if err != nil {
			return
		}
		defer q.Close()
		var text, lines, timeline bytes.Buffer
		tt.Check(t, errors.Join(PrintText(&text, q), Summarize(q, "text").WriteText(&text), PrintJSON(&lines, q), Report(io.Discard, q), ExportPerfetto(&timeline, q)))
		_, _ = ExportPprof(io.Discard, q, "ratio"), repair(io.Discard, q) // they must only not panic
		for _, object := range append(slices.Collect(bytes.Lines(lines.Bytes())), timeline.Bytes()) {
			if !json.Valid(object) {
				t.Errorf("this is not JSON: %.500s", object)
			}
		}
		if strings.ContainsAny(text.String()+lines.String(), "\x1b\r\a\u009b\u202e") {
			t.Error("a control character reaches the terminal")
		}
	})
}

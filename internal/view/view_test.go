package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	events "github.com/eventgen/eventgen/internal/testevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	runtime "github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func TestPercentilesAreExactOrNear(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for n, tolerance := range map[int]float64{100: 0, 4000: 0, 100_000: 0.004} {
		var d distribution
		all := make([]time.Duration, n)
		for i := range all {
			all[i] = time.Duration(r.ExpFloat64() * 1e6)
			d.add(all[i])
		}
		slices.Sort(all)
		for _, percent := range []int{50, 99} {
			if got, want := d.percentile(percent), all[n*percent/100-1]; float64((got - want).Abs()) > tolerance*float64(want) {
				t.Errorf("p%d of %d is %v; want %v", percent, n, got, want)
			}
		}
	}
}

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

func record(t testing.TB, options flight.Options, commit func()) []byte {
	rec := tt.Must(flight.Start(options))
	commit()
	tt.Check(t, rec.Stop())
	var file bytes.Buffer
	tt.Check(t, rec.Dump(&file))
	return file.Bytes()
}

func open(data []byte) *Input { return tt.Must(Open([]string{"-"}, bytes.NewReader(data), &Filter{})) }

func TestManyChunksPrintEachEventOnceAndEachChunkInOrder(t *testing.T) {
	const n = 30_000
	data := record(t, flight.Options{ChunkSize: 16 << 10, MaxSize: 1 << 20}, func() {
		for i := range int64(n) {
			var e events.EventNumbered
			e.SetN(i)
			e.SetStartTime(time.Unix(1e9, i))
			e.Commit()
		}
	})
	// A goroutine that changes its P leaves a block behind, which may land in a later chunk.
	seen, lastOf := map[int64]bool{}, map[*jfr.Chunk]int64{}
	for e := range open(data).inTimeOrder() {
		if e.Type.Name != "test.Numbered" {
			continue
		}
		i := e.Field("n").Int()
		if seen[i] || i < lastOf[e.Chunk()] {
			t.Fatalf("event %d comes twice, or after %d", i, lastOf[e.Chunk()])
		}
		seen[i], lastOf[e.Chunk()] = true, i
	}
	if len(seen) != n || len(lastOf) < 5 {
		t.Errorf("%d events in %d chunks", len(seen), len(lastOf))
	}
}

func TestReferencesThatCycleOrBlowUpAreCut(t *testing.T) {
	defer events.RegisterNodeSerializer(func(w *runtime.Serializer[events.Node]) {
		w.Write(1, events.Node{Next: events.KeyedNode(1)})
	}, runtime.Cached)()
	data := record(t, flight.Options{}, func() {
		var cycle events.EventRefs
		cycle.SetNode(events.KeyedNode(1))
		cycle.Commit()
		var shared events.EventArrays // 10 GB if it were spelt out
		shared.SetTenants(slices.Repeat([]runtime.Ref[events.Tenant]{events.InternTenant(events.Tenant{Name: strings.Repeat("x", 100_000)})}, 100_000))
		shared.Commit()
	})
	var out bytes.Buffer
	in := open(data)
	tt.Check(t, PrintJSON(&out, in))
	tt.Fails(t, in.Err(), "cut short")
	if tt.Contains(t, out.String(), `"next":"@cycle"`, `"@cut"`); out.Len() > 50*len(data) {
		t.Errorf("%d bytes print as %d", len(data), out.Len())
	}
}

func TestAReportDoesNotGrowWithItsEvents(t *testing.T) {
	var sizes []int
	for _, n := range []int{2000, tt.Scale(200_000, 10_000)} {
		data := record(t, flight.Options{}, func() {
			for i := range n {
				var e events.EventWork
				start := time.Unix(1e9, int64(i)*1e12/int64(n))
				e.SetStartTime(start)
				e.SetEndTime(start.Add(time.Duration(1+i%1000) * time.Millisecond))
				e.Commit()
			}
		})
		var out bytes.Buffer
		tt.Check(t, Report(&out, open(data)))
		tt.Contains(t, out.String(), "Slowest", "Events by duration", "TestAReportDoesNotGrowWithItsEvents")
		sizes = append(sizes, out.Len())
	}
	if sizes[1] > 2*sizes[0] {
		t.Errorf("the reports have %v bytes", sizes)
	}
}

func FuzzRenderers(f *testing.F) {
	f.Add(tt.Must(os.ReadFile("../fixture/testdata/v1.jfr")))
	f.Fuzz(func(t *testing.T, data []byte) {
		var text, lines bytes.Buffer
		tt.Check(t, PrintText(&text, open(data)))
		tt.Check(t, Summarize(open(data), "text").WriteText(&text))
		tt.Check(t, PrintJSON(&lines, open(data)))
		tt.Check(t, Report(io.Discard, open(data)))
		_ = ExportPprof(io.Discard, open(data), "count") // it must only not panic
		var timeline bytes.Buffer
		tt.Check(t, ExportPerfetto(&timeline, open(data)))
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

func TestWhatDumpsRepeatCountsOnce(t *testing.T) {
	for _, options := range []flight.Options{{}, {Dir: t.TempDir()}} {
		rec, dumps := tt.Must(flight.Start(options)), t.TempDir()
		var large events.EventTexts
		large.SetText(strings.Repeat("x", 17<<20))
		large.Commit()
		for _, name := range []string{"a.jfr", "b.jfr", "c.jfr"} {
			for range 2 { // equal events, each of which counts
				var e events.EventNumbered
				e.SetStartTime(time.Unix(1e9, 0))
				e.Commit()
			}
			var file bytes.Buffer
			tt.Check(t, rec.Dump(&file))
			tt.Write(t, dumps, name, file.String())
		}
		tt.Fails(t, rec.Stop(), "too large")
		summary := Summarize(tt.Must(Open([]string{dumps, cmp.Or(options.Dir, dumps)}, nil, &Filter{Events: []string{"Numbered"}})), "")
		tt.Equal(t, "events of a "+options.Kind(), summary.Events, 6)
		tt.Equal(t, "losses", summary.Lost, map[string]uint64{"event too large": 1})
	}
}

func TestAPercentSignSuitsPercentagesAndArraysOfThem(t *testing.T) {
	for annotation, suits := range map[string]bool{"jdk.jfr.Percentage": true, jfr.ElementSpace + "Percentage": true, "jdk.jfr.Frequency": false} {
		field := &jfr.Field{Type: &jfr.Type{Name: "float"}, Annotations: jfr.Annotations{{Type: &jfr.Type{Name: annotation}}}}
		if _, err := compareNumber("5%", field); (err == nil) != suits {
			t.Errorf("with %s, the error is %v", annotation, err)
		}
	}
}

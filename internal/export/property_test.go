package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// A call is an event as the test knows it.
type call struct {
	Serial    int64
	Key       string
	StartTime time.Time
	Duration  time.Duration
}

func (c call) commit() {
	var e events.EventCall
	e.SetSerial(c.Serial)
	e.SetKey(c.Key)
	e.SetTenant(events.InternTenant(events.Tenant{Name: c.Key}))
	e.SetStartTime(c.StartTime)
	e.SetEndTime(c.StartTime.Add(c.Duration))
	e.Commit()
}

// A handover is a file or folder, with the calls that it holds.
type handover struct {
	path     string
	from, to int
}

// play commits random calls, while recordings start, stop, are dumped and are copied.
func play(t *testing.T, r *rand.Rand) (calls []call, made []handover) {
	type running struct {
		*flight.Recording
		from int
	}
	var live []running
	now := time.Unix(1_799_000_000, 0).UTC()
	hand := func(rec running, path string) { made = append(made, handover{path, rec.from, len(calls)}) }
	stop := func(i int) {
		tt.Check(t, live[i].Stop())
		if path := live[i].Options().Path + live[i].Options().Dir; path != "" {
			hand(live[i], path)
		} else {
			hand(live[i], scene.Dump(t, live[i].Recording))
		}
		live = slices.Delete(live, i, i+1)
	}
	for range 3 + r.IntN(12) {
		switch i, step := r.IntN(max(1, len(live))), r.IntN(6); {
		case len(live) == 0 || step == 0 && len(live) < 3:
			options := []flight.Options{{}, {Dir: t.TempDir()}, {Path: filepath.Join(t.TempDir(), "a.jfr")}}[r.IntN(3)]
			options.ChunkSize = 16 << 10 << r.IntN(3)
			live = append(live, running{scene.Start(t, options), len(calls)})
		case step == 1:
			stop(i)
		case step < 4 && live[i].Options().Kind() != "memory":
			hand(live[i], scene.Copy(t, live[i].Recording))
		default:
			hand(live[i], scene.Dump(t, live[i].Recording))
		}
		for range 1 + r.IntN(1<<r.IntN(12)) {
			now = now.Add(time.Duration(1 + r.IntN(1000)))
			duration := time.Duration(r.IntN(1 << r.IntN(24)))
			c := call{int64(len(calls)), "k" + strconv.Itoa(r.IntN(4)), now.Add(-duration), duration}
			for range 1 + r.IntN(20)/19 { // some have a twin, which is equal in every byte
				calls = append(calls, c)
				c.commit()
			}
		}
	}
	for len(live) > 0 {
		stop(r.IntN(len(live)))
	}
	return calls, made
}

// disguise returns the same events in another form, below dir.
func disguise(t *testing.T, r *rand.Rand, path, dir string) {
	for range r.IntN(3) {
		switch program := scene.Packers[r.IntN(len(scene.Packers))]; {
		case r.IntN(2) == 0 && view.Summarize(ask.Open(t, ask.Only(), path), "").Events > 0:
			path = repaired(t, ask.Only(), path)
		case program == "zip" || !tt.Must(os.Stat(path)).IsDir():
			path = scene.Pack(t, program, path)
		}
	}
	name := filepath.Join(strconv.Itoa(r.IntN(3)), strconv.Itoa(r.Int())+[]string{".jfr", ".JFR", ".jfr.1"}[r.IntN(3)])
	tt.Write(t, dir, name, string(tt.Concat(t, path)))
}

func TestEachCommandAgreesWithAPlainComputation(t *testing.T) {
	for seed := range uint64(tt.Scale(16, 4)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 11))
			calls, made := play(t, r)
			dir, held := t.TempDir(), make([]bool, len(calls))
			for i, h := range made {
				for range max(r.IntN(3), i+2-len(made)) {
					disguise(t, r, h.path, dir)
					copy(held[h.from:], slices.Repeat([]bool{true}, h.to-h.from))
				}
			}
			var all []call
			for i, c := range calls {
				if held[i] {
					all = append(all, c)
				}
			}
			if len(all) == 0 {
				t.Skip("the files hold no call")
			}
			var read []call
			for e, err := range flight.ReadFile[events.EventCall](dir) {
				tt.Check(t, err)
				read = append(read, call{e.GetSerial(), e.GetKey(), e.StartTime().UTC(), e.Duration()})
			}
			sameCalls(t, "ReadFile", read, all)
			checkCommands(t, ask.Only, dir, all)

			pivot := all[r.IntN(len(all))]
			filter := func(...string) *query.Filter {
				f := ask.Where("tenant.name!="+pivot.Key+"x", "key<="+pivot.Key)
				f.Since, f.MinDuration = pivot.StartTime, pivot.Duration/2
				return f
			}
			selected := slices.DeleteFunc(slices.Clone(all), func(c call) bool {
				return c.Key > pivot.Key || c.Duration < pivot.Duration/2 || c.StartTime.Add(c.Duration).Before(pivot.StartTime)
			})
			checkCommands(t, filter, dir, selected)
		})
	}
}

func sameCalls(t *testing.T, what string, got, want []call) {
	t.Helper()
	byStart := func(a, b call) int { return a.StartTime.Compare(b.StartTime) }
	if !slices.IsSortedFunc(got, byStart) {
		t.Errorf("%s is out of order", what)
	}
	bySerial := func(a, b call) int { return cmp.Compare(a.Serial, b.Serial) }
	if !slices.Equal(slices.SortedFunc(slices.Values(got), bySerial), want) {
		t.Fatalf("%s gives %d events, which are not the %d that were committed", what, len(got), len(want))
	}
}

func printedCalls(t *testing.T, q *query.Query) (calls []call) {
	for decoder := json.NewDecoder(strings.NewReader(ask.Render(t, view.PrintJSON, q))); decoder.More(); {
		calls = append(calls, call{})
		tt.Check(t, decoder.Decode(&calls[len(calls)-1]))
	}
	return calls
}

func checkCommands(t *testing.T, filter func(...string) *query.Filter, dir string, want []call) {
	q := ask.Open(t, filter(), dir)
	sameCalls(t, "print --json", printedCalls(t, q), want)
	tt.Equal(t, "print", strings.Count(ask.Render(t, view.PrintText, q), "test.Call  "), len(want))
	sameCalls(t, "repair", printedCalls(t, ask.Open(t, ask.Only(), repaired(t, filter(), dir))), want)
	piped := tt.Must(query.Open([]string{"-"}, strings.NewReader(tt.Read(t, scene.Pack(t, "zip", dir))), filter()))
	sameCalls(t, "print of standard input", printedCalls(t, piped), want)
	tt.Check(t, piped.Close())

	byKey, total, serials := map[string][]time.Duration{}, time.Duration(0), int64(0)
	for _, c := range want {
		byKey[c.Key], total, serials = append(byKey[c.Key], c.Duration), total+c.Duration, serials+c.Serial
	}
	summary := view.Summarize(q, "key")
	tt.Equal(t, "rows", len(summary.Rows), len(byKey))
	for _, row := range summary.Rows {
		durations := slices.Sorted(slices.Values(byKey[*row.Value]))
		n := len(durations)
		tt.Equal(t, "the row of "+*row.Value, fmt.Sprint(row.Count, row.P50, row.P99, row.Max), fmt.Sprint(n, durations[(n+1)/2-1], durations[(99*n+99)/100-1], durations[n-1]))
	}
	tt.Equal(t, "the profile", exportPprof(t, q, "duration").Sample[0].Value, []int64{int64(len(want)), int64(total)})
	timeline := timelineOf(t, q)
	spans := append(timeline["X"], timeline["i"]...)
	for _, span := range spans {
		serials -= span.Args.Serial
	}
	tt.Equal(t, "the timeline's events, and the serials that it lacks", [2]int64{int64(len(spans)), serials}, [2]int64{int64(len(want)), 0})
	tt.Contains(t, ask.Render(t, view.Report, q), "<dt>Events</dt><dd>"+spell.Count(uint64(len(want)))+"</dd>")
}

package flight_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestARingKeepsTheNewest(t *testing.T) {
	const size, n, recordSize = 256 << 10, 100_000, 32
	rec := start(t, flight.Options{MaxSize: size})
	commitNumbers(0, n)
	tt.Check(t, rec.Stop())
	data := dump(t, rec)
	got, stats := numbers(t, data), rec.Stats()
	if len(data) > size*2 || len(got)*recordSize > size || len(got)*recordSize < size*3/4 || got[len(got)-1] != n-1 || stats.Events != n || stats.Overwritten != uint64(n-len(got)) {
		t.Errorf("a ring of %d bytes dumps %d, with %d events up to %d; Stats has %+v", size, len(data), len(got), got[len(got)-1], stats)
	}
}

func TestMaxAgeAlsoAppliesToAnIdleBlock(t *testing.T) {
	rec := start(t, flight.Options{MaxAge: time.Hour})
	var old events.EventNumbered
	old.SetN(-1)
	old.SetStartTime(time.Now().Add(-61 * time.Minute))
	old.Commit()
	var lasting events.EventWork
	lasting.SetStartTime(time.Now().Add(-2 * time.Hour))
	lasting.Commit()
	commitNumbers(0, 3)
	data := dump(t, rec)
	tt.Equal(t, "numbers", numbers(t, data), span(0, 3))
	tt.Equal(t, "events that ended in time", len(untyped(t, data, "test.Work")), 1)
}

func TestAFolderStaysWithinItsSizeAndSparesOtherFiles(t *testing.T) {
	const size = 512 << 10
	options := flight.Options{Dir: t.TempDir(), MaxSize: size}
	foreign := []string{"notes.txt", "mine.jfr", "eventgen-backup.jfr", "eventgen-20200101T000000.000000000Z-abcdefghijkl.jfr.bak"}
	for _, name := range foreign {
		tt.Check(t, os.Chtimes(tt.Write(t, options.Dir, name, "mine"), time.Time{}, time.Unix(1, 0)))
	}
	rec := start(t, options)
	commitNumbers(0, 200_000)
	tt.Check(t, rec.Stop())
	for _, name := range foreign {
		tt.Check(t, os.Remove(filepath.Join(options.Dir, name)))
	}
	data := onDisk(options)
	if got := numbers(t, data); len(data) > size || len(data) < size/4 || got[len(got)-1] != 199_999 {
		t.Errorf("a folder of %d bytes holds %d, with events up to %d", size, len(data), got[len(got)-1])
	}
}

func TestAFolderDropsOldFiles(t *testing.T) {
	options := flight.Options{Dir: t.TempDir(), MaxAge: time.Hour}
	for _, n := range []int{0, 1} {
		rec := start(t, options)
		commitNumbers(n, n+1)
		tt.Check(t, rec.Stop())
		tt.Equal(t, "numbers", numbers(t, onDisk(options)), []int{n})
		for _, path := range tt.Must(filepath.Glob(filepath.Join(options.Dir, "*"))) {
			tt.Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)))
		}
	}
}

func TestDumpsUnderLoadAreCompleteInThemselves(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		if options.ChunkSize = 64 << 10; options.Path == "" {
			options.MaxSize = 512 << 10
		}
		rec := start(t, options)
		var wg sync.WaitGroup
		dumps := make([]bytes.Buffer, 8)
		for i := range 8000 {
			wg.Go(func() {
				var refs events.EventRefs
				refs.SetNode(events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: strconv.Itoa(i), Tier: int32(i)})}))
				refs.SetPoint(events.Point{X: int32(i)})
				refs.Commit()
				new(events.EventWork).Commit()
				new(events.EventTexts).Commit()
				if i%1000 == 999 {
					if err := rec.Dump(&dumps[i/1000]); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		for i := range dumps {
			data := dumps[i].Bytes()
			for _, e := range read[events.EventRefs](t, data) {
				if owner := e.GetNode().OrZero().Owner.OrZero(); owner.Name != strconv.Itoa(int(e.GetPoint().X)) {
					t.Fatalf("event %d has the tenant %v", e.GetPoint().X, owner)
				}
			}
			work := read[events.EventWork](t, data)
			for _, e := range work {
				if e.Goroutine() == 0 || len(e.Stack()) == 0 || e.Stack()[0].File == "" {
					t.Fatalf("an event has goroutine %d and the stack %v", e.Goroutine(), e.Stack())
				}
			}
			tt.Equal(t, "an enum", untyped(t, data, "test.Texts")[0].Field("color").Text(), "unknown")
		}
	})
}

func TestADumpThatHangsPausesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		if options.Path == "" {
			options.MaxSize = 256 << 10
		}
		rec := start(t, options)
		commitNumbers(0, 1000)
		r, w := io.Pipe()
		go func() { w.CloseWithError(rec.Dump(w)) }()
		first := make([]byte, 1)
		tt.Must(r.Read(first))
		commitNumbers(1000, 100_000) // laps the ring
		got := numbers(t, dump(t, rec))
		tt.Equal(t, "the last of another dump", got[len(got)-1], 99_999)
		tt.Equal(t, "the slow dump", numbers(t, append(first, tt.Must(io.ReadAll(r))...)), span(0, 1000))
	})
}

func TestATriggersDumpHoldsItsEvent(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		if options.Path == "" && options.Dir == "" {
			options.MaxSize = 64 << 10
		}
		rec := start(t, options, "Work#threshold=1h")
		dumps, dir := make(chan string, 10), t.TempDir()
		tt.Must(rec.AddTrigger(flight.Trigger{Event: "Work", Over: 500 * time.Millisecond, Dir: dir, Done: func(path string, err error) {
			if dumps <- path; err != nil {
				t.Error(err)
			}
		}}))
		for _, d := range []time.Duration{500 * time.Millisecond, 501 * time.Millisecond, time.Second} {
			var e events.EventWork
			now := time.Now()
			e.SetStartTime(now)
			e.SetEndTime(now.Add(d))
			e.Commit()
			commitNumbers(0, 20_000) // laps the ring
		}
		tt.Equal(t, "the first event of the dump", read[events.EventWork](t, tt.Must(os.ReadFile(<-dumps)))[0].Duration(), 501*time.Millisecond)
		tt.Check(t, rec.Stop())
		tt.Equal(t, "dumps within a minute", len(tt.Must(os.ReadDir(dir))), 1)
	})
}

func TestBadTriggersAreRefused(t *testing.T) {
	rec, dir := start(t, flight.Options{}), t.TempDir()
	for want, trigger := range map[string]flight.Trigger{
		"the nearest is test.Work": {Event: "Wrok", Dir: dir},
		"has no duration":          {Event: "Numbered", Over: 1, Dir: dir},
		"is not enabled":           {Event: "Quiet", Dir: dir},
		"needs a folder":           {Event: "Work"},
	} {
		_, err := rec.AddTrigger(trigger)
		tt.Fails(t, err, want)
	}
}

func TestATriggerKeepsManyDumpsOfALargeRecording(t *testing.T) {
	eachOnDisk(t, func(t *testing.T, options flight.Options) {
		options.ChunkSize = 32 << 10
		rec, dir := start(t, options), t.TempDir()
		commitNumbers(0, 100_000)
		tt.Check(t, rec.Flush())
		for range 3 {
			done := make(chan error)
			remove := tt.Must(rec.AddTrigger(flight.Trigger{Event: "Work", Dir: dir, MaxSize: 1 << 20, Done: func(_ string, err error) { done <- err }}))
			new(events.EventWork).Commit()
			remove()
			tt.Check(t, <-done)
		}
		remove := tt.Must(rec.AddTrigger(flight.Trigger{Event: "Work", Dir: dir, MaxSize: 1 << 20}))
		new(events.EventWork).Commit()
		remove()
		tt.Check(t, rec.Stop()) // which waits for the dump all the same
		tt.Equal(t, "dumps", len(tt.Must(filepath.Glob(filepath.Join(dir, "*.jfr")))), 4)
		n := 0
		for _, err := range flight.ReadFile[events.EventWork](dir) {
			tt.Check(t, err)
			n++
		}
		if n < 4 {
			t.Errorf("the dumps hold %d of their events", n)
		}
	})
}

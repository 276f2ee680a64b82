package fileset_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func TestCopiesOfALiveRecordingCountOnce(t *testing.T) {
	for _, chunkSize := range []int64{0, 16 << 10} {
		for _, options := range []flight.Options{{Dir: t.TempDir()}, {Path: filepath.Join(t.TempDir(), "live.jfr")}} {
			options.ChunkSize = chunkSize
			rec := scene.Start(t, options)
			scene.Numbers(0, 700)
			early := scene.Copy(t, rec)
			scene.Numbers(700, 2600)
			late, dump := scene.Copy(t, rec), scene.Dump(t, rec)
			scene.Numbers(2600, 3000)
			tt.Check(t, rec.Stop())
			whole := options.Dir + options.Path

			tt.Contains(t, strings.Join(holds(t, 2600, early, late).Unknown, "\n"), "its process died, or recorded on")
			tt.Equal(t, "unknown loss with the whole", holds(t, 3000, early, late, whole).Unknown, nil)
			tt.Equal(t, "unknown loss of a dump", holds(t, 2600, dump).Unknown, nil)
			holds(t, 3000, whole, repaired(t, whole), repaired(t, late), dump, early)
		}
	}
}

func TestEqualEventsCountAsOftenAsTheyHappened(t *testing.T) {
	for _, options := range []flight.Options{{}, {Dir: t.TempDir()}} {
		rec := scene.Start(t, options)
		var large events.EventTexts
		large.SetText(strings.Repeat("x", 17<<20))
		large.Commit()
		var dumps []string
		for range 3 {
			for range 2 {
				var e events.EventNumbered
				e.SetStartTime(time.Unix(1e9, 0))
				e.Commit()
			}
			dumps = append(dumps, scene.Dump(t, rec))
		}
		tt.Fails(t, rec.Stop(), "too large")
		set := open(t, nil, append(dumps, repaired(t, dumps[1]))...)
		tt.Equal(t, "events of a "+options.Kind(), len(numbers(t, set)), 6)
		tt.Equal(t, "losses", set.Facts().Lost, map[string]uint64{"event too large": 1})
	}
}

func TestDumpsOfARingThatForgetsAddUp(t *testing.T) {
	const step, steps = 20_000, 8
	rec := scene.Start(t, flight.Options{MaxSize: 1 << 20, ChunkSize: 128 << 10})
	var dumps []string
	for i := range steps {
		scene.Numbers(i*step, (i+1)*step)
		dumps = append(dumps, scene.Dump(t, rec))
	}
	if n := len(numbers(t, open(t, nil, dumps[steps-1]))); n >= step*steps || n <= step {
		t.Fatalf("the last dump has %d events, so the dumps do not overlap in part", n)
	}
	holds(t, step*steps, dumps...)
}

func TestACutCopyGivesWayToAWholeOne(t *testing.T) {
	whole := scene.Record(t, flight.Options{}, func() { scene.Numbers(0, 5000) })
	data := tt.Read(t, whole)
	set := open(t, nil, tt.Write(t, t.TempDir(), "a.jfr", data[:len(data)/2]), whole)
	tt.Equal(t, "events", len(numbers(t, set)), 5000)
	tt.Equal(t, "unknown loss", set.Facts().Unknown, nil)
	tt.Fails(t, set.Err(), "a.jfr", "cut short")
}

func TestADamagedCopyOfAJVMsFileAddsNothingToASoundOne(t *testing.T) {
	tt.PlainOnly(t)
	sound := filepath.Join(tt.JDKs(t)[0].RecordNumbers(t), "late.jfr")
	data := tt.Concat(t, sound)
	// The zeros begin within an event, which still has the form of one.
	for e, err := range jfr.Events(bytes.NewReader(data)) {
		if tt.Check(t, err); isNumbered(e) && e.Field("n").Int() == 4000 {
			clear(data[e.Offset()+int64(e.Size())-1:][:100])
		}
	}
	set := open(t, nil, tt.Write(t, t.TempDir(), "a.jfr", string(data)), sound)
	tt.Equal(t, "events", len(numbers(t, set)), 8000)
	tt.Fails(t, set.Err(), "a.jfr")
}

func TestReadFileTakesTheDumpsOfATriggerAsOne(t *testing.T) {
	dir, done := t.TempDir(), make(chan error)
	rec := scene.Start(t, flight.Options{})
	tt.Must(rec.AddTrigger(flight.Trigger{Event: "Call", Dir: dir, MinInterval: time.Nanosecond, Done: func(_ string, err error) { done <- err }}))
	var want, got []int64
	for i := range 300 {
		scene.Numbers(i, i+1)
		if want = append(want, int64(i)); i%100 == 99 {
			scene.Call("", time.Second).Commit()
			tt.Check(t, <-done)
		}
	}
	tt.Equal(t, "dumps", len(tt.Must(filepath.Glob(filepath.Join(dir, "*.jfr")))), 3)
	tt.Write(t, dir, "named by hand", string(tt.Concat(t, scene.Record(t, flight.Options{}, func() { scene.Numbers(300, 301) }))))
	for e, err := range flight.ReadFile[events.EventNumbered](dir) {
		tt.Check(t, err)
		got = append(got, e.GetN())
	}
	tt.Equal(t, "events", got, append(want, 300))
}

func TestDumpsAndRepairsOfAJVMCountOnce(t *testing.T) {
	tt.PlainOnly(t)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		t.Parallel()
		dir := jdk.RecordNumbers(t)
		early, late := filepath.Join(dir, "early.jfr"), filepath.Join(dir, "late.jfr")
		tt.Equal(t, "unknown loss", holds(t, 8000, early, late, repaired(t, late)).Unknown, nil)

		killed := open(t, nil, filepath.Join(dir, "repository"))
		survivors := len(numbers(t, killed))
		if survivors <= 8000 || len(killed.Facts().Unknown) == 0 {
			t.Errorf("the killed JVM left %d events, with %+v", survivors, killed.Facts())
		}
		tt.Equal(t, "events with the dumps", len(numbers(t, open(t, nil, dir))), survivors)
	})
}

func TestCopiesThatTheJDKHasRewrittenCountOnce(t *testing.T) {
	tt.PlainOnly(t)
	rec := scene.Start(t, flight.Options{})
	scene.Numbers(0, 100)
	early := scene.Dump(t, rec)
	scene.Numbers(100, 300)
	late, scrubbed := scene.Dump(t, rec), filepath.Join(t.TempDir(), "scrubbed.jfr")
	for _, jdk := range tt.JDKs(t) {
		if jdk.Version >= 25 {
			jdk.Run(t, "jfr", "scrub", late, scrubbed)
			holds(t, 300, early, scrubbed)
		}
	}
}

package flight_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

var exactlyOnce = flag.Int("events", 0, "how many events TestEveryEventIsInTheFileExactlyOnce commits")

func TestEveryEventIsInTheFileExactlyOnce(t *testing.T) {
	const goroutines = 64
	each := cmp.Or(*exactlyOnce, tt.Scale(10_000_000, 128_000)) / goroutines
	options := flight.Options{Path: tempPath(t)}
	rec := start(t, options)
	var committers, disturbers sync.WaitGroup
	for g := range goroutines {
		committers.Go(func() { commitNumbers(g*each, (g+1)*each) })
	}
	done := make(chan struct{})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, disturb := range []func(int){
		func(int) { _ = rec.Flush() }, // Stop reports any error again
		func(int) { runtime.GC() },
		func(round int) { runtime.GOMAXPROCS([]int{1, 6, 3, 8, 2, 64}[round%6]) },
	} {
		disturbers.Go(func() {
			for round := 0; ; round++ {
				select {
				case <-done:
					return
				case <-time.After(time.Millisecond):
					disturb(round)
				}
			}
		})
	}
	committers.Wait()
	close(done)
	disturbers.Wait()
	tt.Check(t, rec.Stop())

	file := tt.Must(os.Open(options.Path))
	defer file.Close()
	seen, owners := make([]byte, goroutines*each), map[int]int64{}
	for e, err := range jfr.Events(file) {
		if err != nil {
			t.Fatal(err)
		}
		if e.Type.Name != "test.Numbered" {
			continue
		}
		n := int(e.Field("n").Int())
		if seen[n]++; n%1000 == 0 {
			id, _ := e.Field("eventThread").Thread()
			if known, ok := owners[n/each]; id == 0 || ok && known != id {
				t.Fatalf("event %d has goroutine %d; its neighbours have %d", n, id, known)
			}
			owners[n/each] = id
		}
	}
	if once := bytes.Count(seen, []byte{1}); once != len(seen) {
		t.Errorf("of %d events, %d are there once and %d are missing", len(seen), once, bytes.Count(seen, []byte{0}))
	}
	tt.Equal(t, "Stats.Events", rec.Stats().Events, uint64(len(seen)))
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		tt.Equal(t, "the JDK's count", jdk.Counts(t, options.Path)["test.Numbered"], len(seen))
	})
}

func TestAFileIsFinishedAfterEveryFlush(t *testing.T) {
	t.Setenv("EVENTGEN_BUFFER_DIR", "") // which the chunks would name
	eachOnDisk(t, func(t *testing.T, options flight.Options) {
		options.ChunkSize, options.Name, options.Labels = 16<<10, "name", map[string]string{"pod": "a"}
		rec := start(t, options)
		tt.Equal(t, "numbers at the start", numbers(t, onDisk(options)), []int{})
		for n := 0; n < 3000; n += 300 {
			commitNumbers(n, n+300)
			dump(t, rec) // so that no chunk is ending while the files are listed
			commitNumbers(-1, 0)
			tt.Check(t, rec.Flush())
			tt.Equal(t, "events", len(numbers(t, onDisk(options))), n+300+n/300+1)
		}
		tt.Check(t, rec.Stop())
		for c, err := range jfr.Chunks(bytes.NewReader(onDisk(options))) {
			tt.Check(t, err)
			tt.Equal(t, "who wrote the chunk", c.Recording, jfr.Recording{ID: rec.ID(), Name: "name", Kind: options.Kind(), Buffers: rec.Stats().Buffers, Labels: map[string]string{"pod": "a", "pid": strconv.Itoa(os.Getpid())},
				Portable: strings.Join(rec.Stats().Portable, ", ")})
		}
	})
}

func TestEventsReachTheFileWithoutAFlush(t *testing.T) {
	options := flight.Options{Path: tempPath(t), FlushInterval: 5 * time.Millisecond}
	start(t, options)
	commitNumbers(0, 3)
	tt.Eventually(t, "the events are in the file", func() bool {
		n := 0
		for _, err := range flight.ReadFile[events.EventNumbered](options.Path) {
			if err == nil {
				n++
			}
		}
		return n == 3
	})
}

func TestFileMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	for mode, want := range map[os.FileMode]os.FileMode{0: 0o600, 0o664: 0o664} {
		options := flight.Options{Path: tempPath(t), FileMode: mode}
		start(t, options)
		tt.Equal(t, "mode", tt.Must(os.Stat(options.Path)).Mode(), want)
	}
}

func TestCallsInTheWrongOrderGiveErrors(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		stopped := start(t, options)
		commitNumbers(0, 2)
		tt.Check(t, stopped.Stop())
		commitNumbers(2, 4)
		tt.Equal(t, "a dump after Stop", numbers(t, dump(t, stopped)), span(0, 2))
		for _, rec := range []*flight.Recording{stopped, nil, {}} {
			_, triggered := rec.AddTrigger(flight.Trigger{})
			_, subscribed := flight.Subscribe[events.EventWork](rec)
			for i, err := range []error{rec.Stop(), rec.Flush(), rec.Configure(nil), rec.Fire("Edge"), triggered, subscribed} {
				if !errors.Is(err, flight.ErrNotRunning) {
					t.Errorf("call %d gave %v", i, err)
				}
			}
		}
		tt.Fails(t, new(flight.Recording).Dump(io.Discard), "not running")
	})
}

func TestBadOptionsAreRefused(t *testing.T) {
	file := tt.Write(t, t.TempDir(), "file", "")
	for want, options := range map[string]flight.Options{
		"not both":            {Path: "a", Dir: "b"},
		"use a Dir":           {Path: "a", MaxAge: time.Hour},
		"the least is 64 KiB": {MaxSize: 64},
		"a millisecond":       {MaxAge: 60},
		"not a regular file":  {Path: t.TempDir()},
		file:                  {Dir: file + "/inside"},
	} {
		_, err := flight.Start(options)
		tt.Fails(t, err, want)
	}
	tt.Equal(t, "recordings", len(flight.Recordings()), 0)
}

func TestStopLeavesNoGoroutine(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		before := runtime.NumGoroutine()
		tt.NoLeaks(t, func() { tt.Check(t, start(t, options, "Counters#enabled=true").Stop()) })
		tt.Eventually(t, "the goroutines have ended", func() bool { return runtime.NumGoroutine() <= before })
	})
}

func TestRecordingsGetOnlyWhatTheyAskFor(t *testing.T) {
	lasting := func(name string, d time.Duration) {
		var e events.EventWork
		now := time.Now()
		e.SetName(name)
		e.SetStartTime(now)
		e.SetEndTime(now.Add(d))
		e.Commit()
	}
	fine := start(t, flight.Options{}, "Work#threshold=0", "Work#stackTrace=false")
	commitNumbers(0, 2)
	var early events.EventWork
	early.SetName("early")
	early.Begin()
	early.Keep()
	time.Sleep(time.Millisecond)
	coarse := start(t, flight.Options{Path: tempPath(t)}, "Work#threshold=1s", "Numbered#enabled=false")
	early.Commit()
	commitNumbers(2, 4)
	lasting("short", time.Millisecond)
	lasting("long", time.Minute)

	describe := func(rec *flight.Recording) (text string) {
		for _, e := range read[events.EventWork](t, dump(t, rec)) {
			text += e.GetName() + "/" + strconv.FormatBool(e.Stack() != nil) + " "
		}
		return text
	}
	tt.Equal(t, "fine", describe(fine), "early/false short/false long/false ")
	tt.Equal(t, "coarse", describe(coarse), "long/true ")
	tt.Equal(t, "fine numbers", numbers(t, dump(t, fine)), span(0, 4))
	tt.Equal(t, "coarse numbers", numbers(t, dump(t, coarse)), []int{})
}

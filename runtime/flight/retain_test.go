package flight_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/flight"
)

const (
	retainSize = 512 << 10
	// tenTimes is how many Numbered events take more than ten times that, also on disk.
	tenTimes = 10 * retainSize / 14
)

// eachBounded runs a test with a ring and with a folder.
func eachBounded(t *testing.T, test func(*testing.T, flight.Options)) {
	t.Run("ring", func(t *testing.T) { test(t, flight.Options{MaxSize: retainSize}) })
	t.Run("folder", func(t *testing.T) {
		test(t, flight.Options{MaxSize: retainSize, Dir: filepath.Join(t.TempDir(), "folder")})
	})
}

func commitWork(name string) {
	var e events.EventWork
	e.SetName(name)
	e.Commit()
}

// commitCalls gives each event a pooled value of its own.
func commitCalls(from, to int) {
	for n := from; n < to; n++ {
		var e events.EventCall
		e.SetSerial(int64(n))
		e.SetTenant(events.InternTenant(events.Tenant{Name: strconv.Itoa(n)}))
		e.Commit()
	}
}

// leftBy stops a recording, and returns its folder or a dump.
func leftBy(t *testing.T, rec *flight.Recording) string {
	t.Helper()
	tt.Check(t, rec.Stop())
	if dir := rec.Options().Dir; dir != "" {
		return dir
	}
	return scene.Dump(t, rec)
}

func readAll[E any, P event.Loadable[E]](t *testing.T, path string) (list []E) {
	t.Helper()
	for e, err := range flight.ReadFile[E, P](path) {
		tt.Check(t, err)
		list = append(list, e)
	}
	return list
}

func factsOf(t *testing.T, paths ...string) fileset.Facts {
	set := tt.Must(fileset.Open(paths, nil))
	defer set.Close()
	set.ScanInTurn(func(c *fileset.Chunk) {
		for range c.Slices() {
			continue
		}
	})
	tt.Check(t, set.Err())
	return set.Facts()
}

func TestARetainedEventSurvivesTenTimesTheHistory(t *testing.T) {
	eachBounded(t, func(t *testing.T, options flight.Options) {
		defer events.RegisterTenantSerializer(func(w *event.Serializer[events.Tenant]) { w.Write(1, events.Tenant{Name: "keyed"}) }, event.EveryChunk)()
		rec := start(t, options, "Work#retain=true", "Refs#retain=true")
		commitWork("deploy")
		var refs events.EventRefs
		refs.SetTenant(events.KeyedTenant(1))
		refs.SetNode(events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: "interned"})}))
		refs.Commit()
		flooded := time.Now().UnixNano()
		commitCalls(0, 20_000)
		commitNumbers(0, tenTimes)
		midway := scene.Dump(t, rec)
		left := leftBy(t, rec)

		all := save(t, tt.Concat(t, left))
		kept, stats := numbers(t, tt.Concat(t, all)), rec.Stats()
		calls := readAll[events.EventCall](t, all) // in the block of a P that the test has left
		if size := len(tt.Read(t, all)); size > retainSize || len(kept) < 5000 || stats.Events != tenTimes+20_002 || stats.Events-stats.Overwritten != uint64(len(kept)+len(calls)+2) {
			t.Errorf("%d bytes hold %d numbers; Stats has %+v", size, len(kept), stats)
		}
		together := filepath.Dir(midway)
		tt.Check(t, os.Link(all, filepath.Join(together, "all.jfr")))
		for _, path := range []string{midway, left, together} {
			work, got := readAll[events.EventWork](t, path), readAll[events.EventRefs](t, path)
			tt.Equal(t, "retained events", len(work)+len(got), 2)
			tt.Contains(t, work[0].GetName()+" "+work[0].Stack()[0].Function, "deploy ", "commitWork")
			tt.Equal(t, "values", got[0].GetTenant().OrZero().Name+" "+got[0].GetNode().OrZero().Owner.OrZero().Name, "keyed interned")
			f := factsOf(t, path)
			if f.CompleteFrom < flooded || f.CompleteFrom > readAll[events.EventNumbered](t, left)[len(kept)-1].StartTime().UnixNano() || f.CompleteFromOf("test.Work") > work[0].StartTime().UnixNano() || len(f.Unknown)+len(f.Gaps) > 0 {
				t.Errorf("the flood began at %d, and the facts are %+v", flooded, f)
			}
		}
		if tt.IsPlain() {
			tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
				tt.Equal(t, "the JDK's count", jdk.Counts(t, all)["test.Work"], 1)
				tt.Contains(t, jdk.Run(t, "jfr", "print", "--events", "Work,test.Refs", all), `"deploy"`, "commitWork", `"keyed"`, `"interned"`)
				if jdk.Version >= 21 { // it takes all types from the first chunk, and only the latest settings
					tt.Contains(t, jdk.Run(t, "jfr", "view", "--width", "200", "test.Numbered", all), strconv.Itoa(kept[0]/1000))
					tt.Contains(t, jdk.Run(t, "jfr", "view", "--width", "200", "active-settings", all), "Numbers")
				}
			})
		}
	})
}

func TestOneRetainedTypeCannotPushOutAnother(t *testing.T) {
	eachBounded(t, func(t *testing.T, options flight.Options) {
		rec := start(t, options, "Work#retain=true", "Call#retain=true")
		commitWork("deploy")
		commitNumbers(0, 100)
		const calls = 100_000
		began := make([]int64, 0, calls)
		defer events.HookCall(func(e events.EventCall) { began = append(began, e.StartTime().UnixNano()) })()
		commitCalls(0, calls)
		left := leftBy(t, rec)
		tt.Equal(t, "others", len(readAll[events.EventWork](t, left))+len(readAll[events.EventNumbered](t, left)), 101)
		got, facts := readAll[events.EventCall](t, left), factsOf(t, left)
		if size := len(tt.Concat(t, left)); size > retainSize/2 || got[len(got)-1].GetSerial() != calls-1 || facts.CompleteFrom != 0 {
			t.Fatalf("%d bytes hold %d calls; the facts are %+v", size, len(got), facts)
		}
		for _, e := range got {
			tt.Equal(t, "tenant", e.GetTenant().OrZero().Name, strconv.FormatInt(e.GetSerial(), 10))
			began[e.GetSerial()] = 0
		}
		if lastMissing, from := slices.Max(began), facts.RetainedFrom["test.Call"]; lastMissing == 0 || lastMissing > from || from > time.Now().UnixNano() {
			t.Errorf("the calls are complete from %d, and the last that is missing began at %d", from, lastMissing)
		}
	})
}

func TestRetainedEventsUseAFoldersFreeRoomUntilOthersNeedIt(t *testing.T) {
	options := flight.Options{Dir: t.TempDir(), MaxSize: 2 * retainSize}
	rec := start(t, options, "Work#retain=true")
	const deploys = 12 // whose files, with their metadata, take more than the share
	for range deploys {
		commitWork("deploy")
		tt.Check(t, rec.Dump(io.Discard)) // which ends the file
	}
	tt.Equal(t, "deploys in a quiet folder", len(readAll[events.EventWork](t, options.Dir)), deploys)
	commitNumbers(0, tenTimes/2)
	tt.Check(t, rec.Stop())
	if kept := tt.Concat(t, glob(options.Dir, "*-retained-*")...); len(kept) > retainSize/4 || len(kept) < retainSize/8 {
		t.Errorf("after a flood, the retained files take %d bytes", len(kept))
	}
}

func TestRetainedEventsOutliveRestartsButNotMaxAge(t *testing.T) {
	options := flight.Options{Dir: t.TempDir(), MaxSize: retainSize, MaxAge: time.Hour}
	first := start(t, options, "Work#retain=true")
	commitWork("killed")
	options.Dir = scene.Copy(t, first)
	tt.Check(t, first.Stop())

	second := start(t, options) // which retains nothing
	commitNumbers(0, tenTimes)
	tt.Check(t, second.Stop())
	tt.Equal(t, "work", readAll[events.EventWork](t, options.Dir)[0].GetName(), "killed")
	series := glob(options.Dir, "*-retained-Work_*.jfr")
	tt.Equal(t, "files of the series, and of crashes", []int{len(series), len(glob(options.Dir, "*-crash.jfr"))}, []int{1, 1})
	tt.Equal(t, "the series alone is complete", factsOf(t, series...).CompleteFrom, fileset.Never)

	tt.Check(t, os.Chtimes(series[0], time.Time{}, time.Now().Add(-61*time.Minute)))
	tt.Check(t, start(t, options).Stop())
	tt.Equal(t, "old work", len(readAll[events.EventWork](t, options.Dir)), 0)
}

func TestReadersMissASeriesThatIsAllGone(t *testing.T) {
	options := flight.Options{Dir: t.TempDir()}
	var stopped []int64
	for _, deploys := range []int{0, 1, 1, 0} {
		rec := start(t, options, "Work#retain=true")
		for range deploys {
			commitWork("deploy")
		}
		tt.Check(t, rec.Stop())
		stopped = append(stopped, time.Now().UnixNano())
	}
	tt.Equal(t, "with every file", factsOf(t, options.Dir).Completeness, fileset.Completeness{})
	for i, path := range glob(options.Dir, "*-retained-*") {
		start := readAll[events.EventWork](t, path)[0].StartTime().UnixNano()
		tt.Check(t, os.Remove(path))
		if from := factsOf(t, options.Dir).RetainedFrom["test.Work"]; from < start || from > stopped[i+1] {
			t.Errorf("deploy %d began at %d and is gone, and the type is complete from %d", i, start, from)
		}
	}
}

func TestANeighbourDoesNotVouchForRunsThatHaveVanished(t *testing.T) {
	options := flight.Options{Dir: t.TempDir()}
	neighbour := start(t, options, "Work#retain=true")
	commitWork("early")
	tt.Check(t, neighbour.Configure(flight.Settings{{Event: "Work", Name: "threshold", Value: "1 h"}}))
	var runs []*flight.Recording
	for i := range 2 {
		runs = append(runs, start(t, options, "Work#retain=true"))
		var e events.EventWork
		e.Begin()
		time.Sleep(time.Millisecond)
		e.Commit()
		dump(t, runs[i]) // which ends its first chunk
		tt.Check(t, runs[i].Stop())
	}
	tt.Check(t, neighbour.Stop())
	for _, path := range append(glob(options.Dir, "*"+runs[0].ID()+"*"), glob(options.Dir, "*"+runs[1].ID()+".jfr")[0]) {
		tt.Check(t, os.Remove(path))
	}
	if from := factsOf(t, options.Dir).RetainedFrom["test.Work"]; from < runs[1].Stats().Started.UnixNano()-int64(time.Millisecond)/2 {
		t.Errorf("a run from %v has vanished, and the type is complete from %d", runs[0].Stats().Started, from)
	}
}

func TestASeriesAloneSaysThatItsTypeIsNoLongerRetained(t *testing.T) {
	options := flight.Options{Dir: t.TempDir()}
	rec := start(t, options, "Work#retain=true")
	commitWork("retained")
	dump(t, rec) // which ends the file
	tt.Check(t, rec.Configure(flight.Settings{{Event: "Work", Name: "retain", Value: "false"}}))
	commitWork("ordinary")
	tt.Check(t, rec.Stop())
	tt.Equal(t, "complete from", factsOf(t, glob(options.Dir, "*-retained-*")...).RetainedFrom["test.Work"], fileset.Never)
}

func TestARingDumpsNoRetainedEventThatIsTooOld(t *testing.T) {
	rec := start(t, flight.Options{MaxAge: time.Hour}, "Call#retain=true")
	old := scene.Call("old", 0)
	old.SetStartTime(time.Now().Add(-62 * time.Minute))
	old.SetEndTime(time.Now().Add(-61 * time.Minute))
	old.Commit()
	scene.Call("new", 0).Commit()
	got := read[events.EventCall](t, dump(t, rec))
	tt.Equal(t, "calls", strconv.Itoa(len(got))+got[0].GetKey(), "1new")
}

func TestRetainCanChangeWhileRecording(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a ring keeps the old block of a P that the test has left
	eachBounded(t, func(t *testing.T, options flight.Options) {
		rec := start(t, options)
		retain := func(value string) {
			tt.Check(t, rec.Configure(flight.Settings{{Event: "Work", Name: "retain", Value: value}}))
		}
		commitWork("before")
		commitNumbers(0, tenTimes/5)
		changed := time.Now().UnixNano()
		retain("true")
		commitWork("during")
		commitNumbers(0, tenTimes/5)
		facts := factsOf(t, scene.Dump(t, rec))
		if from := facts.RetainedFrom["test.Work"]; from < changed || from >= facts.CompleteFrom {
			t.Errorf("it was retained from %d, and the facts are %+v", changed, facts)
		}
		retain("false")
		commitWork("after")
		commitNumbers(0, tenTimes/5)
		left := leftBy(t, rec)
		got, facts := readAll[events.EventWork](t, left), factsOf(t, left)
		tt.Equal(t, "work", strconv.Itoa(len(got))+got[0].GetName(), "1during")
		tt.Equal(t, "complete from", facts.RetainedFrom["test.Work"], facts.CompleteFrom)
	})
}

func TestDumpsOfTriggersAndPanicsHaveRetainedEventsOnce(t *testing.T) {
	eachBounded(t, func(t *testing.T, options flight.Options) {
		rec, dumped, crashes := start(t, options, "Work#retain=true", "Call#retain=true"), make(chan string), t.TempDir()
		tt.Must(rec.AddTrigger(flight.Trigger{Event: "Call", Dir: t.TempDir(), Done: func(path string, err error) { dumped <- tt.Must(path, err) }}))
		commitWork("deploy")
		commitNumbers(0, tenTimes/5)
		commitCalls(0, 1)
		triggered := <-dumped
		panicIn(rec, crashes)
		commitWork("rollback")
		panicIn(rec, crashes)
		for path, want := range map[string]string{triggered: "deploy", crashes: "deploy rollback"} {
			data := tt.Concat(t, path)
			var names []string
			for _, e := range untyped(t, data, "test.Work") {
				names = append(names, e.Field("name").Text())
			}
			tt.Equal(t, "work", strings.Join(names, " "), want)
			tt.Equal(t, "calls, and the last number", []int{len(untyped(t, data, "test.Call")), slices.Max(numbers(t, data))}, []int{1, tenTimes/5 - 1})
		}
	})
}

func TestRetainedEventsOfADeletedFolderAreCounted(t *testing.T) {
	options := flight.Options{Dir: filepath.Join(t.TempDir(), "folder")}
	rec := start(t, options, "Work#retain=true")
	commitWork("finished")
	dump(t, rec)
	commitWork("open")
	tt.Check(t, rec.Flush())
	tt.Check(t, os.RemoveAll(options.Dir))
	commitWork("later")
	tt.Fails(t, rec.Stop(), "file deleted: 2")
	tt.Equal(t, "work", readAll[events.EventWork](t, options.Dir)[0].GetName(), "later")
}

func TestAPathKeepsRetainedEventsAmongTheOthers(t *testing.T) {
	path := scene.Record(t, flight.Options{}, func() { commitWork("deploy") }, "Work#retain=true")
	tt.Equal(t, "chunks and events", []int{chunks(strings.NewReader(tt.Read(t, path))), len(readAll[events.EventWork](t, path))}, []int{1, 1})
}

func TestARetainedEventSurvivesAFloodUnderAQuota(t *testing.T) {
	for _, retainsFlood := range []string{"false", "true"} {
		options := flight.WithSystem(flight.Options{Dir: t.TempDir()}, &fakeSystem{capacity: 2 << 20, hidesSpace: true})
		rec := start(t, options, "Work#retain=true", "Numbered#retain="+retainsFlood)
		commitWork("deploy")
		dump(t, rec) // which ends its file
		for range 22 {
			commitNumbers(0, 20_000)
			_ = rec.Flush() // which may meet the quota
		}
		_ = rec.Stop()
		tt.Equal(t, "deploys", len(readAll[events.EventWork](t, options.Dir)), 1)
	}
}

func TestRetainedEventsStayWhenAnotherProgramFillsTheVolume(t *testing.T) {
	system := &fakeSystem{capacity: 1 << 30}
	options := flight.WithSystem(flight.Options{Dir: t.TempDir()}, system)
	rec := start(t, options, "Work#retain=true")
	const deploys = 30
	for range deploys {
		commitWork("deploy")
		tt.Check(t, rec.Dump(io.Discard))
	}
	system.resize(int64(len(tt.Concat(t, options.Dir)) + 2*deploys*4096 + 128<<10))
	tt.Check(t, rec.Dump(io.Discard))
	if left := len(readAll[events.EventWork](t, options.Dir)); left < deploys-3 {
		t.Errorf("%d deploys are left", left)
	}
}

func TestASeriesAloneStandsForWhatItsThrottleRefused(t *testing.T) {
	options := flight.Options{Dir: t.TempDir()}
	rec := start(t, options, "Work#retain=true", "Work#throttle=20/s", "Call#retain=true", "Call#throttle=20/s")
	for range 3000 {
		commitWork("failure")
	}
	commitCalls(0, 500)
	tt.Check(t, rec.Stop())
	for _, paths := range [][]string{{options.Dir}, glob(options.Dir, "*-retained-*")} {
		set, estimates := tt.Must(fileset.Open(paths, nil)), map[string]uint64{}
		set.ScanInTurn(func(c *fileset.Chunk) {
			for e := range c.Events() {
				estimates[e.Type.Name] += fileset.Represents(e)
			}
		})
		tt.Check(t, set.Close())
		tt.Equal(t, "estimates", []uint64{estimates["test.Work"], estimates["test.Call"]}, []uint64{3000, 500})
	}
	tt.Equal(t, "refused", factsOf(t, options.Dir).Limits["test.Work"].Refused, 3000-uint64(len(readAll[events.EventWork](t, options.Dir))))
}

func TestOtherSettingsTakeNoRoomFromASeries(t *testing.T) {
	options := flight.Options{Dir: t.TempDir()}
	rec := start(t, options, "Work#retain=true")
	commitWork("deploy")
	dump(t, rec) // which ends its file
	tt.Check(t, rec.Configure(flight.Settings{{Event: "*", Name: "threshold", Value: "1 ns"}}))
	tt.Check(t, rec.Stop())
	tt.Equal(t, "files", len(glob(options.Dir, "*-retained-*")), 1)
}

func TestARunningNeighbourDoesNotVouchForOrdinaryEvents(t *testing.T) {
	options := flight.Options{Dir: t.TempDir()}
	neighbour, gone := start(t, options), start(t, options, "Work#retain=true")
	commitWork("deploy")
	dump(t, gone) // which ends the series' file
	commitCalls(0, 1)
	called := time.Now().UnixNano()
	tt.Check(t, gone.Stop())
	tt.Check(t, neighbour.Stop())
	for _, path := range glob(options.Dir, "*"+gone.ID()+".jfr") {
		tt.Check(t, os.Remove(path))
	}
	if from := factsOf(t, options.Dir).CompleteFrom; from < called {
		t.Errorf("a call from %d is gone, and the folder is complete from %d", called, from)
	}
}

func TestRunsMayHaveVanishedAfterACrashThatIsSpared(t *testing.T) {
	options := flight.Options{Dir: t.TempDir(), MaxSize: retainSize}
	crashed := start(t, options)
	commitNumbers(0, tenTimes/5)
	options.Dir = scene.Copy(t, crashed)
	tt.Check(t, crashed.Stop())
	vanished := start(t, options)
	tt.Check(t, vanished.Stop())
	ended := time.Now().UnixNano()
	tt.Check(t, start(t, options).Stop())
	tt.Check(t, os.Remove(glob(options.Dir, "*"+vanished.ID()+"*")[0]))
	if from := factsOf(t, options.Dir).CompleteFrom; from < ended {
		t.Errorf("a run until %d is gone, and the folder is complete from %d", ended, from)
	}
}

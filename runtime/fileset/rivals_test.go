package fileset_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// calls returns how many Call events a set has, and how many they stand for.
func calls(t *testing.T, paths ...string) (count, weight uint64, facts fileset.Facts) {
	set := open(t, nil, paths...)
	set.ScanInTurn(func(c *fileset.Chunk) {
		for e := range c.Events() {
			if e.Type.Name == "test.Call" {
				count, weight = count+1, weight+fileset.Represents(e)
			}
		}
	})
	tt.Check(t, set.Err())
	return count, weight, set.Facts()
}

func TestOverlappingRecordingsOfOneProcessCountOnce(t *testing.T) {
	first := scene.Start(t, flight.Options{Name: "first"})
	scene.Numbers(0, 1000)
	second := scene.Start(t, flight.Options{Name: "second", Dir: t.TempDir(), ChunkSize: 16 << 10})
	scene.Numbers(1000, 5000)
	tt.Check(t, first.Stop())
	scene.Numbers(5000, 5500)
	tt.Check(t, second.Stop())
	facts := holds(t, 5500, scene.Dump(t, first), second.Options().Dir)
	tt.Contains(t, strings.Join(facts.Overlaps, "\n"), `"first" and "second"`, "4000 events")
}

func TestTheFullerRecordingAnswersForEachType(t *testing.T) {
	slowOnly := scene.Start(t, flight.Options{}, "Call#threshold=10ms")
	callsOnly := scene.Start(t, flight.Options{}, "Numbered#enabled=false")
	for i := range 1000 {
		scene.Numbers(i, i+1)
		scene.Call("", time.Duration(i%20)*time.Millisecond).Commit()
	}
	paths := []string{scene.Dump(t, slowOnly), scene.Dump(t, callsOnly)}
	holds(t, 1000, paths...)
	count, _, facts := calls(t, paths...)
	tt.Equal(t, "calls", count, 1000)
	tt.Equal(t, "limits", facts.Limits["test.Call"], fileset.Limits{})
}

func TestTwoSamplesAreNeverAdded(t *testing.T) {
	const n = 20_000
	thin := scene.Start(t, flight.Options{Dir: t.TempDir(), ChunkSize: 16 << 10, FlushInterval: 10 * time.Millisecond}, "Call#throttle=500/s")
	thick := scene.Start(t, flight.Options{Dir: t.TempDir(), ChunkSize: 16 << 10, FlushInterval: 10 * time.Millisecond}, "Call#throttle=5000/s")
	for i := range n {
		if scene.Call("", time.Microsecond).Commit(); i%100 == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	tt.Check(t, thin.Stop())
	tt.Check(t, thick.Stop())
	alone, weight, _ := calls(t, thick.Options().Dir)
	tt.Equal(t, "the estimate of one", weight, n)
	count, weight, facts := calls(t, thin.Options().Dir, thick.Options().Dir)
	if refused := facts.Limits["test.Call"].Refused; refused >= n {
		t.Errorf("%d of %d events were refused", refused, n)
	}
	if count > alone+alone/50 || weight < n*98/100 || weight > n*102/100 {
		t.Errorf("together they have %d events for %d, which stand for %d", count, alone, weight)
	}
}

func TestRecordingsThatFollowEachOtherAddUp(t *testing.T) {
	first := scene.Record(t, flight.Options{}, func() { scene.Numbers(0, 10) })
	second := scene.Record(t, flight.Options{}, func() { scene.Numbers(10, 30) })
	tt.Equal(t, "overlaps", holds(t, 30, first, second).Overlaps, nil)
}

func commitCalls(n int, key string) {
	for range n {
		scene.Call(key, time.Microsecond).Commit()
	}
}

// estimates returns how many Call events of each key a set stands for.
func estimates(t *testing.T, paths ...string) map[string]uint64 {
	set := open(t, nil, paths...)
	defer func() { tt.Check(t, set.Err()) }()
	return estimatesOf(set)
}

func estimatesOf(set *fileset.Set) map[string]uint64 {
	byKey := map[string]uint64{}
	set.ScanInTurn(func(c *fileset.Chunk) {
		for e := range c.Events() {
			if e.Type.Name == "test.Call" {
				byKey[e.Field("key").Text()] += fileset.Represents(e)
			}
		}
	})
	return byKey
}

func TestRefusalsThatARivalCountedAreNotCountedAgain(t *testing.T) {
	for _, after := range []int{0, 1} {
		always := scene.Start(t, flight.Options{}, "Call#throttle=10/s")
		commitCalls(1, "before")
		time.Sleep(20 * time.Millisecond)
		ring := scene.Start(t, flight.Options{})
		for range 3000 {
			scene.Call("incident", 10*time.Millisecond).Commit()
		}
		tt.Check(t, ring.Stop())
		full := scene.Dump(t, ring)
		want := map[string]uint64{"before": 1, "incident": 3000}
		if after > 0 {
			time.Sleep(2100 * time.Millisecond) // after two windows, a throttle admits for certain
			commitCalls(1, "after")
			want["after"] = 1
		}
		tt.Check(t, always.Stop())
		tt.Equal(t, "estimates", estimates(t, scene.Dump(t, always), full), want)
	}
}

func TestABurstKeepsItsRefusals(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()}, "Call#throttle=300/s", "Numbered#throttle=1/s")
	commitCalls(5000, "burst")
	scene.Dump(t, rec) // which ends the chunk
	time.Sleep(400 * time.Millisecond)
	commitCalls(1, "lone")
	// Only another type then has refusals in the last chunk.
	scene.Dump(t, rec)
	scene.Numbers(0, 1000)
	tt.Check(t, rec.Stop())
	tt.Equal(t, "estimates", estimates(t, rec.Options().Dir), map[string]uint64{"burst": 5000, "lone": 1})
}

func TestACutBetweenEventsAndTheirNotesKeepsTheEstimates(t *testing.T) {
	// If the burst was flushed, the file has a note whose pending refusals are out of date.
	for _, flushed := range []bool{false, true} {
		rec := scene.Start(t, flight.Options{Path: filepath.Join(t.TempDir(), "whole.jfr"), FlushInterval: time.Hour}, "Call#throttle=300/s")
		commitCalls(5000, "burst")
		if flushed {
			tt.Check(t, rec.Flush())
		}
		time.Sleep(400 * time.Millisecond)
		commitCalls(1, "lone")
		tt.Check(t, rec.Stop())

		whole := tt.Read(t, rec.Options().Path)
		lastNote := strings.LastIndex(whole, "test.Call")
		set := open(t, nil, tt.Write(t, t.TempDir(), "cut.jfr", whole[:lastNote]))
		tt.Equal(t, "estimates", estimatesOf(set), map[string]uint64{"burst": 5000, "lone": 1})
		tt.Fails(t, set.Err(), "cut short")
	}
}

func TestAnEventThatIsWrittenAfterTheLastNoteLeavesItsRefusals(t *testing.T) {
	data := tt.Concat(t, scene.Record(t, flight.Options{FlushInterval: time.Hour}, func() {
		commitCalls(5000, "burst")
		time.Sleep(400 * time.Millisecond)
		commitCalls(1, "late")
		commitCalls(1000, "burst")
	}, "Call#throttle=300/s"))
	var late, note jfr.Event
	for e, err := range jfr.Events(bytes.NewReader(data)) {
		if tt.Check(t, err); e.Field("key").Text() == "late" {
			late = e
		} else if e.Type.Name == "eventgen.EventsThrottled" {
			note = e
		}
	}
	// A writer that is slow to drain leaves the records in this order.
	moved := data[late.Offset() : note.Offset()+int64(note.Size())]
	copy(moved, slices.Concat(moved[late.Size():], late.Bytes()))
	_, weight, _ := calls(t, tt.Write(t, t.TempDir(), "late.jfr", string(data)))
	tt.Equal(t, "the estimate", weight, 6001)
}

func TestAnUnreadableLastChunkLeavesTheEstimatesOfTheOthers(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()}, "Call#throttle=300/s")
	commitCalls(5000, "burst")
	time.Sleep(400 * time.Millisecond)
	commitCalls(1, "lone")
	scene.Dump(t, rec) // which ends the chunk
	scene.Numbers(0, 1)
	tt.Check(t, rec.Stop())
	tt.Check(t, os.Truncate(slices.Max(tt.Must(filepath.Glob(rec.Options().Dir+"/*.jfr"))), 1000))
	tt.Equal(t, "estimates", estimatesOf(open(t, nil, rec.Options().Dir)), map[string]uint64{"burst": 5000, "lone": 1})
}

func TestACutDumpGivesNoEventTheRefusalsOfALostBurst(t *testing.T) {
	rec := scene.Start(t, flight.Options{}, "Call#throttle=300/s")
	commitCalls(1, "lone")
	time.Sleep(400 * time.Millisecond)
	commitCalls(5000, "burst")
	whole := tt.Read(t, scene.Dump(t, rec))
	cut := tt.Write(t, t.TempDir(), "cut.jfr", whole[:strings.Index(whole, "burst")])
	// The lone event may lie after the cut, in another processor's block.
	if lone := estimatesOf(open(t, nil, cut))["lone"]; lone > 1 {
		t.Errorf("one event stands for %d", lone)
	}
}

func TestABurstAmidOtherTrafficKeepsItsRefusals(t *testing.T) {
	byKey := estimates(t, scene.Record(t, flight.Options{}, func() {
		for _, key := range []string{"check", "check", "burst", "check", "check"} {
			commitCalls(map[string]int{"check": 1, "burst": 2000}[key], key)
			time.Sleep(100 * time.Millisecond)
		}
	}, "Call#throttle=300/s"))
	// A stall of the machine may add a check or two to the burst's 60 sharers.
	if byKey["check"] > 100 || byKey["check"]+byKey["burst"] != 2004 {
		t.Errorf("4 checks and a burst of 2000 are estimated as %v", byKey)
	}
}

func TestARivalTakesNoRefusalsFromOutsideItsTime(t *testing.T) {
	for _, setting := range []string{"Call#throttle=off", "Call#throttle=1000/s"} {
		always := scene.Start(t, flight.Options{}, "Call#throttle=10/h")
		commitCalls(5000, "before")
		time.Sleep(time.Millisecond)
		rival := scene.Record(t, flight.Options{}, func() { commitCalls(1000, "during") }, setting)
		tt.Equal(t, setting, estimates(t, scene.Dump(t, always), rival), map[string]uint64{"before": 5000, "during": 1000})
		tt.Check(t, always.Stop())
	}
}

func TestASampleOfAllAnswersBeforeAListOfSlowEvents(t *testing.T) {
	sample, slowOnly := scene.Start(t, flight.Options{}, "Call#throttle=100/s"), scene.Start(t, flight.Options{}, "Call#threshold=2us")
	for range 200 {
		scene.Call("", 2*time.Microsecond).Commit()
		commitCalls(49, "")
		time.Sleep(time.Millisecond)
	}
	if _, weight, _ := calls(t, scene.Dump(t, sample), scene.Dump(t, slowOnly)); weight < 9000 || weight > 10_000 {
		t.Errorf("10,000 events are estimated as %d", weight)
	}
}

func TestRefusalsGoWithTheFileThatIsGone(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir()}, "Call#throttle=300/s")
	commitCalls(5000, "burst")
	scene.Dump(t, rec)
	time.Sleep(400 * time.Millisecond)
	commitCalls(1, "lone")
	time.Sleep(100 * time.Millisecond)
	commitCalls(3000, "second")
	tt.Check(t, rec.Stop())
	files := tt.Must(filepath.Glob(filepath.Join(rec.Options().Dir, "*.jfr")))
	tt.Equal(t, "estimates", estimates(t, files[1:]...), map[string]uint64{"lone": 1, "second": 3000})
}

func TestASampleAnswersBetweenTheDumpsOfARing(t *testing.T) {
	tt.PlainOnly(t)
	const rounds, each = 3, 20_000
	sample, ring := scene.Start(t, flight.Options{}, "Call#throttle=3000/s"), scene.Start(t, flight.Options{MaxSize: 64 << 10})
	var paths []string
	for range rounds {
		for range each / 200 {
			commitCalls(200, "a key that fills the ring sooner")
			time.Sleep(time.Millisecond)
		}
		paths = append(paths, scene.Dump(t, ring))
	}
	_, weight, facts := calls(t, append(paths, scene.Dump(t, sample))...)
	if weight < rounds*each*9/10 || weight > rounds*each*11/10 || len(facts.Gaps) == 0 {
		t.Errorf("%d events are estimated as %d, with the gaps %q", rounds*each, weight, facts.Gaps)
	}
}

func TestAMissingChunkIsAGap(t *testing.T) {
	rec := scene.Start(t, flight.Options{Dir: t.TempDir(), ChunkSize: 16 << 10})
	for i := range 5 {
		scene.Numbers(i, i+1)
		scene.Dump(t, rec)
	}
	tt.Check(t, rec.Stop())
	tt.Equal(t, "gaps", holds(t, 5, rec.Options().Dir).Gaps, nil)
	files := tt.Must(filepath.Glob(filepath.Join(rec.Options().Dir, "*.jfr")))
	_, _, facts := calls(t, files[0], files[2])
	tt.Contains(t, strings.Join(facts.Gaps, "\n"), "lack events", files[2])
}

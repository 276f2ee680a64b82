package fileset_test

import (
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/flight"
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
	count, weight, _ := calls(t, thin.Options().Dir, thick.Options().Dir)
	if count > alone+alone/50 || weight < n*98/100 || weight > n*102/100 {
		t.Errorf("together they have %d events for %d, which stand for %d", count, alone, weight)
	}
}

func TestRecordingsThatFollowEachOtherAddUp(t *testing.T) {
	first := scene.Record(t, flight.Options{}, func() { scene.Numbers(0, 10) })
	second := scene.Record(t, flight.Options{}, func() { scene.Numbers(10, 30) })
	tt.Equal(t, "overlaps", holds(t, 30, first, second).Overlaps, nil)
}

package chunk

import (
	"runtime"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	_ "github.com/eventgen/eventgen/runtime/event" // for the built-in types
	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
)

// manySegments returns those of a ring with far more blocks than a window.
func manySegments() []buffer.Segment {
	e := &registry.Event{Schema: registry.Schema{Layout: "l"}}
	registry.All()
	registry.Register(&registry.Catalog{Events: []*registry.Event{e}})
	b := tt.Must(buffer.New(buffer.Config{Size: 4 << 20}))
	for i := range 100_000 {
		b.Write(&buffer.Event{Shape: registry.All().Shapes.Of(uint32(e.ID())), Fill: func(r buffer.Record) { r.Long(int64(i)) }})
	}
	return b.Snapshot()
}

// isAhead reports whether a whole window is converted, beyond the segment that the caller has.
func isAhead(job *conversion, segment int) bool {
	for i := segment + 1; i < min(segment+window, len(job.segments)); i++ {
		if len(job.done[i%window]) == 0 {
			return false
		}
	}
	return true
}

func TestOthersConvertWhileTheCallerWrites(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	segments := manySegments()
	// With one P there are no helpers, and the test plays a committer.
	for _, procs := range []int{64, 1} {
		runtime.GOMAXPROCS(procs)
		var c Converter
		i := 0
		for events := range c.All(segments, registry.All().Shapes) {
			tt.Eventually(t, "the window is converted", func() bool {
				for range window * (64 - procs) {
					c.Assist()
				}
				return isAhead(c.current.Load(), i)
			})
			var alone Events
			alone.convert(segments[i], registry.All().Shapes)
			tt.Equal(t, "the events", string(events.Bytes), string(alone.Bytes))
			i++
		}
		if i != len(segments) || i < 2*window {
			t.Errorf("%d of %d segments came", i, len(segments))
		}
	}
}

func TestALoopThatBreaksOffLeavesNoHelper(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	segments, before := manySegments(), runtime.NumGoroutine()
	var c Converter
	for range 100 {
		for range c.All(segments, registry.All().Shapes) {
			break
		}
	}
	tt.Eventually(t, "the helpers have ended", func() bool { return runtime.NumGoroutine() <= before })
}

package registry

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Throttle admits no more than a number of events in each window of time, and
// spreads them over the window.
//
// It compares what it has admitted with an even pace. A fifth of the quota ahead
// of that pace it refuses, and a fifth behind it admits. In between it draws
// lots, at the odds that would have met the quota in the previous window, so that
// an event's place within a burst does not decide its fate.
type Throttle struct {
	quota   int64
	window  int64
	refused *Refusals

	// Of the window: its start, and the refusals before it.
	start, admitted atomic.Int64
	refusedBefore   atomic.Uint64
	odds            atomic.Uint32
}

// NewThrottle returns a throttle that counts its refusals in refused.
func NewThrottle(count int64, per time.Duration, refused *Refusals) *Throttle {
	t := &Throttle{quota: count, window: int64(per), refused: refused}
	// A short window has too small a quota to spread.
	if scale := int64(time.Second) / t.window; scale > 1 {
		t.quota, t.window = t.quota*scale, t.window*scale
	}
	t.start.Store(-t.window)
	return t
}

// Twin returns a throttle with the same rate that decides and counts on its own,
// or nil for nil.
func (t *Throttle) Twin() *Throttle {
	if t == nil {
		return nil
	}
	return NewThrottle(t.quota, time.Duration(t.window), new(Refusals))
}

// Admit decides on an event at the given reading of the clock. For 0 it takes one.
func (t *Throttle) Admit(now int64) (admit bool) {
	if now == 0 {
		now = sys.Now()
	}
	sys.HideSync()
	admit = t.decide(now)
	sys.ShowSync()
	if !admit {
		t.refused.tally.Add(1)
	}
	return admit
}

// TakeBack undoes a refusal, for an event that is to be decided on again.
func (t *Throttle) TakeBack() { t.refused.tally.Add(-1) }

// Weigh returns the weight of an admitted event that is about to be written.
func (t *Throttle) Weigh() uint64 { return 1 + t.refused.carry() }

func (t *Throttle) decide(now int64) bool {
	start := t.start.Load()
	if now-start >= t.window && t.start.CompareAndSwap(start, now) {
		odds, refused := 1.0, t.refused.Count()
		if seen := int64(refused-t.refusedBefore.Swap(refused)) + t.admitted.Swap(0); now-start < 2*t.window && seen > t.quota {
			odds = float64(t.quota) / float64(seen)
		}
		t.odds.Store(uint32(odds * math.MaxUint32))
	}
	if t.admitted.Load() >= t.quota {
		return false
	}
	pace := float64(t.quota) * float64(now-t.start.Load()) / float64(t.window)
	slack := float64(t.quota) / 5
	for {
		admitted := t.admitted.Load()
		lead := float64(admitted) - pace
		odds := float64(t.odds.Load())
		if odds < math.MaxUint32 { // a lead would otherwise leave too little for the window's end
			odds *= float64(t.quota-admitted) / max(1, float64(t.quota)-pace)
		}
		if admitted >= t.quota || lead >= slack || lead >= -slack && float64(rand.Uint32()) > odds {
			return false
		}
		if t.admitted.CompareAndSwap(admitted, admitted+1) {
			return true
		}
	}
}

package registry

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Throttle admits a number of events for each window of time. Traffic within that quota passes
// whole, and more is spread over the window.
//
// It goes by the share of the previous window's events that the quota allowed. If that was all, it
// admits until the quota is used up. So that the onset of a flood is not followed by silence, it then borrows
// from the next window, at a tenth of the pace. After a window with more, it compares what it has admitted with an even pace. Far
// ahead of that pace it refuses, and far behind it admits. In between it draws lots, with that share
// as the odds, so that an event's place within a burst does not decide its fate.
type Throttle struct {
	quota   int64
	window  int64
	refused *Refusals

	// Of the window: its start, and the refusals before it. turning is held to begin the next.
	turning         sync.Mutex
	start, admitted atomic.Int64
	refusedBefore   atomic.Uint64
	odds            atomic.Uint32

	// Reading the clock would be most of the cost of a refusal. So in a flood, the throttle goes on
	// with the odds that it had at the last reading, until an event is admitted or expiry fires.
	// expiry is nil where time is simulated. flood is:
	//   - 0 while there is no flood
	//   - closed in a flood of which no event can be admitted
	//   - otherwise, 1 more than the odds of admission, out of 1<<32
	flood       atomic.Uint64
	lastRefusal atomic.Int64
	expiry      *time.Timer
}

// NewThrottle returns a throttle that counts its refusals in refused.
func NewThrottle(count int64, per time.Duration, refused *Refusals) *Throttle {
	t := &Throttle{quota: count, window: int64(per), refused: refused}
	// A short window has too small a quota to spread.
	if scale := int64(time.Second) / t.window; scale > 1 {
		t.quota, t.window = t.quota*scale, t.window*scale
	}
	t.start.Store(-t.window)
	if !sys.TimeIsFake() {
		t.expiry = time.AfterFunc(time.Hour, func() { t.flood.Store(0) })
		t.expiry.Stop()
	}
	return t
}

// Twin returns a throttle with the same rate that decides and counts on its own,
// or nil for nil.
func (t *Throttle) Twin() *Throttle {
	if t == nil {
		return nil
	}
	return NewThrottle(t.quota, time.Duration(t.window), NewRefusals(nil))
}

// Admit decides on an event at the given reading of the clock. For 0 it takes one.
func (t *Throttle) Admit(now int64) bool {
	sys.HideSync()
	lot := uint64(0)
	flood := t.flood.Load()
	if flood != closed {
		lot = uint64(rand.Uint32())
	}
	admit := (flood == 0 || lot < flood-1) && t.draw(lot, now)
	sys.ShowSync()
	if !admit {
		slot := sys.Pin()
		t.refused.tally.Add(slot, 1)
		sys.Unpin(slot)
	}
	return admit
}

// closed is a value of Throttle.flood.
const closed = 1

// draw is Admit by the clock. It notices a flood, and ends one.
func (t *Throttle) draw(lot uint64, now int64) bool {
	const (
		// Refusals that follow each other this closely are a flood.
		floodGap = 5 * time.Microsecond
		// Odds that are this old are as good as new, in a window of half a second or more.
		keepFor = 2 * time.Millisecond
	)
	readsClock := now == 0
	if readsClock {
		now = sys.Now()
	}
	admit, odds := t.decide(lot, now)
	switch {
	case admit && t.flood.Load() != 0:
		t.flood.Store(0)
	case admit:
	case !readsClock && now-t.lastRefusal.Load() < int64(keepFor): // which spares other cores a store
	case now-t.lastRefusal.Swap(now) < int64(floodGap) && readsClock && t.expiry != nil && !sys.TimeIsFake():
		t.flood.Store(1 + odds)
		t.expiry.Reset(keepFor)
	}
	return admit
}

// TakeBack undoes a refusal, for an event that is to be decided on again.
func (t *Throttle) TakeBack() {
	slot := sys.Pin()
	t.refused.tally.Add(slot, -1)
	sys.Unpin(slot)
}

// Weigh returns the weight of an admitted event that is about to be written.
func (t *Throttle) Weigh() uint64 { return 1 + t.refused.carry() }

// decide admits an event whose lot, a number of 32 bits, is below the odds of the moment.
func (t *Throttle) decide(lot uint64, now int64) (admit bool, odds uint64) {
	if t.isOver(now) {
		t.turn(now)
	}
	for {
		admitted := t.admitted.Load()
		odds = t.oddsAt(now, admitted)
		if lot >= odds || t.admitted.CompareAndSwap(admitted, admitted+1) {
			return lot < odds, odds
		}
	}
}

// isOver reports whether the window has ended. One that has admitted all may end a tenth early: a batch
// that comes once in each window is as often a little early as late.
func (t *Throttle) isOver(now int64) bool {
	start := t.start.Load()
	return now-start >= t.window || now-start >= t.window-t.window/10 && t.admitted.Load() >= t.quota && t.lastRefusal.Load() < start
}

func (t *Throttle) turn(now int64) {
	t.turning.Lock()
	defer t.turning.Unlock()
	if !t.isOver(now) {
		return
	}
	share, refused := 1.0, t.refused.Count()
	seen := int64(refused-t.refusedBefore.Swap(refused)) + t.admitted.Load()
	if now-t.lastRefusal.Load() < t.window && seen > t.quota {
		share = float64(t.quota) / float64(seen)
	}
	t.odds.Store(uint32(share * math.MaxUint32))
	owed := max(0, t.admitted.Load()-t.quota)
	if now-t.start.Load() >= 2*t.window {
		owed = 0
	}
	t.admitted.Store(owed)
	t.start.Store(max(now, t.start.Load()+t.window)) // an early end adds to the next window, not to the rate
}

func (t *Throttle) oddsAt(now, admitted int64) uint64 {
	const certain = 1 << 32
	pace := float64(t.quota) * float64(now-t.start.Load()) / float64(t.window)
	lead, slack, odds := float64(admitted)-pace, float64(t.quota)/5, t.odds.Load()
	switch {
	case odds == math.MaxUint32 && float64(admitted+1-t.quota) <= max(0, pace/10):
		return certain
	case admitted >= t.quota:
		return 0
	// Traffic that is little over the quota may come in one burst, and should still get its share.
	case lead >= max(slack, float64(t.quota)*float64(odds)/certain):
		return 0
	case lead < -slack:
		return certain
	}
	// Without this factor, a lead would leave too little for the window's end.
	return uint64(float64(odds) * float64(t.quota-admitted) / max(1, float64(t.quota)-pace))
}

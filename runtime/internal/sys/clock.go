package sys

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// tuneInterval is how often the clock is compared with the system's.
const tuneInterval = time.Second

var (
	origin = time.Now()
	// scale is nil while the system's monotonic clock serves.
	scale atomic.Pointer[Line]
	// wallOffset turns a reading of Now into Unix nanoseconds.
	wallOffset atomic.Int64
	// started says that a user of the clock keeps wallOffset right.
	started atomic.Bool
)

// A Line leads from the processor's counter to nanoseconds.
type Line struct {
	count uint64
	nanos int64
	slope uint64 // nanoseconds per count, times 1<<slopeBits
}

// slopeBits allows for a counter as slow as 1 MHz, and weeks between two tunings.
const slopeBits = 54

// at is also called while a commit hides its loads from the race detector.
//
//go:norace
func (s *Line) at(count uint64) int64 {
	// Another core's counter may be a little behind the one that set the line.
	elapsed, _ := bits.Mul64(uint64(max(0, int64(count-s.count)))<<(64-slopeBits), s.slope)
	return s.nanos + int64(elapsed)
}

// Now returns monotonic nanoseconds.
func Now() int64 {
	if s := scale.Load(); s != nil {
		count, _ := readRegisters()
		return s.at(count)
	}
	return int64(time.Since(origin))
}

// WallTime converts a reading of Now to Unix nanoseconds, while the clock is started.
func WallTime(now int64) int64 { return now + wallOffset.Load() }

// UnixNanos is WallTime at any time.
func UnixNanos(reading int64) int64 {
	if started.Load() {
		return WallTime(reading)
	}
	now := time.Now()
	return reading + now.UnixNano() - int64(now.Sub(origin))
}

// UnixNow returns the time in Unix nanoseconds.
func UnixNow() int64 {
	if started.Load() {
		return WallTime(Now())
	}
	return time.Now().UnixNano()
}

// A reading is the counter and the system's clocks at one moment.
type reading struct {
	count           uint64
	monotonic, wall int64
}

// readClocks takes the tightest of a few tries, since any may be interrupted.
func readClocks() reading {
	var best reading
	for narrowest, try := int64(1<<62), 0; try < 4; try++ {
		before := time.Now()
		count, _ := readRegisters()
		after := time.Now()
		if gap := int64(after.Sub(before)); gap < narrowest {
			narrowest = gap
			best = reading{count, int64(before.Sub(origin)) + gap/2, before.UnixNano() + gap/2}
		}
	}
	return best
}

// A tuner steers the scale towards the system's monotonic clock.
type tuner struct {
	last reading
	rate float64 // nanoseconds per count; 0 until measured
}

// next returns the line that continues old, which may be nil, from the reading.
func (t *tuner) next(old *Line, now reading) *Line {
	const (
		maxRateChange = 0.01
		maxSlew       = 0.001
		maxError      = 10 * time.Millisecond
	)
	// Across a suspend the two clocks part, and their ratio means nothing.
	rate := float64(now.monotonic-t.last.monotonic) / float64(now.count-t.last.count)
	if t.rate == 0 || rate > t.rate*(1-maxRateChange) && rate < t.rate*(1+maxRateChange) {
		t.rate = rate
	}
	t.last = now

	nanos := now.monotonic
	if old != nil && time.Duration(old.at(now.count)-nanos).Abs() < maxError {
		nanos = old.at(now.count)
	}
	slew := min(max(float64(now.monotonic-nanos)/float64(tuneInterval), -maxSlew), maxSlew)
	return &Line{now.count, nanos, uint64(t.rate * (1 + slew) * (1 << slopeBits))}
}

var clock struct {
	sync.Mutex
	users      int
	useCounter bool
	// timer calls retune. It is nil unless a user has started the clock in real time.
	timer *time.Timer
	tuner
}

// StartClock makes Now quick and WallTime right until StopClock. The first call takes a millisecond.
func StartClock() {
	Check()
	clock.Lock()
	defer clock.Unlock()
	clock.users++
	if clock.timer == nil && !TimeIsFake() {
		clock.timer = time.AfterFunc(tuneInterval, retune)
	}
	if clock.users > 1 {
		return
	}
	clock.useCounter = !TimeIsFake() && counterIsSteady
	if clock.useCounter && clock.rate == 0 {
		clock.last = readClocks()
		time.Sleep(time.Millisecond)
	}
	tune()
	started.Store(true)
}

// TimeIsFake reports whether the caller is in a testing/synctest bubble, whose time
// has no monotonic reading.
func TimeIsFake() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would ignore the reading
}

func retune() {
	clock.Lock()
	defer clock.Unlock()
	if clock.timer != nil {
		clock.timer.Reset(tuneInterval)
		tune()
	}
}

// tune corrects the clock's rate, and follows a step of the wall clock.
func tune() {
	const wallTolerance = 100 * time.Microsecond
	now := readClocks()
	nanos := now.monotonic
	if clock.useCounter {
		s := clock.next(scale.Load(), now)
		scale.Store(s)
		nanos = s.nanos
	}
	if offset := now.wall - nanos; time.Duration(offset-wallOffset.Load()).Abs() > wallTolerance {
		wallOffset.Store(offset)
	}
}

// StopClock ends one use of the clock.
func StopClock() {
	clock.Lock()
	defer clock.Unlock()
	clock.users--
	if clock.users == 0 {
		started.Store(false)
		scale.Store(nil)
		if clock.timer != nil {
			clock.timer.Stop()
		}
		clock.timer = nil
	}
}

// A Moment is a reading of the counter, along with the goroutine that took it. It lets a
// commit get both for one call, in steps that are each small enough to be inlined.
type Moment struct {
	count uint64
	g     unsafe.Pointer
}

// Read returns the present moment.
func Read() (m Moment) {
	m.count, m.g = readRegisters()
	return m
}

// ReadTimeless returns a moment that has only the goroutine, which is quicker.
func ReadTimeless() (m Moment) {
	_, m.g = readFrame()
	return m
}

// CounterLine returns nil unless the counter serves as the clock.
func CounterLine() *Line { return scale.Load() }

// At is Now for a moment.
func (s *Line) At(m Moment) int64 { return s.at(m.count) }

// Goroutine returns the goroutine's id, provided that [HasQuickIDs].
func (m Moment) Goroutine() uint64 { return idIn(m.g) }

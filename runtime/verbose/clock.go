package verbose

import (
	"time"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// runClock gives events the quick clock, as a recording does, until stop is called.
// The system's takes a quarter of the time of a line.
func runClock() (stop func()) {
	if sys.TimeIsFake() {
		return func() {}
	}
	sys.StartClock()
	quit := make(chan struct{})
	go func() {
		for ticks := time.Tick(sys.ClockInterval); ; {
			select {
			case <-ticks:
				sys.SyncClock()
			case <-quit:
				return
			}
		}
	}()
	return func() {
		quit <- struct{}{}
		sys.StopClock()
	}
}

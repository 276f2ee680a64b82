package verbose

import (
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
)

// runClock gives events the quick clock, as a recording does, until stop is called.
// The system's takes a quarter of the time of a line.
func runClock() (stop func()) {
	if buffer.TimeIsFake() {
		return func() {}
	}
	buffer.StartClock()
	quit := make(chan struct{})
	go func() {
		for ticks := time.Tick(buffer.ClockInterval); ; {
			select {
			case <-ticks:
				buffer.SyncClock()
			case <-quit:
				return
			}
		}
	}()
	return func() {
		quit <- struct{}{}
		buffer.StopClock()
	}
}

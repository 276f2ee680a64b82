package registry

import (
	"testing"
	"time"
)

func TestAThrottleLetsInNothingThatWasFiredForAnotherRecording(t *testing.T) {
	e := &Event{Schema: Schema{Periodic: true}, gate: recorded}
	e.route.Store(newRoute(e, []Sink{{Recording: 1, Throttle: NewThrottle(1000, time.Second, NewRefusals(nil))}}))
	var accepted bool
	defer e.RegisterPeriodic(func() { accepted = e.Decide(new(State)) })()
	for _, recording := range []uint64{1, 2} {
		if err := e.Callbacks()[0].For(recording)(time.Minute); err != nil || accepted != (recording == 1) {
			t.Errorf("fired for recording %d, the verdict of recording 1 is %v; the error is %v", recording, accepted, err)
		}
	}
}

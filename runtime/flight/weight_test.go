package flight_test

import (
	"sync"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

// weights returns the sum of the weights of the calls, and of the refusals that none carries.
func weights(t *testing.T, data []byte) (sum uint64) {
	for _, e := range untyped(t, data, "test.Call") {
		weight, _ := e.Weight()
		sum += weight
	}
	notes := untyped(t, data, "eventgen.EventsThrottled")
	return sum + notes[len(notes)-1].Field("pending").Uint()
}

func TestAWeightIsOnePlusTheRefusalsSinceTheLastAdmission(t *testing.T) {
	path := tempPath(t)
	rec := start(t, flight.Options{Path: path}, "Call#throttle=1000/s")
	const n = 20_000
	for serial := range int64(n) {
		var e events.EventCall
		e.SetSerial(serial)
		e.Commit()
		if serial%1000 == 0 {
			time.Sleep(3 * time.Millisecond)
		}
	}
	tt.Check(t, rec.Stop())
	data := dump(t, rec)
	bySerial := map[int64]uint64{}
	for _, e := range untyped(t, data, "test.Call") {
		bySerial[e.Field("serial").Int()], _ = e.Weight()
	}
	last := int64(-1)
	for serial := range int64(n) {
		if weight, ok := bySerial[serial]; ok {
			tt.Equal(t, "weight", weight, uint64(serial-last))
			last = serial
		}
	}
	tt.Equal(t, "events", weights(t, data), n)
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) { jdk.Agrees(t, path) })
}

func TestEachEventWeighsOnceHoweverItIsDecided(t *testing.T) {
	ways := map[string]func(*events.EventCall){
		"kept after a no":  func(e *events.EventCall) { e.ShouldCommit(); e.Keep(); e.Commit() },
		"kept at once":     func(e *events.EventCall) { e.Keep(); e.Commit() },
		"committed anyway": func(e *events.EventCall) { e.Begin(); e.ShouldCommit(); e.Commit() },
		"asked twice":      func(e *events.EventCall) { e.Begin(); e.ShouldCommit(); e.ShouldCommit(); e.Commit() },
		"with given times": func(e *events.EventCall) {
			e.SetStartTime(time.Now())
			e.ShouldCommit()
			e.SetEndTime(time.Now())
			e.ShouldCommit()
			e.ShouldCommit()
			e.Commit()
		},
		"passed by a trigger": func(e *events.EventCall) {
			e.SetStartTime(time.Now().Add(-2 * time.Hour))
			e.Commit()
		},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			strict, loose := start(t, flight.Options{}, "Call#throttle=10/s"), start(t, flight.Options{}, "Call#throttle=1000/s")
			tt.Must(strict.AddTrigger(flight.Trigger{Event: "Call", Over: time.Hour, Dir: t.TempDir()}))
			var wg sync.WaitGroup
			for range 4 {
				wg.Go(func() {
					var reused events.EventCall
					for range 500 {
						if reused.ShouldCommit() {
							reused.Commit()
						}
						way(new(events.EventCall))
					}
					for range 5 { // these make up for refusals that were carried, and then taken back
						new(events.EventCall).Commit()
					}
				})
			}
			wg.Wait()
			for _, rec := range []*flight.Recording{strict, loose} {
				tt.Check(t, rec.Stop())
				tt.Equal(t, "events", weights(t, dump(t, rec)), 4020)
			}
		})
	}
}

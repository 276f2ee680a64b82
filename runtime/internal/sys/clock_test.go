package sys

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestTheClockFollowsTheSystems(t *testing.T) {
	check := func() {
		t.Helper()
		before := time.Now()
		stamps := []int64{UnixNow(), UnixNanos(Now())}
		for _, stamp := range stamps {
			if at := time.Unix(0, stamp); at.Before(before.Add(-time.Millisecond)) || at.After(time.Now().Add(time.Millisecond)) {
				t.Errorf("the clock is off by %v", at.Sub(before))
			}
		}
	}
	check()
	StartClock()
	time.Sleep(20 * time.Millisecond)
	check()
	StopClock()
	check()
}

func TestTheTunerConvergesWithoutAStep(t *testing.T) {
	const rate = 0.385 // nanoseconds per count
	r := rand.New(rand.NewPCG(1, 1))
	at := func(nanos int64) reading {
		return reading{count: uint64(float64(nanos) / rate), monotonic: nanos + r.Int64N(100)}
	}
	tuner := tuner{last: at(0)}
	line := tuner.next(nil, at(1e6))
	for nanos := int64(tuneInterval); nanos < int64(time.Hour); nanos += int64(tuneInterval) {
		now := at(nanos)
		next := tuner.next(line, now)
		if step, off := next.at(now.count)-line.at(now.count), time.Duration(next.at(now.count)-nanos).Abs(); step != 0 || off > 200*time.Microsecond {
			t.Fatalf("after %v the clock steps by %d ns and is off by %v", time.Duration(nanos), step, off)
		}
		line = next
	}
	if line.at(line.count-1000) != line.nanos {
		t.Error("a counter that is behind makes time run backwards")
	}
}

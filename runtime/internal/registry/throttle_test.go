package registry

import (
	"testing"
	"time"
)

func TestAThrottleSpreadsItsQuotaOverTheWindow(t *testing.T) {
	const seconds, perSecond, quota = 50, 10_000, 100
	var refused Refusals
	throttle := NewThrottle(quota, time.Second, &refused)
	var bySecond [seconds]int
	var byTenth [10]int
	total := 0
	for i := range seconds * perSecond {
		if throttle.Admit(1 + int64(i)*int64(time.Second)/perSecond) {
			bySecond[i/perSecond]++
			byTenth[i%perSecond*10/perSecond]++
			total++
		}
	}
	for second, n := range bySecond {
		if n > quota || n < quota*3/4 {
			t.Errorf("second %d has %d events; the quota is %d", second, n, quota)
		}
	}
	for tenth, n := range byTenth {
		if even := total / 10; n < even*6/10 || n > even*14/10 {
			t.Errorf("tenth %d of the window has %d events; an even share is %d", tenth, n, even)
		}
	}
	if int(refused.Count())+total != seconds*perSecond {
		t.Errorf("%d were admitted and %d refused, of %d", total, refused.Count(), seconds*perSecond)
	}
}

func TestAFloodGetsItsQuotaAndEnds(t *testing.T) {
	const quota = 1000
	var refused Refusals
	throttle, offered, admitted := NewThrottle(quota, time.Second, &refused), 0, 0
	for start := time.Now(); time.Since(start) < 2*time.Second; {
		for range 100 {
			offered++
			if throttle.Admit(0) {
				admitted++
			}
		}
	}
	if admitted < quota || admitted > 5*quota/2 || int(refused.Count()) != offered-admitted {
		t.Errorf("in two seconds, %d of %d were admitted and %d refused", admitted, offered, refused.Count())
	}
	time.Sleep(2100 * time.Millisecond)
	if !throttle.Admit(0) {
		t.Error("an event long after the flood was refused")
	}
}

func TestAThrottleAdmitsAllOfASlowStream(t *testing.T) {
	throttle := NewThrottle(100, time.Second, new(Refusals))
	for i := range 1000 {
		if !throttle.Admit(1 + int64(i)*int64(20*time.Millisecond)) {
			t.Fatalf("event %d was refused at half the rate", i)
		}
	}
}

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

func TestAThrottleAdmitsAllOfASlowStream(t *testing.T) {
	throttle := NewThrottle(100, time.Second, new(Refusals))
	for i := range 1000 {
		if !throttle.Admit(1 + int64(i)*int64(20*time.Millisecond)) {
			t.Fatalf("event %d was refused at half the rate", i)
		}
	}
}

package registry

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestAThrottleSpreadsItsQuotaOverTheWindow(t *testing.T) {
	const seconds, perSecond, quota = 50, 10_000, 100
	refused := NewRefusals(nil)
	throttle := NewThrottle(quota, time.Second, refused)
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
		if most := quota + quota/10*max(0, 1-second); n > most || n < quota*3/4 { // the first borrows from the second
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
	refused := NewRefusals(nil)
	throttle, offered, admitted := NewThrottle(quota, time.Second, refused), 0, 0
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
	throttle := NewThrottle(100, time.Second, NewRefusals(nil))
	for i := range 1000 {
		if !throttle.Admit(1 + int64(i)*int64(20*time.Millisecond)) {
			t.Fatalf("event %d was refused at half the rate", i)
		}
	}
}

// burst offers events within a millisecond, and returns how many were admitted.
func burst(throttle *Throttle, at time.Duration, size int) (admitted int) {
	for i := range size {
		if throttle.Admit(int64(time.Hour+at) + int64(i)*int64(time.Millisecond)/int64(size)) {
			admitted++
		}
	}
	return admitted
}

func TestBurstsWithinTheQuotaPassWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 60, 100} {
		throttle := NewThrottle(100, time.Second, NewRefusals(nil))
		burst(throttle, 0, 10_000)
		for second := range 200 {
			jitter := time.Duration(random.Int64N(int64(40 * time.Millisecond)))
			if got := burst(throttle, time.Duration(second)*time.Second+1100*time.Millisecond+jitter, size); got != size {
				t.Fatalf("of burst %d, %d of %d were admitted", second, got, size)
			}
		}
	}
}

func TestBurstsOverTheQuotaGetNoMoreAndNotMuchLess(t *testing.T) {
	const seconds = 100
	for _, gap := range []time.Duration{910 * time.Millisecond, time.Second} {
		for _, size := range []int{100, 120, 200} {
			throttle, total := NewThrottle(100, time.Second, NewRefusals(nil)), 0
			for at := time.Duration(0); at < seconds*time.Second; at += gap {
				total += burst(throttle, at, size)
			}
			if total > 100*(seconds+1) || total < 40*seconds {
				t.Errorf("of %d every %v, %d were admitted in %d seconds", size, gap, total, seconds)
			}
		}
	}
}

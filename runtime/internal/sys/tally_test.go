package sys

import (
	"runtime"
	"sync"
	"testing"
)

func TestATallyMissesNothing(t *testing.T) {
	const goroutines, each = 200, 5000
	var tally Tally
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2 * len(tally.own)))
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range each {
				slot := Pin()
				tally.Add(slot, 1)
				Unpin(slot)
			}
			if n := tally.Count(); n < each {
				t.Errorf("the count is %d after %d of this goroutine's own", n, each)
			}
		})
	}
	if wg.Wait(); tally.Count() != goroutines*each {
		t.Errorf("the count is %d; want %d", tally.Count(), goroutines*each)
	}
}

package sys

import (
	"runtime"
	"slices"
	"testing"
)

func TestTheQuickWaysPassTheirChecks(t *testing.T) {
	if !hasRegisters {
		t.Skip("this build has no quick ways")
	}
	if jobs := slices.DeleteFunc(Portable(), func(job string) bool { return job == "clock" }); len(jobs) > 0 { // which depends on the machine
		t.Errorf("%s takes the portable way for %q", runtime.Version(), jobs)
	}
}

func TestGoroutineIsTheRuntimesOwn(t *testing.T) {
	ids := make(chan [2]uint64)
	for range 10 {
		go func() {
			runtime.Gosched()
			ids <- [2]uint64{Goroutine(), parseGoroutine()}
		}()
		if pair := <-ids; pair[0] != pair[1] || pair[0] == 0 {
			t.Fatalf("got goroutine %d; its traceback says %d", pair[0], pair[1])
		}
	}
}

package counter_test

import (
	"sync"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/counter"
)

func TestCountersKeepTheirVariability(t *testing.T) {
	var monotonic counter.Monotonic[int64]
	var variable counter.Variable[int64]
	var constant counter.Constant[int64]
	constant.Set(5)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 1000 {
				monotonic.Add(2)
				monotonic.Add(-1)
				variable.Add(-1)
				constant.Set(6)
			}
		})
	}
	wg.Wait()
	tt.Equal(t, "values", []int64{monotonic.Load(), variable.Load(), constant.Load()}, []int64{8000, -4000, 5})
}

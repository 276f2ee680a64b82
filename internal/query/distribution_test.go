package query

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestPercentilesAreExactOrNear(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for n, tolerance := range map[int]float64{100: 0, 4000: 0, 100_000: 0.004} {
		var halves [2]Distribution
		var all []time.Duration
		for i := range n {
			duration, weight := time.Duration(r.ExpFloat64()*1e6), 1+r.IntN(5)
			halves[i%2].add(duration, uint64(weight))
			all = append(all, slices.Repeat([]time.Duration{duration}, weight)...)
		}
		halves[0].merge(&halves[1])
		slices.Sort(all)
		for _, percent := range []int{50, 99} {
			if got, want := halves[0].percentile(percent), all[(len(all)*percent+99)/100-1]; float64((got - want).Abs()) > tolerance*float64(want) {
				t.Errorf("p%d of %d is %v; want %v", percent, n, got, want)
			}
		}
	}
}

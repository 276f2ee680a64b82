package radix

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortingIsStable(t *testing.T) {
	type event struct{ start, serial int64 }
	r := rand.New(rand.NewPCG(1, 1))
	var s Sorter[event]
	for range 300 {
		got, shift := make([]event, r.IntN(300)), r.IntN(64)
		for i := range got {
			got[i] = event{int64(r.Uint64()) >> shift, int64(i)}
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b event) int { return cmp.Compare(a.start, b.start) })
		if s.Sort(got, func(e *event) int64 { return e.start }); !slices.Equal(got, want) {
			t.Fatalf("got %v; want %v", got, want)
		}
	}
}

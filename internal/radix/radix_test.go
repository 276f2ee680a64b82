package radix

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortingIsStable(t *testing.T) {
	type event = Entry[int64]
	r := rand.New(rand.NewPCG(1, 1))
	var s Sorter[int64]
	for range 300 {
		got, shift := make([]event, r.IntN(300)), r.IntN(64)
		for i := range got {
			got[i] = event{int64(r.Uint64()) >> shift, int64(i)}
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b event) int { return cmp.Compare(a.Key, b.Key) })
		if got = s.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("got %v; want %v", got, want)
		}
	}
}

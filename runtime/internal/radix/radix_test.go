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
		// Keys of many sizes crowd the bucket around 0, again and again.
		got, shift, skew := make([]event, r.IntN(3000)>>r.IntN(8)), r.IntN(64), 1+r.IntN(64)
		for i := range got {
			got[i] = event{int64(r.Uint64()) >> shift >> r.IntN(skew), int64(i)}
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b event) int { return cmp.Compare(a.Key, b.Key) })
		if got = s.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("got %v; want %v", got, want)
		}
	}
}

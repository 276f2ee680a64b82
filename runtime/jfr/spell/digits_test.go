package spell

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func TestNumbersAndTimesAreSpeltAsTheStandardLibraryDoes(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for n := range int64(20_000) {
		numbers = append(numbers, n, -n, n*10_000+9999, n*10_000, n*1e9, -n*1e9)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		numbers = append(numbers, int64(random.Uint64())>>random.IntN(64))
	}
	var clock Clock
	for _, n := range numbers {
		if got, want := string(AppendInt([]byte("x"), n)), "x"+strconv.FormatInt(n, 10); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		if got, want := string(clock.Append(nil, n)), time.Unix(0, n).UTC().Format(timeLayout); got != want {
			t.Fatalf("%d: got %s, want %s", n, got, want)
		}
	}
}

package export

import (
	"math/rand/v2"
	"testing"
)

func TestSpansOnOneLaneNestOrLieApart(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	track, spans := track{nests: true}, map[*lane][][2]int64{}
	for start := int64(0); start < 5000; start += r.Int64N(5) {
		end := start + 1 + r.Int64N(300)
		lane, _ := track.place(start, end)
		for _, earlier := range spans[lane] {
			if start < earlier[1] && end > earlier[1] {
				t.Fatalf("%d to %d overlaps %v", start, end, earlier)
			}
		}
		spans[lane] = append(spans[lane], [2]int64{start, end})
	}
}

package tracing

import (
	"math/rand/v2"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func TestTheSlowestStayLongestAndTheNewestHaveAShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		const size = 1000
		at := func(d time.Duration) int64 { return 1.8e18 + int64(d) }
		incident := Claim{Start: at(0), Size: 1 + random.Int64N(size/2), Brief: 900 * time.Millisecond}
		kept := []Claim{{Start: at(-48 * time.Hour), Size: size, Long: time.Minute}, incident}
		for age := time.Minute; age <= time.Hour; age += time.Minute {
			newest := Claim{Start: at(age), Size: 1 + random.Int64N(size/4), Brief: time.Duration(random.Int64N(7)) * 100 * time.Millisecond}
			offered, total := append(kept, newest), int64(0)
			kept = nil
			for i, stays := range Choose(offered, size) {
				if stays {
					kept, total = append(kept, offered[i]), total+offered[i].Size
				}
			}
			tt.Equal(t, "the oldest and the newest", []Claim{kept[0], kept[len(kept)-1]}, []Claim{incident, newest})
			tt.Equal(t, "within the size", total <= size, true)
		}
	}
}

func TestStreamsLeaveRoomForIncidentsAndKeepTheirEnds(t *testing.T) {
	slow := []Event{{Start: 0, End: 49.5e9}, {Start: 50e9, End: 100e9}, {Start: 50e9, End: 54e9, IsInFlight: true}, {Start: 75.1e9, End: 75.9e9}}
	var claims []Claim
	for second := range int64(100) {
		claims = append(claims, Claim{Start: second * 1e9, Size: 10, Slowest: Slowest{}.With(slow, second*1e9, second*1e9+9e8)})
	}
	stays := Choose(append(claims, Claim{Start: 300e9, Size: 100}), 400)
	tt.Equal(t, "the ends and the middle of a stream, an incident in it and the newest", []bool{stays[50], stays[99], stays[74], stays[75], stays[100]}, []bool{true, true, false, true, true})
}

func FuzzSplitter(f *testing.F) {
	f.Add([]byte{eventBatch, 7, 0, 0, 9, syncSection, frequency, 1, clockSnapshot, 0, 0, 5, 6})
	f.Fuzz(func(t *testing.T, batch []byte) {
		s := splitter{wanted: func(jfr.TraceItem) bool { return true }}
		for _, piece := range [][]byte{[]byte("header"), batch, {endOfGeneration}} {
			_, _ = s.Write(piece) // most have no clock
		}
		for s.finish(0); len(s.generations) > 0; s.generations = s.generations[1:] {
			tt.Equal(t, "data", string(s.generations[0].Data), "header"+string(batch)+"\x34")
		}
	})
}

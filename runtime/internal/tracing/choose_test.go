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
		incident := Claim{Start: at(0), Size: 1 + random.Int64N(size/2), Slowest: 900 * time.Millisecond}
		kept := []Claim{{Start: at(-48 * time.Hour), Size: size, Slowest: time.Minute}, incident}
		for age := time.Minute; age <= time.Hour; age += time.Minute {
			newest := Claim{Start: at(age), Size: 1 + random.Int64N(size/4), Slowest: time.Duration(random.Int64N(7)) * 100 * time.Millisecond}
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
	var claims []Claim
	for second := range int64(100) {
		claims = append(claims, Claim{Start: second * 1e9, Size: 10, Slowest: time.Minute + time.Duration(second/50)})
	}
	claims = append(claims, Claim{Start: 200e9, Size: 100, Slowest: time.Second}, Claim{Start: 300e9, Size: 100})
	stays := Choose(claims, 400)
	tt.Equal(t, "the ends and the middle of a stream, an incident and the newest", []bool{stays[50], stays[99], stays[70], stays[100], stays[101]}, []bool{true, true, false, true, true})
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

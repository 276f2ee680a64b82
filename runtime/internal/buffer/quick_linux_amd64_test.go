//go:build gc && !purego && !go1.28 && !race

package buffer

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func TestTheRuntimeHasTheLayoutThatTheAssemblyReads(t *testing.T) {
	var wg sync.WaitGroup
	for range 1000 {
		wg.Go(func() {
			if !layoutHolds() {
				t.Error("it does not")
			}
		})
	}
	wg.Wait()
}

// holding returns a buffer that has this block on every P, and gets no other.
func holding(only *block) *Buffer {
	b := New(Config{})
	for i := range b.slots {
		b.slots[i] = only
	}
	b.Close()
	return b
}

func TestAssemblyWritesWhatGoDoes(t *testing.T) {
	if !hasQuickPath {
		t.Skip("this processor has no assembly path")
	}
	r, constants := rand.New(rand.NewPCG(2, 2)), someConstants()
	taken := 0
	for range 300 {
		room := 1 + r.IntN(40)
		quick, plain := newBlock(nil, 8<<10, room, 512), newBlock(nil, 8<<10, room, 512)
		b, fits := holding(quick), true
		for fits {
			var one sync.WaitGroup
			one.Go(func() {
				for n := r.IntN(20); n > 0 && fits; n-- {
					prefix := NewPrefix(r.Uint64N(1<<27)>>r.IntN(27), r.IntN(2) == 0, r.IntN(2) == 0, r.IntN(2) == 0)
					h := Header{Type: &prefix, Start: r.Int64(), Duration: r.Int64() >> r.IntN(63), Stack: Ref(constants[0])}
					fields, _ := randomFields(r, constants)
					// Only the Go code notes the goroutine in the header.
					if b.Write(&h, fields); prefix.HasThread && h.goroutine == 0 {
						taken++
					}
					h.goroutine = parseGoroutine()
					fits = plain.append(&h, fields)
				}
			})
			if one.Wait(); quick.published != plain.published {
				t.Fatalf("the two disagree on the room: %x and %x", quick.published, plain.published)
			}
		}
		if used := uint32(plain.published); !bytes.Equal(quick.data[:used], plain.data[:used]) {
			t.Fatalf("assembly wrote\n%x\nand Go\n%x", quick.data[:used], plain.data[:used])
		}
		if got, want := quick.goroutines[:quick.goroutineCount], plain.goroutines[:plain.goroutineCount]; !slices.Equal(got, want) {
			t.Fatalf("assembly listed the goroutines %v, and Go %v", got, want)
		}
	}
	if taken < 3000 {
		t.Errorf("the assembly took only %d events with a goroutine", taken)
	}
}

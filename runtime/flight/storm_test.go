package flight_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

// A storm takes one recording after another through faults. The seed chooses those, and the
// scheduler where they strike.
type storm struct {
	*testing.T
	random  *rand.Rand
	options flight.Options
	system  fakeSystem
	// One in odds of the disk's calls fails, if that is not 0. The next stalls, if that is set.
	odds, calls atomic.Int64
	stalls      atomic.Bool

	rec         *flight.Recording
	first, next int // numbers
	moves       int
	// retains says that the events go in turn to the ordinary files, and to a series of their own.
	retains bool
}

func (s *storm) ask(int) error {
	if s.stalls.Swap(false) {
		time.Sleep(130 * time.Millisecond)
	}
	if odds := s.odds.Load(); odds > 0 && rand.New(rand.NewPCG(uint64(s.calls.Add(1)), 1)).Int64N(odds) == 0 {
		return syscall.EIO
	}
	return nil
}

func (s *storm) commit(count int) {
	commitNumbers(s.next, s.next+count)
	s.next += count
}

// live returns the file that is being written, if there is one.
func (s *storm) live() string {
	return cmp.Or(append(glob(cmp.Or(s.options.Dir, "none"), "*"+s.rec.ID()+"*.part"), s.options.Path)...)
}

func (s *storm) calm() {
	s.odds.Store(0)
	s.stalls.Store(false)
	s.system.resize(0)
}

// strike makes one fault. Those of other programs may find their file gone.
func (s *storm) strike() {
	switch s.random.IntN(12) {
	case 0, 1:
		s.odds.Store(1 + s.random.Int64N(12))
	case 2:
		s.stalls.Store(s.random.IntN(3) == 0)
	case 3:
		s.system.change(func() { s.system.capacity = s.system.used() + 1 + s.random.Int64N(100<<10) })
	case 4:
		_ = os.Truncate(cmp.Or(s.options.Path, "none"), 0)
	case 5:
		s.moves++
		_ = os.Rename(s.live(), filepath.Join(filepath.Dir(s.options.Path+s.options.Dir), fmt.Sprint("moved.jfr.", s.moves)))
	case 6:
		_ = s.rec.Dump(io.Discard)
	case 7:
		_ = s.rec.Flush()
	default:
		s.calm()
	}
}

func (s *storm) run(t *testing.T) {
	s.T = t
	for range 3 {
		s.rec, s.first = start(t, flight.WithSystem(s.options, &s.system)), s.next
		for round := range 25 {
			if s.retains {
				tt.Check(t, s.rec.Configure(flight.Settings{{Event: "Numbered", Name: "retain", Value: strconv.FormatBool(round%4 < 2)}}))
			}
			var wg sync.WaitGroup
			count := s.random.IntN(4000)
			wg.Go(func() { s.commit(count) })
			s.strike()
			wg.Wait()
		}
		s.finish(s.random.IntN(3) > 0)
	}
}

// finish stops the recording, and checks what it has left.
func (s *storm) finish(isCalm bool) {
	if isCalm {
		s.calm()
		_ = s.rec.Flush() // Stop reports it again
		s.commit(10)
	}
	err := s.rec.Stop()
	s.calm()
	var got []int
	for _, path := range s.files() {
		got = append(got, numbersAt(s.T, path)...)
	}
	got = slices.DeleteFunc(got, func(n int) bool { return n < s.first })
	slices.Sort(got)
	stats := s.rec.Stats()
	if recorded := uint64(len(got)); len(slices.Compact(got)) != len(got) || recorded+stats.Overwritten+stats.Lost != uint64(s.next-s.first) || stats.Lost > 0 && err == nil {
		s.Fatalf("%d were committed and %d are recorded; Stats has %+v", s.next-s.first, recorded, stats)
	}
	if isCalm {
		tt.Equal(s, "the newest", got[max(0, len(got)-10):], span(s.next-10, s.next))
	}
}

func (s *storm) files() []string {
	root := filepath.Dir(s.options.Path + s.options.Dir)
	return slices.DeleteFunc(slices.Concat(glob(root, "*.jfr*"), glob(root, "*/*.jfr*")), func(path string) bool { return tt.Must(os.Stat(path)).Size() == 0 })
}

var stormSeeds = flag.Int("storms", 8, "the number of seeds for the test of faults")

func TestEveryEventIsAccountedForInAStorm(t *testing.T) {
	root := t.TempDir()
	var files []string
	for seed := range uint64(tt.Scale(*stormSeeds, 2)) {
		dir := filepath.Join(root, fmt.Sprint(seed))
		s := &storm{random: rand.New(rand.NewPCG(seed, 2)), options: flight.Options{Path: filepath.Join(dir, "test.jfr")}}
		if seed%2 == 1 {
			s.options = flight.Options{Dir: filepath.Join(dir, "folder"), MaxSize: 1 << 20}
			s.retains = seed%4 == 3
		}
		s.options.ChunkSize, s.options.BufferSize, s.system.ask = 64<<10, 64<<10, s.ask
		t.Run(fmt.Sprint("seed ", seed), s.run)
		files = append(files, s.files()...)
	}
	if tt.IsPlain() {
		tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
			tt.Equal(t, "files that the JDK refuses", refusedBy(t, jdk, files), []string{})
		})
	}
}

package flight_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/internal/disk"
)

func TestAKillBeforeAnyWriteLosesAndDoublesNothing(t *testing.T) {
	tt.PlainOnly(t)
	eachOnDisk(t, func(t *testing.T, options flight.Options) {
		type kill struct {
			*scene.Remains
			committed, offered int
		}
		var kills []kill
		var watched atomic.Pointer[flight.Recording]
		committed, offered := 0, 0
		options.BufferDir, options.BufferSize, options.FlushInterval = tt.SharedMemory(t), 64<<10, time.Hour
		rec := start(t, flight.WithSystem(options, &fakeSystem{ask: func(int) error {
			if rec := watched.Load(); rec != nil {
				kills = append(kills, kill{scene.Observe(rec), committed, offered})
			}
			return nil
		}}), "Job#enabled=false,Batch#enabled=false,Sampled#throttle=1/h")
		for round := range 5 {
			if round != 2 { // whose flush has only refusals to tell
				commitNumbers(committed, committed+20)
				committed += 20
			}
			for range 10 {
				new(events.EventSampled).Commit()
				offered++
			}
			if watched.Store(rec); round%2 == 0 {
				tt.Check(t, rec.Flush())
			} else {
				dump(t, rec) // which ends a chunk
			}
			watched.Store(nil)
		}
		tt.Check(t, rec.Stop())
		place := options.Path + options.Dir
		for i, k := range kills {
			// In a folder, a neighbour that cannot see the buffer may come first.
			for _, hasNeighbour := range []bool{false, true}[:1+min(1, len(options.Dir))] {
				if k.Restore(t); hasNeighbour {
					tt.Check(t, os.Rename(k.Buffer, k.Buffer+".hidden"))
					tt.Check(t, start(t, flight.Options{Dir: options.Dir, BufferDir: "off"}).Stop())
					tt.Check(t, os.Rename(k.Buffer+".hidden", k.Buffer))
				}
				t.Setenv("EVENTGEN_BUFFER_DIR", options.BufferDir)
				tt.Must(flight.Recover(place))
				for _, young := range tt.Must(filepath.Glob(filepath.Join(place, "*.tmp"))) {
					t.Errorf("kill %d leaves %s", i, young)
				}
				tt.Equal(t, "numbers", numbers(t, onDisk(options)), span(0, k.committed))
				facts := ask.Open(t, ask.Only(), place).Summarize("").Facts
				tt.Equal(t, "refusals", facts.Limits["test.Sampled"].Refused, uint64(k.offered-1))
				tt.Equal(t, "crashes, unknown losses and gaps", []int{len(facts.Crashes), len(facts.Unknown), len(facts.Gaps)}, []int{1, 0, 0})
			}
		}
		if len(kills) < 25 {
			t.Errorf("there were only %d writes", len(kills))
		}
	})
}

func TestWhatAHungDiskCostIsCountedAfterACrash(t *testing.T) {
	var hangs atomic.Bool
	released := make(chan struct{})
	options := flight.Options{Path: tempPath(t), BufferDir: tt.SharedMemory(t), BufferSize: 64 << 10, FlushInterval: time.Hour}
	rec := start(t, flight.WithSystem(options, &fakeSystem{ask: func(int) error {
		if hangs.Load() {
			<-released
		}
		return nil
	}}))
	hangs.Store(true)
	commitNumbers(0, 10_000)
	left, lost := scene.Freeze(t, rec), rec.Stats().Lost
	close(released)
	tt.Fails(t, rec.Stop(), "writer stalled")
	left.Restore(t)
	tt.Must(flight.Recover(options.Path))
	data := tt.Must(os.ReadFile(options.Path))
	tt.Equal(t, "recorded and lost", []uint64{uint64(len(numbers(t, data))), sum(untyped(t, data, "eventgen.EventLoss"), "count")}, []uint64{10_000 - lost, lost})
}

func TestAKillSoonAfterAFailedWriteCountsWhatThatLost(t *testing.T) {
	for failing := range 8 {
		var watched atomic.Pointer[flight.Recording]
		var kills []*scene.Remains
		writes := 0
		options := flight.Options{Path: tempPath(t), BufferDir: tt.SharedMemory(t), BufferSize: 64 << 10, FlushInterval: time.Hour}
		rec := start(t, flight.WithSystem(options, &fakeSystem{ask: func(int) error {
			if rec := watched.Load(); rec != nil {
				if writes++; writes == failing+1 {
					return syscall.EIO
				}
				kills = append(kills, scene.Observe(rec))
			}
			return nil
		}}), "Job#enabled=false,Batch#enabled=false,Sampled#throttle=1/h")
		commitNumbers(0, 20)
		tt.Check(t, rec.Flush())
		commitNumbers(20, 40)
		for range 2 { // the refusal gives the flush a note to write after the events
			new(events.EventSampled).Commit()
		}
		watched.Store(rec)
		_ = rec.Flush() // which fails, if it has so many writes
		watched.Store(nil)
		_ = rec.Stop()
		for _, left := range kills {
			left.Restore(t)
			tt.Must(flight.Recover(options.Path))
			data := tt.Must(os.ReadFile(options.Path))
			tt.Equal(t, "recorded and lost", uint64(len(numbers(t, data))+len(untyped(t, data, "test.Sampled")))+sum(untyped(t, data, "eventgen.EventLoss"), "count"), 41)
		}
	}
}

func TestAKillAsAMovedFileIsSucceededSparesThatFile(t *testing.T) {
	var watched atomic.Pointer[flight.Recording]
	var kills []*scene.Remains
	options := flight.Options{Path: tempPath(t), BufferDir: tt.SharedMemory(t), BufferSize: 64 << 10, FlushInterval: time.Hour}
	rec := start(t, flight.WithSystem(options, &fakeSystem{ask: func(int) error {
		if rec := watched.Load(); rec != nil && tt.Must(os.Stat(options.Path)).Size() == 0 {
			kills = append(kills, scene.Observe(rec))
		}
		return nil
	}}))
	commitNumbers(0, 100)
	tt.Check(t, rec.Flush())
	moved := disk.AsideName(options.Path, time.Now(), 1)
	tt.Check(t, os.Rename(options.Path, moved))
	watched.Store(rec)
	tt.Check(t, rec.Flush())
	watched.Store(nil)
	tt.Check(t, rec.Stop())
	kills[len(kills)-1].Restore(t)
	files := tt.Must(flight.Recover(options.Path))
	tt.Equal(t, "numbers", numbers(t, tt.Concat(t, moved, files[0])), span(0, 100))
}

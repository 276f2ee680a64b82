package blackbox_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/internal/blackbox"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

func TestANeighbourInTheFolderKeepsToTheLimitsOfOneThatHasCrashed(t *testing.T) {
	dir := t.TempDir()
	small := scene.Start(t, flight.Options{Dir: dir, BufferDir: "off", MaxSize: 1 << 20, FlushInterval: time.Hour}, "Numbered#enabled=false")
	large := scene.Start(t, flight.Options{Dir: dir, BufferDir: tt.SharedMemory(t), MaxSize: 256 << 20, ChunkSize: 256 << 10}, "Texts#enabled=false")
	const batches, batch = 30, 10_000
	for i := range batches {
		scene.Numbers(i*batch, (i+1)*batch)
		tt.Check(t, large.Flush())
	}
	scene.Crash(t, large)
	count := func() int { return len(tt.Must(filepath.Glob(filepath.Join(dir, "*"+large.ID()+"*.jfr*")))) }
	before := count()
	for range 6 {
		var e events.EventTexts
		e.SetText(strings.Repeat("x", 60_000))
		e.Commit()
		tt.Check(t, small.Flush())
	}
	tt.Check(t, small.Stop())
	tt.Equal(t, "the files of the crashed one", count(), before)
}

func TestTheTextOfACrashHasRoomAfterAnExtentWasRefused(t *testing.T) {
	dir := tt.Mount(t, "size=8m")
	file := tt.Must(shm.Create(dir, "id", "place"))
	defer file.Remove()
	output := tt.Must(file.Output())
	defer output.Close()
	if _, err := file.Map(shm.Name{Kind: 1}, 4<<20, false); err == nil {
		t.Fatal("half of the memory was granted")
	}
	if os.WriteFile(filepath.Join(dir, "filler"), make([]byte, 9<<20), 0o600) == nil {
		t.Fatal("the memory is not full")
	}
	_, err := output.WriteString("panic: the cause")
	tt.Check(t, err)
}

func TestAThrottleCountsAllWhileItsBufferIsDeleted(t *testing.T) {
	for range 20 {
		o := ring(t)
		o.FlushInterval = time.Millisecond
		rec := scene.Start(t, o, "Numbered#throttle=1/h")
		tt.Check(t, os.Remove(filesIn(o.BufferDir)[0]))
		offered := 0
		for ; !strings.Contains(rec.Stats().Buffers, "deleted"); offered += 20_000 {
			scene.Numbers(0, 20_000)
		}
		if refused := int(rec.Stats().Throttled); refused+2 < offered {
			t.Errorf("of %d events, %d count as refused", offered, refused)
		}
		tt.Check(t, rec.Stop())
	}
}

func TestAThrottlesCountHoldsWhileItsBoxIsRemoved(t *testing.T) {
	dir := tt.SharedMemory(t)
	for range 200 {
		box := tt.Must(blackbox.New(dir, blackbox.Identity{ID: "id", Place: "place"}, nil))
		refusals := registry.NewRefusals(box.MapRefusals(registry.All().Events[0]))
		refusals.Bytes()[0] = 100
		want := refusals.Count()
		var isRemoved atomic.Bool
		var reader sync.WaitGroup
		reader.Go(func() {
			for isLast := false; !isLast; {
				isLast = isRemoved.Load()
				if got := refusals.Count(); got != want {
					t.Errorf("the count went from %d to %d", want, got)
					return
				}
			}
		})
		time.Sleep(100 * time.Microsecond)
		box.Remove()
		isRemoved.Store(true)
		reader.Wait()
	}
}

// unpost removes the position that was posted last, as if a kill had come just before that.
func unpost(t *testing.T, buffer string) {
	const serialAt, dataAt = 32, 56 // in an extent that has a cell
	data := []byte(tt.Read(t, buffer))
	var turns [][]byte
	for page := range slices.Chunk(data, os.Getpagesize()) {
		if bytes.HasPrefix(page, sys.BytesOf(&shm.Name{Kind: blackbox.PositionCell})) {
			turns = append(turns, page)
		}
	}
	tt.Equal(t, "the turns of the cell", len(turns), 2)
	serial := func(turn []byte) uint64 { return binary.NativeEndian.Uint64(turn[serialAt:]) }
	clear(slices.MaxFunc(turns, func(a, b []byte) int { return cmp.Compare(serial(a), serial(b)) })[serialAt:dataAt])
	tt.Check(t, os.WriteFile(buffer, data, 0o600))
}

func TestAKillJustAfterAFlushTellsItsRefusalsOnce(t *testing.T) {
	for _, flushes := range []int{1, 2} { // the second has no events
		o := flight.Options{Path: filepath.Join(t.TempDir(), "app.jfr"), BufferDir: tt.SharedMemory(t), FlushInterval: time.Hour}
		rec := scene.Start(t, o, "*#enabled=false,Numbered#enabled=true,Numbered#throttle=10/h")
		for range flushes {
			scene.Numbers(0, 1000)
			tt.Check(t, rec.Flush())
		}
		unpost(t, scene.Crash(t, rec))
		tt.Must(flight.Recover(o.Path))
		summary := ask.Open(t, ask.Only("Numbered"), o.Path).Summarize("")
		tt.Equal(t, "the refusals", summary.Limits["test.Numbered"].Refused, uint64(1000*flushes)-summary.Total.Count)
	}
}

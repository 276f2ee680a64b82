package buffer

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

func newBuffer(t *testing.T, config Config) *Buffer {
	b, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// write adds an event that refers to a symbol.
func write(b *Buffer, symbol string) {
	shape := Shape{Layout: string(Ref)}
	shape.Measure()
	e := Event{Shape: &shape, Refs: []pool.Ref{pool.Symbol(symbol)}, Fill: func(Record) {}}
	if !b.Write(&e) {
		b.WriteSlowly(e, nil)
	}
}

// symbols returns the values of a segment's events.
func symbols(s Segment) (list []string) {
	for records := s.Records(nil); len(records) > 0; records = records[HeadSize+PlaceSize:] {
		value, _ := s.Values.At(Get[uint32](unsafe.Pointer(&records[HeadSize])))
		list = append(list, string(value.Data))
	}
	return list
}

// leaveIdle hands the blocks of all Ps to Ps that never commit again.
func leaveIdle(b *Buffer) (idle []*Block) {
	for slot, blk := range b.slots {
		if blk != &noBlock {
			idle, b.slots[slot] = append(idle, blk), &noBlock
		}
	}
	return idle
}

func TestIdlePsKeepNoTableAlive(t *testing.T) {
	const size = 1 << 20
	for _, policy := range []Policy{Overwrite, Drop} {
		b := newBuffer(t, Config{Policy: policy, Size: size, Batch: size})
		for i := range 5000 {
			write(b, fmt.Sprintf("%01000d", i))
			if i%1000 == 999 {
				leaveIdle(b)
			}
			if policy == Drop && i%100 == 0 {
				b.Release(b.Drain(false)...)
			}
			if held := b.full.size + b.oldTables + b.table.size; held > size {
				t.Fatalf("under policy %d, the buffer holds %d bytes after %d events", policy, held, i)
			}
		}
		if counts := b.Counts(); counts.Taken != 5000 || b.Lost(Full) > 0 {
			t.Errorf("under policy %d, the buffer has %+v and has lost %d", policy, counts, b.Lost(Full))
		}
	}
}

func TestACommitThatIsOvertakenByANewTableKeepsItsValue(t *testing.T) {
	b := newBuffer(t, Config{Policy: Drop, Size: 256 << 10, Batch: 256 << 10})
	write(b, "the first")
	blk, x, size := leaveIdle(b)[0], b.index.Load(), HeadSize+PlaceSize
	if !blk.claimTable(x, size) {
		t.Fatal("the block has no room")
	}
	// Here the committer's thread is stopped, while others go through many tables.
	for i := range 2000 {
		write(b, fmt.Sprintf("%01000d", i))
		b.Release(b.Drain(true)...)
	}
	if blk.claimTable(x, size) {
		t.Error("a later commit can use the sealed block")
	}
	(&Event{Shape: &Shape{RestAt: HeadSize, DurationAt: HeadSize}, Refs: []pool.Ref{pool.Symbol("the first")}}).put(blk.end(), x)
	blk.Publish(size)
	segments := b.Drain(true)
	if got := symbols(segments[len(segments)-1]); len(got) != 1 || !strings.HasSuffix(got[0], "the first") {
		t.Errorf("the late event has %.40q", got)
	}
}

func TestNoFloodOverwritesAnEventWhileItIsSafe(t *testing.T) {
	b, shape := newBuffer(t, Config{Policy: Overwrite, Size: 64 << 10}), Shape{Layout: string(Ref)}
	shape.Measure()
	write(b, "flood") // so that the flood needs no slow lock
	var kept []string
	b.WriteSlowly(Event{Shape: &shape, Refs: []pool.Ref{pool.Symbol("safe")}, Fill: func(Record) {}, WhileSafe: func() {
		for range 10_000 {
			write(b, "flood")
		}
		for _, s := range b.Snapshot() {
			kept = append(kept, symbols(s)...)
			b.Release(s)
		}
	}}, nil)
	if all := strings.Join(kept, " "); !strings.Contains(all, "safe") || b.Counts().Overwritten < 5000 {
		t.Errorf("the ring has %+v, and keeps %.100s", b.Counts(), all)
	}
}

func TestAValueLargerThanTheRingDoesNotStay(t *testing.T) {
	const size = 256 << 10
	b := newBuffer(t, Config{Size: size})
	write(b, "small")
	write(b, strings.Repeat("x", 8*size))
	for range 4 * size / (HeadSize + PlaceSize) {
		write(b, "small")
	}
	if held := b.oldTables + b.table.size; held > size/4 {
		t.Errorf("the tables still take %d bytes", held)
	}
}

func TestAValueThatStaysInUseLiesInTheTableOnce(t *testing.T) {
	if sys.Race {
		t.Skip("it only takes long")
	}
	b := newBuffer(t, Config{Size: 256 << 10})
	for i := range 100_000 {
		write(b, fmt.Sprint(i%50))
	}
	if b.Counts().Overwritten == 0 || b.index.Load().count != 50 || b.oldTables != 0 {
		t.Errorf("the ring has %+v, %d values and %d bytes of old tables", b.Counts(), b.index.Load().count, b.oldTables)
	}
}

func TestGoroutinesThatFindABlockFullDoNotTakeOneEach(t *testing.T) {
	const goroutines = 500
	b, shape := newBuffer(t, Config{Size: 8 << 20}), Shape{}
	shape.Measure()
	var started, done sync.WaitGroup
	started.Add(goroutines)
	b.mu.mu.Lock() // so that all of them queue
	for range goroutines {
		done.Go(func() {
			started.Done()
			b.Write(&Event{Shape: &shape, Fill: func(Record) {}})
		})
	}
	started.Wait()
	b.mu.mu.Unlock()
	done.Wait()
	if b.serials > goroutines/4 || b.Counts().Taken != goroutines {
		t.Errorf("%d blocks were taken for %+v", b.serials, b.Counts())
	}
}

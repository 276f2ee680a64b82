package buffer

import (
	"iter"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// boardValues has the stacks and pooled values that a board's records refer to. They cannot lie in the buffer's table,
// since an event that hangs would keep that alive for good. So a record has a handle for each, a number that stays
// the same when the value moves. Once the values fill their room, a sweep keeps only those that are in use.
type boardValues struct {
	// index gives the handles. It is replaced before a sweep looks at the slots.
	index atomic.Pointer[index]
	// region is nil unless it is shared, and then has the valueLogs.
	region *sys.Region

	mu         sync.Mutex // guards the rest, and is held to add to the index
	byHandle   map[uint32]*pool.Constant
	lastHandle uint32
	packer     pool.Packer
	packed     []byte
	// sweeps chooses the current log. size is that of its contents, and load also counts the index.
	sweeps     uint64
	size, load int
}

// valueLogs is a stored format. A sweep fills one log while the other is still whole.
type valueLogs [2]struct {
	// The log with the higher serial counts. It is 0 during a sweep.
	serial, size uint64
	data         [logSize]byte
}

const (
	logSize = 1 << 20
	// A value that takes more than maxBoardValue, with all that it refers to, is null on a board. So
	// are those that a sweep finds in use beyond half of a log.
	maxBoardValue = logSize / 16
)

func (v *boardValues) logs() *valueLogs { return (*valueLogs)(unsafe.Pointer(&v.region.Bytes[0])) }

// begin starts the other log, with no values.
func (v *boardValues) begin() {
	v.index.Store(new(index).withRoom(0))
	v.byHandle, v.packer, v.size, v.load = map[uint32]*pool.Constant{}, pool.Packer{}, 0, 0
	if v.sweeps++; v.region != nil {
		log := &v.logs()[v.sweeps%2]
		log.serial = 0
		log.size = 0
	}
}

func (v *boardValues) isFull() bool { return v.load > logSize/4*3 }

func (v *boardValues) sweep(board iter.Seq[Work]) {
	before := v.byHandle
	v.begin()
	for w := range board {
		for handle := range w.handles {
			if c := before[handle]; c != nil && v.byHandle[handle] == nil && v.load < logSize/2 {
				v.put(handle, c)
			}
		}
	}
	v.validate()
}

// handles yields those of the record. If it has no stack, the last is some other number, which at worst keeps a value too long.
func (w Work) handles(yield func(uint32) bool) {
	count := int(Get[uint32](w.at(4))/2) + 1
	for at := handlesAt; count > 0 && at+PlaceSize <= len(w.record) && yield(Get[uint32](w.at(at))); at += PlaceSize {
		count--
	}
}

// add gives a value a handle, unless it is nil or has one.
func (v *boardValues) add(c *pool.Constant) {
	if c == nil || v.index.Load().find(&c.ID) != 0 {
		return
	}
	for v.lastHandle++; v.lastHandle == 0 || v.byHandle[v.lastHandle] != nil; { // after it has wrapped around
		v.lastHandle++
	}
	v.put(v.lastHandle, c)
	v.validate()
}

func (v *boardValues) put(handle uint32, c *pool.Constant) {
	const indexCost = 64
	var fits bool
	v.packed, fits = v.packer.Append(v.packed[:0], uint64(handle), c.Pool.Index, c, min(maxBoardValue, (logSize-v.size)/2))
	if fits = fits && v.size+len(v.packed) <= logSize; fits {
		if v.byHandle[handle] = c; v.region != nil {
			log := &v.logs()[v.sweeps%2]
			copy(log.data[v.size:], v.packed)
			log.size = uint64(v.size + len(v.packed))
		}
		v.size += len(v.packed)
	} else {
		v.packer = pool.Packer{} // it may take for written what is not
	}
	v.load += len(v.packed) + indexCost
	x := v.index.Load().withRoom(1)
	sys.Pause()
	x.add(&c.ID, uint64(handle))
	sys.Resume()
	v.index.Store(x)
}

// validate lets the current log count.
func (v *boardValues) validate() {
	if v.region != nil {
		v.logs()[v.sweeps%2].serial = v.sweeps
	}
}

func readValues(from Extent, pools []*pool.Pool) (map[uint32]*pool.Constant, error) {
	logs, err := read[valueLogs](from)
	if err != nil {
		return nil, err
	}
	log := &logs[0]
	if logs[1].serial > log.serial {
		log = &logs[1]
	}
	roots, ok := pool.Unpack(log.data[:min(log.size, logSize)], pools)
	if !ok {
		return nil, ErrDamaged
	}
	values := map[uint32]*pool.Constant{}
	for handle, c := range roots {
		values[uint32(handle)] = c
	}
	return values, nil
}

package blackbox

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/packing"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/store"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A Box is the file of a running recording. Its methods are safe to call from any goroutine. They return no errors:
// where room is lacking the recording goes on in private memory, and Shortage tells why.
type Box struct {
	file     *shm.File
	redactor *pool.Redactor
	shortage atomic.Pointer[error]
	// isVoid says that the file is deleted, since it lacks what any recovery needs.
	isVoid atomic.Bool

	counting sync.Mutex // guards refusals
	refusals []*sys.Region

	mu    sync.Mutex // guards the rest
	lanes map[*chunk.Notes]uint32
	// kept has the table that each pool's cell was made from.
	kept map[*pool.Pool]pool.Table
}

// New makes the file in a folder of shared memory.
func New(dir string, identity Identity, redactor *pool.Redactor) (*Box, error) {
	file, err := shm.Create(dir, identity.ID, identity.Place)
	if err != nil {
		return nil, err
	}
	b := &Box{file: file, redactor: redactor, lanes: map[*chunk.Notes]uint32{}, kept: map[*pool.Pool]pool.Table{}}
	b.require(b.put(identityCell, 0, identity.code))
	b.require(b.put(pulseCell, 0, (&Pulse{Time: identity.Began}).code))
	return b, nil
}

func (b *Box) put(kind, index uint32, code func(*packing.Coder)) error {
	return b.file.Put(shm.Name{Kind: kind, Index: index}, packing.Append(nil, code))
}

// require takes the outcome of a step without which nothing can be recovered.
func (b *Box) require(err error) {
	if err != nil && b.isVoid.CompareAndSwap(false, true) {
		b.shortage.Store(&err)
		b.unlink()
	}
}

// tolerate takes that of one which costs only some events, and reports whether it has succeeded.
func (b *Box) tolerate(err error) bool {
	if err != nil {
		b.shortage.CompareAndSwap(nil, &err)
		b.file.MarkSpilled()
	}
	return err == nil
}

// Shortage returns why a crash could lose events, or nil.
func (b *Box) Shortage() error {
	if err := b.shortage.Load(); err != nil {
		return *err
	}
	return nil
}

// unlink deletes the file, and leaves its memory to a recording that still runs.
func (b *Box) unlink() {
	releaseOutput(b)
	b.file.Remove()
}

// Remove deletes the file of a recording that has stopped. Its memory goes with the buffers.
func (b *Box) Remove() {
	b.unlink()
	b.counting.Lock()
	defer b.counting.Unlock()
	for _, region := range b.refusals { // the recording's Stats go on reading them
		shm.DetachCopy(region)
	}
	b.refusals = nil
}

// MapRefusals returns the memory in which an event type's throttle counts, or nil if there is no room.
func (b *Box) MapRefusals(e *registry.Event) *sys.Region {
	b.counting.Lock()
	defer b.counting.Unlock()
	region, err := b.file.Map(shm.Name{Kind: refusalsExtent, Index: uint32(e.ID())}, registry.RefusalsSize, false)
	if b.tolerate(err) {
		b.refusals = append(b.refusals, region)
	}
	return region
}

// AddLane returns the memory for the buffer that leads to the notes' chunks, or nil if there is no room.
// The recording's own comes first.
func (b *Box) AddLane(notes *chunk.Notes) buffer.Shared {
	b.mu.Lock()
	index := uint32(len(b.lanes))
	b.lanes[notes] = index
	b.mu.Unlock()
	err := errors.Join(b.putOpening(index, notes, notes.Began), b.put(positionCell, index, new(position).code))
	if index == 0 {
		b.require(err)
	}
	if !b.tolerate(err) {
		return nil
	}
	return &lane{box: b, index: index}
}

func (b *Box) putOpening(index uint32, notes *chunk.Notes, since int64) error {
	o := opening{notes: notes.Opening(since)}
	if e := notes.Retained; e != nil {
		o.retainedID, o.retainedName = e.ID(), e.Schema.Name
	}
	return b.put(openingCell, index, o.code)
}

// Reopen takes down the labels and the settings anew, with those that have held since a time.
func (b *Box) Reopen(since int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for notes, index := range b.lanes {
		_ = b.putOpening(index, notes, since) // the earlier settings are better than none
	}
}

// Declare takes down all event types and pools, before the first record of any.
func (b *Box) Declare(contents registry.Contents) {
	declarations := chunk.Declare(contents, b.redactor.Form)
	b.require(b.file.Put(shm.Name{Kind: declarationsCell}, declarations.Pack()))
}

// Post takes down how far the writer of the notes' lane has come, and the losses so far.
func (b *Box) Post(notes *chunk.Notes, at store.Position) {
	p := position{at, maps.Collect(notes.Losses)}
	b.mu.Lock()
	index := b.lanes[notes]
	b.mu.Unlock()
	_ = b.put(positionCell, index, p.code) // it has had its room since AddLane, unless the lane is private
}

// Beat notes that the process lives.
func (b *Box) Beat(p Pulse) {
	_ = b.put(pulseCell, 0, p.code) // it has had its room since New
	if b.file.IsDeleted() {
		b.require(errors.New(b.file.Path + " has been deleted"))
	}
}

// KeepValues takes down what the serializers of some pools have last given, in the recording's form.
func (b *Box) KeepValues(pools []*pool.Pool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range pools {
		table := p.Latest()
		if len(table) == 0 || b.isVoid.Load() || reflect.ValueOf(table).Pointer() == reflect.ValueOf(b.kept[p]).Pointer() {
			continue
		}
		var packer pool.Packer
		var data []byte
		for key, value := range table {
			b.redactor.Use(&value.Encoded, func(redacted *pool.Encoded) {
				data, _ = packer.Append(data, key, p.Index, &pool.Constant{Encoded: *redacted}, math.MaxInt)
			})
		}
		b.kept[p] = table
		_ = b.file.Put(shm.Name{Kind: valuesCell, Index: uint32(p.Index)}, data) // the earlier values stay, or they are unknown
	}
}

// A lane is a box's buffer.Shared for one buffer. The board goes with the first.
type lane struct {
	box   *Box
	index uint32

	mu      sync.Mutex
	regions []*sys.Region
}

func (l *lane) Map(part buffer.Part, size int) *sys.Region {
	region, err := l.box.file.Map(shm.Name{Kind: uint32(part), Index: l.index}, size, part == buffer.ExtraBlocks)
	if l.index == 0 && part <= buffer.Blocks {
		l.box.require(err)
	}
	if !l.box.tolerate(err) {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.regions = append(l.regions, region)
	return region
}

func (l *lane) Fill(region *sys.Region, bytes []byte) bool {
	return l.box.tolerate(l.box.file.Fill(region, bytes))
}

func (l *lane) Empty(region *sys.Region, bytes []byte) { l.box.file.Empty(region, bytes) }

func (l *lane) Detach() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, region := range l.regions {
		shm.Detach(region)
	}
}

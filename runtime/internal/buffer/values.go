package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// A value in a table's log has these parts. It may run over the end of a page.
//
//	key        8 bytes
//	pool       4 bytes: its Index
//	references 4 bytes: their number, or isKeyed
//	length     4 bytes: of the data
//	places     4 bytes for each reference
//	holes      4 bytes for each reference
//	data       JFR's bytes, or for a keyed value the application's key
type valueHead struct {
	key                      uint64
	pool, references, length uint32
}

const (
	valueHeadSize = 20
	isKeyed       = 1 << 31
	// maxValues bounds the bytes of all the values that one event refers to, directly or not.
	maxValues = 128 << 20
)

// A plan lists the values that an event needs and the current table lacks. All get their places
// before any is written, since they may refer to each other in a cycle, and so that a table is
// never left with half of them.
type plan struct {
	values []planned
	// places repeats those of the values, once they are too many to search one by one.
	places map[pool.ID]uint32
	end    int // of the log, with them
}

type planned struct {
	*pool.Constant
	place uint32
}

const fewValues = 8

// make plans for an event. It returns false if its values are too large.
//
//go:norace
func (p *plan) make(x *index, stack *pool.Constant, refs []pool.Ref) bool {
	p.clear()
	p.end = x.table.end
	p.add(x, stack)
	for _, ref := range refs {
		p.add(x, ref.Constant())
	}
	for i := 0; i < len(p.values); i++ {
		if p.values[i].TooLarge || p.end-x.table.end > maxValues {
			return false
		}
		for _, ref := range p.values[i].Refs {
			p.add(x, ref.Constant())
		}
	}
	return true
}

//go:norace
func (p *plan) add(x *index, c *pool.Constant) {
	if c == nil || p.placeOf(x, c) != 0 || p.end-x.table.end > maxValues {
		return
	}
	p.values = append(p.values, planned{c, uint32(p.end + 1)})
	if p.places == nil && len(p.values) > fewValues {
		p.places = map[pool.ID]uint32{}
	}
	for p.places != nil && len(p.places) < len(p.values) {
		next := p.values[len(p.places)]
		p.places[next.ID] = next.place
	}
	p.end += valueHeadSize + 2*PlaceSize*len(c.Refs) + len(c.Data) + len(c.Tail) + sizeIf(c.IsKeyed, 8)
}

//go:norace
func (p *plan) placeOf(x *index, c *pool.Constant) uint32 {
	if place := x.find(&c.ID); place != 0 {
		return place
	}
	if p.places != nil {
		return p.places[c.ID]
	}
	for _, v := range p.values {
		if v.ID == c.ID {
			return v.place
		}
	}
	return 0
}

// load estimates the memory that the plan adds: its bytes, and its entries in an index that is
// partly empty, and beside which the collector lets as much garbage lie.
//
//go:norace
func (p *plan) load(t *table) int {
	load := p.end - t.end + 6*int(unsafe.Sizeof(indexEntry{}))*len(p.values)
	for _, c := range p.values {
		load += sizeIf(c.IsKeyed, keyCost)
	}
	return load
}

// clear keeps the memory of a small plan for the next one, unless the race detector would see that.
//
//go:norace
func (p *plan) clear() {
	if sys.Race || p.places != nil {
		*p = plan{}
		return
	}
	clear(p.values)
	p.values = p.values[:0]
}

// storeValues adds to the current table what it lacks for an event, in a new table if that one is
// full. It returns false if the event is lost. The caller holds the slow lock.
//
//go:norace
func (b *Buffer) storeValues(e *Event, stack *pool.Constant) bool {
	const maxLoad = 1 << 30 // which keeps places within 32 bits
	p := &b.plan
	defer p.clear()
	x := b.currentIndex()
	fits, expected := p.make(x, stack, e.Refs), 0
	// The first event's values do not count. If they are many, and the next events need them too,
	// each would otherwise copy them again.
	if t := x.table; fits && len(p.values) > 0 && t.load > 0 && t.load-t.firstLoad+p.load(t) > min(b.config.Size/2, maxLoad) {
		b.mu.Lock()
		b.replaceTable()
		b.mu.Unlock()
		x, expected = b.currentIndex(), x.count // the new table will probably get as many values
		fits = p.make(x, stack, e.Refs)
	}
	t := x.table
	switch {
	case !fits:
		b.lose(e, TooLarge)
		return false
	case len(p.values) == 0:
		return true
	case p.end > t.size && !b.growTable(p.end):
		b.lose(e, b.shortage())
		return false
	}
	t.load += p.load(t)
	if t.end == 0 {
		t.firstLoad = t.load
	}
	for _, c := range p.values {
		t.append(c.Constant, p, x)
	}
	x = x.withRoom(max(len(p.values), expected))
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range p.values {
		x.add(&c.ID, uint64(c.place))
		t.keys += sizeIf(c.IsKeyed, 1)
	}
	if t == b.table { // unless Close has replaced it
		b.index.Store(x)
	}
	return true
}

//go:norace
func (b *Buffer) currentIndex() *index {
	sys.HideSync()
	defer sys.ShowSync()
	return b.index.Load()
}

//go:norace
func (t *table) append(c *pool.Constant, p *plan, x *index) {
	head, data := valueHead{c.Key, uint32(c.Pool.Index), uint32(len(c.Refs)), uint32(len(c.Data) + len(c.Tail))}, unsafe.Pointer(unsafe.SliceData(c.Data))
	if c.IsKeyed {
		head.references, head.length, data = isKeyed, 8, unsafe.Pointer(&c.UserKey)
		t.keyed = &keyedList{c, t.keyed}
	}
	t.write(unsafe.Pointer(&head), valueHeadSize)
	for _, ref := range c.Refs {
		place := p.placeOf(x, ref.Constant())
		t.write(unsafe.Pointer(&place), PlaceSize)
	}
	t.write(unsafe.Pointer(unsafe.SliceData(c.Holes)), PlaceSize*len(c.Holes))
	t.write(data, int(head.length)-len(c.Tail))
	t.write(unsafe.Pointer(unsafe.StringData(c.Tail)), len(c.Tail))
}

//go:norace
func (t *table) write(from unsafe.Pointer, n int) {
	for done := 0; done < n; {
		pageSize := len(t.pages[0].data)
		room := t.pages[t.end/pageSize].data[t.end%pageSize:]
		part := min(n-done, len(room))
		sys.Move(unsafe.Pointer(&room[0]), unsafe.Add(from, done), part)
		done, t.end = done+part, t.end+part
	}
}

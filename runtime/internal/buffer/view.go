package buffer

import (
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// Values is a reader's view of what some records refer to. The memory may have been damaged, so any place is safe to ask for.
type Values struct {
	pages []*Block
	// Constants takes the place of a table for the records of a [Board].
	Constants map[uint32]*pool.Constant
}

// A Value is one entry of a table. Its bytes are valid until its segment is released.
type Value struct {
	Key  uint64
	Pool int
	// A keyed value has only the application's key.
	IsKeyed bool
	UserKey uint64
	// Data lacks the keys of the values at Places, each of which goes in at an offset in Holes.
	// Both hold numbers of PlaceSize bytes.
	Data, Places, Holes []byte
}

// read returns bytes of the log, as a copy if they lie in several pages. It returns false if they lie beyond it.
func (v Values) read(offset, size uint64) ([]byte, bool) {
	if len(v.pages) == 0 || offset+size > uint64(len(v.pages)*len(v.pages[0].data)) {
		return nil, false
	}
	if size == 0 {
		return nil, true
	}
	pageSize, n := len(v.pages[0].data), int(size)
	page := int(offset) / pageSize
	rest := v.pages[page].data[int(offset)%pageSize:]
	if n <= len(rest) {
		return rest[:n], true
	}
	all := append(make([]byte, 0, n), rest...)
	for page++; len(all) < n; page++ {
		all = append(all, v.pages[page].data[:min(pageSize, n-len(all))]...)
	}
	return all, true
}

// Key returns that of the value at a place, or 0 if there is none.
func (v Values) Key(place uint32) uint64 {
	if key, ok := v.read(uint64(place-1), 8); ok {
		return Get[uint64](unsafe.Pointer(&key[0]))
	}
	if c := v.Constants[place]; c != nil {
		return c.Key
	}
	return 0
}

// At returns the value at a place in the table, or false if there is none.
func (v Values) At(place uint32) (Value, bool) {
	var head valueHead
	opening, ok := v.read(uint64(place-1), valueHeadSize)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&head)), valueHeadSize), opening)
	value, refs := Value{Key: head.key, Pool: int(head.pool)}, PlaceSize*uint64(head.references&^isKeyed)
	body, fits := v.read(uint64(place-1)+valueHeadSize, 2*refs+uint64(head.length))
	switch {
	case !ok || !fits:
		return value, false
	case head.references == isKeyed && len(body) == 8:
		value.IsKeyed, value.UserKey = true, Get[uint64](unsafe.Pointer(&body[0]))
	default:
		value.Places, value.Holes, value.Data = body[:refs], body[refs:2*refs], body[2*refs:]
	}
	return value, true
}

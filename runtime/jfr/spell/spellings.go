package spell

import "slices"

// maxRemembered bounds the bytes of one chunk's spellings.
const maxRemembered = 16 << 20

// spellings remembers how pooled values were spelt out, by their jfr.Value.ID.
type spellings struct {
	byID map[int][]byte
	size int
	// recent spares the map, since runs of events name the same goroutine and stack.
	recent [31]struct {
		id   int
		text []byte
	}
}

// find returns a spelling, or nil.
func (s *spellings) find(id int) []byte {
	slot := &s.recent[uint(id)%uint(len(s.recent))]
	if slot.id != id || slot.text == nil {
		slot.id, slot.text = id, s.byID[id]
	}
	return slot.text
}

// remember keeps a copy of text, if there is room.
func (s *spellings) remember(id int, text []byte) {
	if s.size+len(text) > maxRemembered {
		return
	}
	if s.byID == nil {
		s.byID = map[int][]byte{}
	}
	s.byID[id], s.size = slices.Clone(text), s.size+len(text)
}

package jfr

// HasUsualFrame reports whether the reader's quick loop can take the event's size and type.
func (e Event) HasUsualFrame() bool {
	size, _, _ := e.chunk.data.usualFrame(int(e.start))
	return size == uint64(e.end-e.start)
}

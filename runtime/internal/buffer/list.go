package buffer

// A blockList is a queue of blocks, linked through the blocks themselves: the
// race detector watches a slice that grows, even from a go:norace function.
type blockList struct{ first, last *block }

//go:norace
func (l *blockList) push(b *block) {
	b.previous, b.next = l.last, nil
	if l.last == nil {
		l.first = b
	} else {
		l.last.next = b
	}
	l.last = b
}

//go:norace
func (l *blockList) remove(b *block) {
	if b.previous == nil {
		l.first = b.next
	} else {
		b.previous.next = b.next
	}
	if b.next == nil {
		l.last = b.previous
	} else {
		b.next.previous = b.previous
	}
	b.previous, b.next = nil, nil
}

package buffer

// A blockList is a queue of blocks, linked through the blocks themselves: the
// race detector watches a slice that grows, even from a go:norace function.
type blockList struct {
	first, last *Block
	size        int // the sum of their sizes
}

//go:norace
func (l *blockList) push(b *Block) {
	b.list, b.previous, b.next = l, l.last, nil
	if l.last == nil {
		l.first = b
	} else {
		l.last.next = b
	}
	l.last = b
	l.size += b.size
}

// unlist takes a block out of its list.
//
//go:norace
func (b *Block) unlist() {
	l := b.list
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
	l.size -= b.size
	b.list, b.previous, b.next = nil, nil, nil
}

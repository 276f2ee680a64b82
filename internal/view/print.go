package view

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// Spelling events out takes longer than reading them, so several workers share it. The
// events are cut into sheets, in order. A worker spells a sheet into its own buffer, and
// writes that once the sheet before has been written.
const (
	eventsPerSheet = 4096
	// maxBuffered is the size at which a worker waits for its turn before the sheet is done.
	maxBuffered = 2 << 20
)

type sheet struct {
	batches []fileset.Batch[*printers]
	events  int
	// turn is closed when the sheet before has been written, and done when this one has.
	turn, done chan struct{}
}

// fill takes the events that there is room for, and returns the rest.
func (p *sheet) fill(batch fileset.Batch[*printers]) fileset.Batch[*printers] {
	first, rest := batch.Split(min(batch.Len(), eventsPerSheet-p.events))
	p.batches, p.events = append(p.batches, first), p.events+first.Len()
	return rest
}

// printers holds one chunk's printer for each worker, once that has needed it.
type printers struct {
	chunk    *query.Chunk
	byWorker []*Printer
}

type press struct {
	out         io.Writer
	notation    spell.Notation
	appendEvent func(*Printer, []byte, jfr.Event) []byte
	// failure is the first error of out.
	failure atomic.Pointer[error]
}

// PrintAll writes what appendEvent makes of each event, in order of time. With one
// worker, appendEvent also sees the events in that order.
func PrintAll(w io.Writer, q *query.Query, workers int, n spell.Notation, appendEvent func(*Printer, []byte, jfr.Event) []byte) error {
	p := &press{out: w, notation: n, appendEvent: appendEvent}
	var wg sync.WaitGroup
	queues := make([]chan *sheet, workers)
	for worker := range queues {
		queues[worker] = make(chan *sheet, 2)
		wg.Go(func() { p.work(worker, queues[worker]) })
	}
	open, sent := &sheet{turn: make(chan struct{}), done: make(chan struct{})}, 0
	close(open.turn)
	send := func() {
		queues[sent%workers] <- open
		open, sent = &sheet{turn: open.done, done: make(chan struct{})}, sent+1
	}
	for batch := range q.Sorted(func(c *query.Chunk) *printers { return &printers{c, make([]*Printer, workers)} }) {
		for rest := batch; rest.Len() > 0 && p.failure.Load() == nil; {
			rest = open.fill(rest)
			if open.events == eventsPerSheet {
				send()
			}
		}
		// A sheet keeps its chunks in memory, so it does not go on into further ones.
		if batch.EndsChunk {
			send()
		}
		if p.failure.Load() != nil {
			break
		}
	}
	send()
	for _, queue := range queues {
		close(queue)
	}
	wg.Wait()
	if p.failure.Load() != nil {
		return *p.failure.Load()
	}
	return nil
}

func (p *press) work(worker int, sheets <-chan *sheet) {
	var b []byte
	for sheet := range sheets {
		for _, batch := range sheet.batches {
			printer := batch.State.byWorker[worker]
			if printer == nil {
				printer = newPrinter(p.notation, batch.State.chunk)
				batch.State.byWorker[worker] = printer
			}
			for i := range batch.Len() {
				b = p.appendEvent(printer, b, batch.At(i))
				if len(b) >= maxBuffered {
					b = p.write(sheet, b)
				}
			}
		}
		b = p.write(sheet, b)
		close(sheet.done)
	}
}

// write returns the buffer, empty.
func (p *press) write(sheet *sheet, b []byte) []byte {
	<-sheet.turn
	if p.failure.Load() == nil && len(b) > 0 {
		if _, err := p.out.Write(b); err != nil {
			p.failure.Store(&err)
		}
	}
	return b[:0]
}

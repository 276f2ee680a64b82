package store

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A request asks the drain for a flush, and for what its fields add.
type request struct {
	// first asks for nothing but the first file.
	first bool
	// values are what serializers gave. With retry, the answer names all pools that lack values,
	// and not only those with new keys.
	values chunk.Tables
	retry  bool
	// seal says that the chunk is about to end, and keepBack that this flush takes no new events.
	seal, keepBack bool

	// notes are whole records, for the recording's own chunk.
	notes []byte

	// end is nil unless the chunk is to end. patient postpones that while keys wait for their
	// serializers, and last ends the recording too.
	end           *End
	patient, last bool

	// reply has room for the answer, which a caller that gives up never takes.
	reply chan answer
}

type answer struct {
	// unresolved are the pools whose serializers should run.
	unresolved []*pool.Pool
	postponed  bool
	err        error
}

// drain moves events from the buffers to the disk until the store is closed.
func (s *Store) drain() {
	for {
		select {
		case <-s.config.Buffer.Ready():
			if s.sealed && !s.anyWriter(func(w *writer) bool { return w.from.IsHalfFull() }) {
				continue
			}
			// On NFS, a look at the file waits until the server has all of it.
			if time.Since(s.writer.checked) > 100*time.Millisecond {
				_ = s.config.Report(s.eachWriter((*writer).checkFiles))
			}
			_ = s.config.Report(s.take(false, nil))
			if s.anyWriter(func(w *writer) bool { return w.live != nil && w.chunk.AwaitsValues() }) {
				callback.Signal(s.NeedsValues)
			}
		case q := <-s.requests:
			a := s.serve(q)
			_ = s.config.Report(a.err)
			q.reply <- a
			if q.last {
				return
			}
		case <-s.ended: // Open or Close has given up on the drain
			_ = s.closePlaces() // nobody is left to tell
			return
		}
		if s.writer.isFull() {
			callback.Signal(s.ChunkFull)
		}
	}
}

func (s *Store) anyWriter(holds func(*writer) bool) bool {
	return holds(&s.writer) || slices.ContainsFunc(s.retained.All(), holds)
}

func (s *Store) eachWriter(do func(*writer) error) (err error) {
	for _, w := range s.writers() {
		err = errors.Join(err, do(w))
	}
	return err
}

func (s *Store) closePlaces() error {
	return s.eachWriter(func(w *writer) error { return w.place.close() })
}

// take flushes the full blocks and, if all is set or a mark needs it, every commit that has returned.
func (s *Store) take(all bool, values chunk.Tables) error {
	w := &s.writer
	due := slices.DeleteFunc(slices.Clone(s.marks.All()), func(m *Mark) bool { return m.reached || m.ends == atEndChunk })
	all = all || len(due) > 0
	// Retained events are drained first and written last. When one of them reaches a mark, the recording's
	// own chunk then has all that came before.
	retained := s.retained.All()
	theirs := make([][]buffer.Segment, len(retained))
	for i, series := range retained {
		theirs[i] = series.from.Drain(all)
	}
	segments := w.from.Drain(all)
	var errs []error
	for _, m := range due {
		if m.ends != atPanic {
			continue
		}
		// What came after the panic goes last, or it could push out of a small folder what came before.
		isLater := func(segment buffer.Segment) bool { return segment.Opened > m.start }
		errs = append(errs, w.flush(slices.DeleteFunc(slices.Clone(segments), isLater), nil))
		segments = slices.DeleteFunc(segments, func(segment buffer.Segment) bool { return !isLater(segment) })
		m.reached, w.crashed = true, w.crashed || m.size == 0
	}
	errs = append(errs, w.flush(segments, values))
	for i, series := range retained {
		errs = append(errs, series.flush(theirs[i], values))
		if series.isFull() && !series.mayResolve() { // its end has no callbacks to wait for
			errs = append(errs, series.closeChunk(false), series.place.prune())
		}
	}
	return errors.Join(errs...)
}

func (s *Store) serve(q request) (a answer) {
	var errs []error
	switch {
	case q.first:
		if err := s.writer.open(); err != nil {
			return answer{err: errors.Join(err, s.closePlaces())}
		}
		return answer{}
	case q.notes != nil:
		errs = append(errs, s.writer.addNotes(q.notes))
	case q.keepBack:
		errs = append(errs, s.eachWriter((*writer).checkFiles), s.eachWriter(func(w *writer) error { return w.flush(nil, q.values) }))
	default:
		errs = append(errs, s.eachWriter((*writer).checkFiles), s.take(true, q.values))
	}
	switch {
	case q.end == nil:
		s.sealed = s.sealed || q.seal
		if w := &s.writer; q.retry && w.live != nil {
			w.chunk.AddMoment(w.work()) // so that the serializers are asked for its keys
		}
	case q.patient && s.anyWriter((*writer).mayResolve):
		return answer{postponed: true, err: errors.Join(errs...)}
	default:
		s.sealed = false
		s.config.Buffer.Signal() // for the blocks that were kept back
		errs = append(errs, s.end(q.end, q.last))
	}
	for _, w := range s.writers() {
		if w.live != nil {
			lacking := slices.DeleteFunc(w.chunk.Unresolved(q.retry), func(p *pool.Pool) bool { return slices.Contains(a.unresolved, p) })
			a.unresolved = append(a.unresolved, lacking...)
		}
	}
	a.err = errors.Join(errs...)
	return a
}

func (s *Store) end(end *End, last bool) error {
	w := &s.writer
	var errs []error
	for _, series := range s.retained.All() {
		if !end.IfFull || series.isFull() {
			errs = append(errs, series.closeChunk(false))
		}
	}
	if w.live == nil && (last || !end.IfFull && !w.work().IsEmpty()) {
		errs = append(errs, w.open()) // to mark the end, and to hold the last notes or the work in flight
	}
	if !end.IfFull || w.isFull() {
		for _, m := range end.Marks {
			m.reached = true
		}
		errs = append(errs, w.closeChunk(last))
		s.settle() // also if no chunk was open
		errs = append(errs, w.place.prune())
	}
	if last {
		errs = append(errs, s.closePlaces())
	}
	return errors.Join(errs...)
}

// ask has a request served, and waits unless the drain hangs in a call to the disk.
func (s *Store) ask(q request) answer {
	q.reply = make(chan answer, 1)
	watch := s.config.Volume.Pulse.Watch(s.config.Timeout)
	defer watch.Stop()
	for {
		select {
		case s.requests <- q:
			if a, ok := watch.Await(q.reply); ok {
				return a
			}
		case <-s.ended:
			return answer{} // Close has flushed
		case <-watch.Tick():
			if !watch.Hangs() {
				continue
			}
		}
		return answer{err: s.config.Report(fmt.Errorf("%w: a call has not returned in %v", errStalled, s.config.Timeout))}
	}
}

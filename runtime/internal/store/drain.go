package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A request asks the drain for a flush, and for what its fields add.
type request struct {
	// values are what serializers gave. With retry, the answer names all pools that lack values,
	// and not only those with new keys.
	values chunk.Tables
	retry  bool
	// seal says that the chunk is about to end, and keepBack that this flush takes no new events.
	seal, keepBack bool

	// end is nil unless the chunk is to end. patient postpones that while keys wait for their
	// serializers, and last ends the recording too.
	end           *End
	patient, last bool

	// reply has room for one answer. A caller that gives up fills it, which tells the drain.
	reply chan answer
}

type answer struct {
	// unresolved are the pools whose serializers should run.
	unresolved []*pool.Pool
	postponed  bool
	parts      []part
	err        error
}

// Run is the drain. It moves events from the buffer to the disk until the store is closed.
func (s *Store) Run() {
	w, from := &s.writer, s.config.Buffer
	for {
		select {
		case <-from.Ready():
			if s.sealed && !from.IsHalfFull() {
				continue
			}
			_ = s.config.Report(w.flush(from.Drain(false), nil))
			if w.live != nil && w.chunk.AwaitsValues() {
				callback.Signal(s.NeedsValues)
			}
		case q := <-s.requests:
			a := s.serve(q)
			_ = s.config.Report(a.err)
			select {
			case q.reply <- a:
			default:
				closeParts(a.parts)
			}
			if q.last {
				return
			}
		case <-s.ended: // Close has given up on the drain
			_ = w.place.close() // nobody is left to tell
			return
		}
		if w.isFull() {
			callback.Signal(s.ChunkFull)
		}
	}
}

func (s *Store) serve(q request) (a answer) {
	w := &s.writer
	var segments []buffer.Segment
	if !q.keepBack {
		segments = s.config.Buffer.Drain(true)
	}
	errs := []error{w.checkFile(), w.flush(segments, q.values)}
	switch {
	case q.end == nil:
		s.sealed = s.sealed || q.seal
	case q.patient && w.live != nil && w.chunk.MayResolve():
		return answer{postponed: true, err: errors.Join(errs...)}
	default:
		s.sealed = false
		s.config.Buffer.Signal() // for the blocks that were kept back
		a = s.end(q.end, q.last)
	}
	if w.live != nil {
		a.unresolved = w.chunk.Unresolved(q.retry)
	}
	a.err = errors.Join(append(errs, a.err)...)
	return a
}

func (s *Store) end(end *End, last bool) (a answer) {
	w := &s.writer
	var errs []error
	if last && w.live == nil {
		errs = append(errs, w.open()) // to mark the end, and to hold the last notes
	}
	if !end.IfFull || w.isFull() {
		errs = append(errs, w.closeChunk(last, end.Crash), w.place.prune())
	}
	if end.Dump > 0 {
		a.parts, a.err = w.place.parts(end.Dump)
	}
	if last {
		errs = append(errs, w.place.close())
	}
	a.err = errors.Join(append(errs, a.err)...)
	return a
}

// ask has a request served, and waits for as long as the drain makes progress.
func (s *Store) ask(q request) answer {
	q.reply = make(chan answer, 1)
	timeout := time.NewTicker(s.config.Timeout)
	defer timeout.Stop()
	// These two become nil once the drain has the request, after which only its answer counts.
	requests, ended := s.requests, s.ended
	for progress := s.progress.Load(); ; {
		select {
		case requests <- q:
			requests, ended = nil, nil
		case a := <-q.reply:
			return a
		case <-ended:
			return answer{} // Close has flushed
		case <-timeout.C:
			if now := s.progress.Load(); now != progress {
				progress = now
				continue
			}
			select {
			case q.reply <- answer{}:
				return answer{err: s.config.Report(fmt.Errorf("%w: no write has finished in %v", errStalled, s.config.Timeout))}
			case a := <-q.reply:
				return a
			}
		}
	}
}

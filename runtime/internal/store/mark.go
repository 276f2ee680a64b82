package store

import (
	"errors"
	"io"

	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Mark is a dump that is yet to be taken, of about so many bytes. The drain opens its files in the
// moment in which the last of them is finished, so no flood of later events can push them out, however
// long the dump takes. Making one never waits. Its maker always calls Take.
type Mark struct {
	size int64
	ends ending
	// isOfRetained says that the dump is of the retained types' files, and not of the ordinary ones.
	isOfRetained bool
	// typeID and start are those of an event. For a panic, start is its time.
	typeID uint64
	start  int64

	// reached belongs to the drain. It says that the open chunk is the dump's last.
	reached bool
	// dump has room for one. If Take comes first it fills that, so that the drain closes the files.
	dump chan Dump
}

// An ending says which chunk is a dump's last.
type ending uint8

const (
	atEndChunk ending = iota
	atEvent
	atPanic
)

// MarkEnd is for a dump up to the chunk that EndChunk ends.
func (s *Store) MarkEnd(size int64) *Mark { return s.add(&Mark{size: size}) }

// MarkRetained is for the retained events that go with another mark's dump, up to the chunks that EndChunk ends.
func (s *Store) MarkRetained(beside *Mark) *Mark {
	return s.add(&Mark{size: max(1, beside.size/RetainedParts), isOfRetained: true})
}

// MarkEvent is for a dump up to an event, which the caller has yet to write.
func (s *Store) MarkEvent(size int64, typeID uint64, start int64) *Mark {
	return s.add(&Mark{size: size, ends: atEvent, typeID: typeID, start: start})
}

// MarkPanic is for a dump of what has been committed so far. With a size of 0 there is no
// dump, and the chunk that completes it is named as a crash instead.
func (s *Store) MarkPanic(size int64) *Mark {
	defer s.config.Buffer.Signal()
	return s.add(&Mark{size: size, ends: atPanic, start: sys.UnixNow()})
}

func (s *Store) add(m *Mark) *Mark {
	m.dump = make(chan Dump, 1)
	s.marks.Add(m)
	return m
}

func (m *Mark) isIn(events *chunk.Events) (found bool) {
	if m.ends == atEvent {
		jfr.SelectRecords(events.Bytes, func(typeID uint64, start, _ int64) bool { return typeID == m.typeID && start == m.start }, func(int, int) { found = true })
	}
	return found
}

// settle gives the finished chunks to the marks that have been reached.
func (s *Store) settle() {
	for _, m := range s.marks.All() {
		if !m.reached || m.size == 0 {
			continue
		}
		s.marks.Remove(m)
		d := s.dump(m)
		select {
		case m.dump <- d:
		default:
			d.Close()
		}
	}
}

func (s *Store) dump(m *Mark) (d Dump) {
	if !m.isOfRetained {
		d.parts, d.err = s.writer.place.parts(m.size)
		if d.err == nil && len(d.parts) == 0 {
			d.err = errors.New("none of the recording's files is left")
		}
		return d
	}
	all := s.retained.All()
	for _, series := range all {
		parts, err := series.place.parts(m.size / int64(len(all)))
		d = Dump{append(d.parts, parts...), errors.Join(d.err, err)}
	}
	return d
}

// Take returns a mark's dump, after an EndChunk with that mark, or after Close.
func (s *Store) Take(m *Mark) Dump {
	select {
	case d := <-m.dump:
		return d
	case m.dump <- Dump{}:
		s.marks.Remove(m)
	}
	select {
	case <-s.ended:
		if !s.Counts().final {
			return s.dump(m) // the drain has ended, so its places are free to use
		}
	default:
	}
	return Dump{err: errStalled}
}

// A Dump is finished chunks that are open for reading, or the reason why there are none.
type Dump struct {
	parts []part
	err   error
}

// Close closes the chunks.
func (d Dump) Close() { closeParts(d.parts) }

// Serials has the last chunk of each series that a file has from earlier dumps.
type Serials map[string]uint64

// Copy writes the chunks that come after the serials, moves those on, and closes all. The pulse is in a call meanwhile.
func (d Dump) Copy(w io.Writer, after Serials, pulse *stall.Pulse) error {
	defer pulse.Enter().Leave()
	defer d.Close()
	for i, p := range d.parts {
		if p.serial <= after[p.series] {
			continue
		}
		after[p.series] = p.serial
		var chunks io.Reader = p
		if i == len(d.parts)-1 && p.series == "" { // or the dump would look like what a killed process left
			chunks = jfr.AsLast(p)
		}
		if n, err := io.Copy(w, chunks); err != nil {
			return err
		} else if n < p.size {
			return errors.New("the recording's file was truncated during the dump")
		}
	}
	return d.err
}

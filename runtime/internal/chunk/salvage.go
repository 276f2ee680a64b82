package chunk

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Salvage makes the last chunks of a recording whose process has died, for one of its buffers after another.
// It reads each chunk before it writes it, since the buffers may have been damaged. Times are in Unix nanoseconds.
type Salvage struct {
	Declarations *Declarations
	// Tables has what the serializers last gave.
	Tables    Tables
	ChunkSize int
	// Events that ended before Cutoff are left out.
	Cutoff int64
	// Last is the start or the end of the recording's latest chunk. Each new one starts after it.
	Last int64
	// Alive is the last time at which the process is known to have lived. Events move it on, up to Now.
	Alive, Now int64
	// Work is what was in flight. Those events that turn out to have been committed are dropped.
	Work buffer.List

	// unfinished has the type and the start of each Work that no event has matched, and earliest is the least start.
	unfinished map[[2]int64]bool
	earliest   int64

	converter Converter
	chunks    uint64
	events    []byte
	// While one chunk is made, another goroutine checks and writes the one before, and then answers on checked.
	written [2]bytes.Buffer
	checked chan error
}

// A Series is the chunks that one buffer becomes.
type Series struct {
	// Manifest is that of the first, and Opening has the notes for each.
	Manifest jfr.Manifest
	Opening  []byte
	Remains  *buffer.Remains
	// Revealed says that the records that were due have reached the disk.
	Revealed bool
	// Crash is nil but for the recording's own buffer, which comes last.
	Crash *Crash
}

// A Crash is what the end of a recording says of the death of its process.
type Crash struct {
	// Message and Traceback are empty if they are not known.
	Message, Traceback string
	// Losses counts, by cause, those that no earlier chunk has.
	Losses   map[string]uint64
	Refusals []Refusals
}

// Refusals counts those of one event type's throttle that no earlier chunk has, and those that are in no weight.
type Refusals struct {
	Type            *jfr.Type
	Untold, Pending uint64
}

// Write writes a series. One that has no events and no Crash has no chunk.
func (s *Salvage) Write(w io.Writer, series Series) error {
	err := s.write(w, series)
	return cmp.Or(s.await(), err)
}

func (s *Salvage) write(w io.Writer, series Series) error {
	c, manifest, start := s.newDraft(), series.Manifest, int64(0)
	begin := func(at int64) {
		if start = at; manifest.Dump == 0 || s.chunks > 0 && start == s.Last {
			start = s.Last + 1
		}
	}
	for segments, err := range series.Remains.Segments(series.Revealed) {
		if err != nil {
			return err
		}
		for events := range s.converter.All(segments, s.Declarations.Shapes) {
			if start == 0 {
				begin(max(events.Opened, s.Cutoff))
			}
			if c.isFull(s.ChunkSize) {
				end := events.Opened - 1
				if manifest.Dump == 0 { // on disk a chunk ends after its events
					end = s.Alive
				}
				if err := s.finish(w, &c, jfr.Contents{Start: start, End: max(start, end), Manifest: manifest}, series.Opening); err != nil {
					return err
				}
				if c, start = s.newDraft(), s.Last+1; manifest.Dump == 0 {
					manifest.Serial, manifest.CompleteFrom = manifest.Serial+1, s.Alive
				}
			}
			if events.Damaged {
				return buffer.ErrDamaged
			}
			s.observe(events)
			c.add(events, 0, s.Cutoff)
		}
	}
	if series.Crash == nil && len(c.runs) == 0 {
		return nil
	}
	if start == 0 {
		begin(max(manifest.Began, s.Cutoff))
	}
	notes := series.Opening
	if series.Crash != nil {
		notes = slices.Concat(notes, s.lastNotes(c.Maker, series.Crash))
	}
	err := s.finish(w, &c, jfr.Contents{Start: start, End: max(start, s.Alive), Manifest: manifest, IsLast: series.Crash != nil}, notes)
	s.Last = start // the next series runs beside this one
	return err
}

func (s *Salvage) newDraft() draft {
	return draft{Maker: newMaker(func() Declarations { return *s.Declarations }, &pool.Redactor{Form: pool.Shown}), events: s.events[:0]}
}

// observe learns from some events how long the process lived, and which work it had finished.
func (s *Salvage) observe(events *Events) {
	if s.unfinished == nil {
		s.unfinished, s.earliest = map[[2]int64]bool{}, s.Now
		for _, w := range s.Work.Work {
			s.unfinished[[2]int64{int64(w.TypeID()), w.Start()}], s.earliest = true, min(s.earliest, w.Start())
		}
	}
	jfr.SelectRecords(events.Bytes, func(typeID uint64, start, second int64) bool {
		if end := events.endOf(typeID, start, second); end <= s.Now {
			s.Alive = max(s.Alive, end+1) // so that the crash comes last
		}
		if start >= s.earliest && events.shapes.Of(uint32(typeID)).HasDuration {
			delete(s.unfinished, [2]int64{int64(typeID &^ buffer.AbandonedBit), start})
		}
		return false
	}, nil)
}

func (s *Salvage) lastNotes(m *Maker, crash *Crash) []byte {
	if s.unfinished != nil {
		s.Work.Work = slices.DeleteFunc(s.Work.Work, func(w buffer.Work) bool { return !s.unfinished[[2]int64{int64(w.TypeID()), w.Start()}] })
	}
	for _, w := range s.Work.Work {
		s.Alive = max(s.Alive, min(w.Start(), s.Now))
	}
	notes := m.AddWork(s.Work, s.Alive, func(w buffer.Work) int64 { return s.Alive - w.Start() })
	for _, cause := range slices.Sorted(maps.Keys(crash.Losses)) {
		notes = appendNote(notes, note(lossNote, s.Alive).Long(crash.Losses[cause]).String(cause))
	}
	for _, r := range crash.Refusals {
		notes = appendNote(notes, note(throttleNote, s.Alive).Long(r.Untold).String(r.Type.Name).Long(r.Pending))
	}
	return appendNote(notes, note(crashNote, s.Alive).OptionalString(crash.Message != "", crash.Message).OptionalString(crash.Traceback != "", crash.Traceback))
}

func (s *Salvage) finish(w io.Writer, c *draft, contents jfr.Contents, notes []byte) error {
	const firstStream = 1 << 40 // beyond those of the process's own dumps
	c.Resolve(s.Tables)
	part := c.part(Part{Notes: notes}, true)
	s.chunks, s.Last, s.events = s.chunks+1, contents.End, c.events
	written := &s.written[s.chunks%2]
	written.Reset()
	if c.damaged || c.write(written, contents, part, firstStream+s.chunks) != nil {
		return buffer.ErrDamaged
	}
	if err := s.await(); err != nil {
		return err
	}
	s.checked = make(chan error, 1)
	go func(checked chan<- error) { checked <- writeIfSound(w, written.Bytes()) }(s.checked)
	return nil
}

// await returns the outcome of the chunk that is being checked, if there is one.
func (s *Salvage) await() (err error) {
	if s.checked != nil {
		err, s.checked = <-s.checked, nil
	}
	return err
}

func writeIfSound(w io.Writer, chunk []byte) error {
	if !jfr.IsWholeChunk(chunk) {
		return buffer.ErrDamaged
	}
	_, err := w.Write(chunk)
	return err
}

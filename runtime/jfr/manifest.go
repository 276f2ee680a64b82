package jfr

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// A Manifest says where the events of a chunk come from, so that readers can match
// copies and dumps without comparing events. It lies in a pad right after the header,
// where other readers step over it. The chunks of JVMs and of format 1 have none.
type Manifest struct {
	Origin
	// Runs cover the chunk's events, in order. Without them, copies are matched by content.
	Runs []Run
	// Shares holds, by Event.Place, how many events one stands for where that is not its weight.
	Shares map[Place]uint64
	// Throttled holds the ids of the event types of which the recording's throttles had
	// refused an event by the time the chunk began.
	Throttled []uint64
}

// An Origin is the part of a manifest that can be read without the chunk.
type Origin struct {
	// Process is random in each process, and RecordingID in each recording.
	Process, RecordingID string
	// Began is when the recording started, in Unix nanoseconds.
	Began int64
	// Dump numbers the dumps of a ring from 1. It is 0 for a recording on disk.
	Dump uint64
	// CompleteFrom is the time from which a ring's dump has all events, in Unix nanoseconds, or 0 if the ring
	// has dropped none. On disk it is that from which the earlier chunks have none, or 0 if that is not known.
	CompleteFrom int64
	// Serial numbers the chunks of a recording on disk from 1. It is 0 for a ring.
	Serial uint64
	// Verdict is not 0 in chunks that were cut from overlapping recordings of one process.
	// Those that have the same number have been judged together, and repeat no event.
	Verdict uint64
	// Excerpt says that a filter chose the events. Salvaged says that they are all that
	// could be read of a damaged or unfinished chunk.
	Excerpt, Salvaged bool
	// HasEveryChunk says that an excerpt leaves out only events. Any other also lacks the chunks in which it chose none.
	HasEveryChunk bool
	// Scrub is not 0 in a chunk that a scrubber wrote. Its events then differ from those of other copies,
	// and its runs mean something only beside those of chunks with the same number.
	Scrub uint64
	// Retained is 0 in an ordinary chunk. In any other it is the id of the one event type that the chunk holds.
	// The chunks of each such type are a series of their own, to which Dump, CompleteFrom, Serial and streams refer.
	Retained uint64
}

// HasOwnShares reports whether the chunk lacks events from which a reader would work out
// its shares, and so has them in its manifest.
func (o *Origin) HasOwnShares() bool { return o.Excerpt || o.Verdict != 0 }

// A Run is adjacent bytes of a chunk that are also adjacent in a stream: a sequence of
// records that a recording only ever appends to. A chunk on disk is a stream, and so is
// each block of a ring. A stream and an offset in it thus name an event in every copy.
type Run struct {
	Stream uint64
	At     int // in the stream
	Offset int // in the chunk
	Size   int
}

// The manifest holds, after its magic and version: the offset of the first run in four
// bytes, the origin, the runs, the shares and the throttled types. Runs follow each other
// without gaps.
const (
	manifestMagic = "eventgen\x02"
	// originRoom bounds the bytes from the start of the chunk to the end of the origin.
	originRoom = 256
)

// flags returns what the manifest has a bit for, from the lowest.
func (o *Origin) flags() []*bool { return []*bool{&o.Excerpt, &o.Salvaged, &o.HasEveryChunk} }

// extras returns the numbers that follow the flags unless they are 0. Each has a bit that says so, from firstExtra.
func (o *Origin) extras() []*uint64 { return []*uint64{&o.Scrub, &o.Retained} }

const firstExtra = 1 << 4

// encode returns the record. Offsets count from the first run, which begins gap bytes
// after the record.
func (m *Manifest) encode(gap int) ([]byte, error) {
	b := append(openRecord(nil, metadataID), manifestMagic+"\x00\x00\x00\x00"...)
	for _, text := range []string{m.Process, m.RecordingID} {
		b = append(wire.AppendVarint(b, uint64(len(text))), text...)
	}
	var flags uint64
	for bit, set := range m.flags() {
		if *set {
			flags |= 1 << bit
		}
	}
	var extras []uint64
	for bit, n := range m.extras() {
		if *n != 0 {
			flags, extras = flags|firstExtra<<bit, append(extras, *n)
		}
	}
	numbers := slices.Concat([]uint64{uint64(m.Began), m.Dump, uint64(m.CompleteFrom), m.Serial, m.Verdict, flags}, extras, []uint64{uint64(len(m.Runs))})
	for _, r := range m.Runs {
		numbers = append(numbers, r.Stream, uint64(r.At), uint64(r.Size))
	}
	numbers = append(numbers, uint64(len(m.Shares)))
	for _, place := range slices.Sorted(maps.Keys(m.Shares)) {
		numbers = append(numbers, uint64(place), m.Shares[place])
	}
	numbers = append(append(numbers, uint64(len(m.Throttled))), m.Throttled...)
	for _, n := range numbers {
		b = wire.AppendVarint(b, n)
	}
	if len(b) > maxRecordSize {
		return nil, errRecordTooLarge
	}
	putSize(b, len(b))
	binary.BigEndian.PutUint32(b[padSize+len(manifestMagic):], uint32(headerSize+len(b)+gap))
	return b, nil
}

// decodeOrigin reads the start of a manifest from the first size bytes of a chunk. It
// returns the offset of the first run, and a decoder for the rest or nil if there is none.
func decodeOrigin(data span, size int) (o Origin, base int, rest *metadataDecoder) {
	const body = headerSize + padSize + len(manifestMagic) + 4
	if size < body || string(data[headerSize+padSize-1:body-4]) != "\x00"+manifestMagic {
		return Origin{}, 0, nil
	}
	length, _ := varint(data, headerSize)
	d := &metadataDecoder{data: data, pos: body, limit: min(size, headerSize+int(min(length, maxRecordSize)))}
	text := func() string {
		n := d.count()
		d.pos += n
		if d.err != nil {
			return ""
		}
		return string(data[d.pos-n : d.pos])
	}
	o = Origin{Process: text(), RecordingID: text(), Began: int64(d.number()), Dump: d.number(), CompleteFrom: int64(d.number()), Serial: d.number(), Verdict: d.number()}
	flags := d.number()
	for bit, set := range o.flags() {
		*set = flags>>bit&1 != 0
	}
	for bit, n := range o.extras() {
		if flags&(firstExtra<<bit) != 0 {
			*n = d.number()
		}
	}
	if d.err != nil || d.pos > originRoom {
		return Origin{}, 0, nil
	}
	return o, int(binary.BigEndian.Uint32(data[body-4:]) & invalid), d
}

// loadManifest takes what follows the origin only if all of it can be read.
func (c *Chunk) loadManifest() {
	origin, base, d := decodeOrigin(c.data, c.size)
	c.Manifest.Origin = origin
	if d == nil {
		return
	}
	upTo := func(limit int) int { return int(min(d.number(), uint64(limit))) }
	var runs []Run
	for n, offset := d.count(), base; n > 0 && d.err == nil; n-- {
		r := Run{Stream: d.number(), At: upTo(MaxChunkSize), Offset: offset}
		r.Size = upTo(invalid - max(offset, r.At))
		runs, offset = append(runs, r), offset+r.Size
	}
	shares := map[Place]uint64{}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		place := Place(base + upTo(invalid-base))
		shares[place] = d.number()
	}
	var throttled []uint64
	for n := d.count(); n > 0 && d.err == nil; n-- {
		throttled = append(throttled, d.number())
	}
	if d.err == nil {
		c.Manifest = Manifest{origin, runs, shares, throttled}
	}
}

// A Tracer finds the runs that some of a chunk's events make up.
type Tracer struct {
	// Runs hold the events that have been added, and nothing else.
	Runs []Run
	// Failed says that the manifest did not cover one of them.
	Failed bool
	left   []Run // of the manifest
}

// NewTracer returns a tracer for the chunk's events.
func (c *Chunk) NewTracer() *Tracer {
	return &Tracer{left: c.Manifest.Runs, Failed: len(c.Manifest.Runs) == 0}
}

// Add takes the next event, in the order of the file.
func (t *Tracer) Add(e Event) {
	from, to := int(e.start), int(e.end)
	for len(t.left) > 0 && t.left[0].Offset+t.left[0].Size < to {
		t.left = t.left[1:]
	}
	if len(t.left) == 0 || from < t.left[0].Offset {
		t.Failed = true
		return
	}
	within := &t.left[0]
	if n := len(t.Runs); n > 0 && from > within.Offset && t.Runs[n-1].Offset+t.Runs[n-1].Size == from {
		t.Runs[n-1].Size += to - from
	} else {
		t.Runs = append(t.Runs, Run{Stream: within.Stream, At: within.At + from - within.Offset, Offset: from, Size: to - from})
	}
}

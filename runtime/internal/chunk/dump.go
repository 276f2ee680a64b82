package chunk

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Dump writes segments that are in memory as finished chunks.
type Dump struct {
	Notes     *Notes
	Buffer    *buffer.Buffer
	ChunkSize int
	// Serialize runs the serializers of pools. A dump asks for each pool once.
	Serialize func([]*pool.Pool) (Tables, error)
	// The times are in Unix nanoseconds. If Since is not 0, the segments hold all that came after it.
	// Events that ended before Cutoff are left out.
	Since, Cutoff, Now int64
	// Earlier, if not nil, is what the file has from earlier dumps of the buffer. The dump leaves
	// that out, and adds to it.
	Earlier *Dumped
	// Work is listed in the last chunk.
	Work Moment

	// Failed holds the errors of Serialize and of damaged segments, after which the dump goes on.
	Failed error
	tables Tables
}

// Dumped says how much of a buffer's blocks is in a file, as of a time in Unix nanoseconds.
type Dumped struct {
	until int64
	// blocks are those of the last dump. The next may bring a snapshot from before that, and with it some of older.
	blocks, older map[uint64]dumpedBlock
}

// A dumpedBlock has the bytes of its records, and those of the events that they became.
type dumpedBlock struct{ records, events int }

// Write writes at least one chunk, and releases the segments.
func (d *Dump) Write(w io.Writer, segments []buffer.Segment) error {
	manifest := d.Notes.Manifest()
	manifest.Dump, manifest.CompleteFrom = d.Notes.dumps.Add(1), d.Buffer.Counts().CompleteFrom
	if d.Cutoff > d.Notes.Began {
		manifest.CompleteFrom = max(manifest.CompleteFrom, d.Cutoff)
	}
	dumped := cmp.Or(d.Earlier, new(Dumped))
	earlier, earliest := map[uint64]dumpedBlock{}, max(d.Cutoff, dumped.until+1)
	maps.Copy(earlier, dumped.older)
	maps.Copy(earlier, dumped.blocks)
	manifest.CompleteFrom = max(manifest.CompleteFrom, dumped.until)
	*dumped = Dumped{d.Now, map[uint64]dumpedBlock{}, dumped.blocks}
	segments = slices.DeleteFunc(segments, func(s buffer.Segment) bool {
		known, ok := earlier[s.Block]
		if ok = ok && known.records >= s.Size(); ok {
			dumped.blocks[s.Block] = known
			d.Buffer.Release(s)
		}
		return ok
	})
	start := min(d.Now, max(cmp.Or(d.Since, d.Now), earliest))
	size, largest := 0, 0
	for _, s := range segments {
		start, size, largest = min(start, max(s.Opened, earliest)), size+s.Size(), max(largest, s.Size())
	}
	d.tables = Tables{}
	defer func() { d.Buffer.Release(segments...) }() // after an error, or if w panics

	c := draft{Maker: NewMaker(d.Notes, false), events: make([]byte, 0, min(size, d.ChunkSize+largest))}
	for converted := range new(Converter).All(segments, registry.All().Shapes) {
		if c.isFull(d.ChunkSize) {
			end := max(start+1, converted.Opened) // readers drop a chunk that starts with another
			if err := d.finish(w, &c, manifest, start, end, nil, Told{WithoutCounts: true}); err != nil {
				return err
			}
			c, start = draft{Maker: NewMaker(d.Notes, false), events: c.events[:0]}, end
		}
		if converted.Damaged {
			d.Failed = errors.Join(d.Failed, buffer.ErrDamaged)
		}
		c.add(converted, earlier[converted.Block].events, d.Cutoff)
		dumped.blocks[converted.Block] = dumpedBlock{converted.Size(), len(converted.Bytes)}
		d.Buffer.Release(segments[0])
		segments = segments[1:]
	}
	return d.finish(w, &c, manifest, start, max(start, d.Now), c.AddMoment(d.Work), Told{})
}

func (d *Dump) finish(w io.Writer, c *draft, manifest jfr.Manifest, start, end int64, work []byte, told Told) error {
	for pools := c.Unresolved(false); len(pools) > 0; pools = c.Unresolved(false) {
		tables, err := d.Serialize(slices.DeleteFunc(pools, func(p *pool.Pool) bool {
			_, known := d.tables[p]
			return known
		}))
		d.Failed = errors.Join(d.Failed, err)
		maps.Copy(d.tables, tables)
		c.Resolve(d.tables)
	}
	part := c.Next(start, d.Now, told, true)
	part.Notes = slices.Concat(d.Notes.Introduction(start), part.Notes, work)
	return c.write(w, jfr.Contents{Start: start, End: end, Manifest: manifest}, part, d.Notes.streams.Add(1))
}

package flight

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Dump writes all that the recording holds as a file that is complete in itself.
// Commits go on meanwhile, and so may other dumps. It also works after Stop.
//
// If the error is [ErrCallback], the dump is whole but for what the callback
// should have given.
func (r *Recording) Dump(w io.Writer) error {
	if !r.exists() {
		return ErrNotRunning
	}
	return r.dump(w, nil, request{dump: math.MaxInt64})
}

// dump adds to a ring's dump the earlier segments that it has overwritten since,
// and releases them. The request is for a recording on disk.
func (r *Recording) dump(w io.Writer, earlier []buffer.Segment, q request) error {
	var failed, err error
	if r.disk == nil {
		failed, err = r.dumpRing(w, earlier)
	} else {
		failed, err = r.dumpFiles(w, q)
	}
	if err != nil {
		return err
	}
	return failed
}

// onlyCallbacks reports whether a dump that returned err was written.
func onlyCallbacks(err error) bool { return err == nil || errors.Is(err, ErrCallback) }

// dumpFiles returns the failures of callbacks apart from any other error.
func (r *Recording) dumpFiles(w io.Writer, q request) (failed, err error) {
	q.end = endChunk
	a, failed := r.rotate(q)
	if errors.Is(failed, ErrNotRunning) {
		if failed = nil; r.disk.counts().final {
			return nil, errStalled
		}
		a.parts, a.err = r.disk.writer.store.parts(q.dump) // the drain has ended
	}
	defer closeParts(a.parts)
	for i, p := range a.parts {
		if i == len(a.parts)-1 { // or the dump would look like what a killed process left
			p.Reader = jfr.AsLast(p.Reader)
		}
		if _, err := io.Copy(w, p); err != nil {
			return nil, err
		}
	}
	if a.err == nil && len(a.parts) == 0 {
		return nil, errors.New("none of the recording's files is left")
	}
	return failed, a.err
}

func (r *Recording) dumpRing(w io.Writer, earlier []buffer.Segment) (failed, err error) {
	segments, values, failed := r.snapshot()
	blocks := map[uint64]bool{}
	for _, s := range segments {
		blocks[s.Block] = true
	}
	for _, s := range slices.Backward(earlier) {
		if blocks[s.Block] {
			r.buffer.Release(s)
		} else {
			segments = slices.Insert(segments, 0, s)
		}
	}
	d := dumper{r: r, buffer: r.buffer, values: values, withCounts: true}
	if r.Stats().Overwritten == 0 {
		d.since = r.started.UnixNano()
	}
	if r.options.MaxAge > 0 {
		d.cutoff = time.Now().Add(-r.options.MaxAge).UnixNano()
	}
	err = d.write(w, segments)
	return errors.Join(failed, d.failed), err
}

// snapshot ends a ring's chunk and returns all that the ring holds.
func (r *Recording) snapshot() ([]buffer.Segment, tables, error) {
	r.edge.Lock()
	defer r.edge.Unlock()
	if r.hasStopped() {
		return r.buffer.Snapshot(), maps.Clone(r.finalTables), nil
	}
	// The events that began the chunk may have left the ring, and a dump needs them.
	again := r.Stats().Overwritten != r.overwritten || r.options.MaxAge > 0 && time.Since(r.begunAt) > r.options.MaxAge
	failed := r.fire(func(p settings.Periodic) bool { return p.End || p.Begin && again })
	segments := r.buffer.Snapshot()
	r.beginChunk()
	return segments, tables{}, failed
}

// A dumper writes segments that are in memory as finished chunks.
type dumper struct {
	r      *Recording
	buffer *buffer.Buffer
	// values are those of the serializers that have run. Each runs once for a dump.
	values     tables
	since      int64 // if not 0, the segments hold all that came after
	cutoff     int64 // events that ended before are left out
	withCounts bool
	failed     error
}

// The notes of each dumped chunk are a stream of their own, numbered apart from blocks.
const firstNoteStream = 1 << 55

// write releases the segments.
func (d *dumper) write(w io.Writer, segments []buffer.Segment) error {
	defer func() { d.buffer.Release(segments...) }()
	now := cmp.Or(d.r.ended.Load(), sys.UnixNow())
	manifest := d.r.manifest()
	manifest.Dump, manifest.CompleteFrom = d.r.dumps.Add(1), d.buffer.CompleteFrom()
	if d.cutoff > d.r.began {
		manifest.CompleteFrom = max(manifest.CompleteFrom, d.cutoff)
	}
	start := min(now, max(cmp.Or(d.since, now), d.cutoff))
	for _, s := range segments {
		start = min(start, max(s.Opened, d.cutoff))
	}
	for first := true; first || len(segments) > 0; first = false {
		c := newChunk()
		c.declare()
		contents := jfr.Contents{Start: start, End: max(start, now), Events: [][]byte{nil}, Manifest: manifest}
		contents.Runs = []jfr.Run{{}}
		taken, size := 0, 0
		for ; taken < len(segments) && int64(size+c.fresh.size) < d.r.options.ChunkSize || taken == 0 && len(segments) > 0; taken++ {
			s := segments[taken]
			runs := d.recent(s, c.declared.Events)
			if len(runs) > 0 {
				c.add(s)
				size += len(s.Records)
			}
			for _, run := range runs {
				contents.Events, contents.Runs = append(contents.Events, s.Records[run.At:][:run.Size]), append(contents.Runs, run)
			}
		}
		d.resolve(c)
		notes, _ := d.r.appendSettings(d.r.appendIntroduction(nil, start), start, 0)
		if taken < len(segments) {
			contents.End = max(start+1, segments[taken].Opened) // readers drop a chunk that starts with another
		} else if d.withCounts {
			notes, _ = d.r.appendCounts(notes, now, noted{})
		}
		c.declare()
		contents.Events[0], contents.Metadata, contents.Pools = notes, c.metadata(), c.takePools()
		contents.Runs[0] = jfr.Run{Stream: firstNoteStream + d.r.noteStreams.Add(1), Size: len(notes)}
		if err := jfr.WriteChunk(w, contents); err != nil {
			return err
		}
		d.buffer.Release(segments[:taken]...)
		segments, start = segments[taken:], contents.End
	}
	return nil
}

// recent returns the runs of events in a segment that are young enough.
func (d *dumper) recent(s buffer.Segment, events []*registry.Event) (runs []jfr.Run) {
	if d.cutoff == 0 {
		return []jfr.Run{{Stream: s.Block, Size: len(s.Records)}}
	}
	jfr.SelectRecords(s.Records, func(typeID uint64, start, duration int64) bool {
		if events[typeID-registry.FirstEventID].Prefix.HasDuration {
			start += duration
		}
		return start >= d.cutoff
	}, func(from, to int) { runs = append(runs, jfr.Run{Stream: s.Block, At: from, Size: to - from}) })
	return runs
}

func (d *dumper) resolve(c *chunk) {
	for pools := c.unresolved(false); len(pools) > 0; pools = c.unresolved(false) {
		values, err := d.r.serialize(slices.DeleteFunc(pools, d.values.has))
		d.failed = errors.Join(d.failed, err)
		maps.Copy(d.values, values)
		c.resolve(d.values)
	}
}

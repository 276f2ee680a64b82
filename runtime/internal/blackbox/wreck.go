package blackbox

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/packing"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/traceback"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A wreck is the box of a dead process, as far as it is needed before its blocks are read.
type wreck struct {
	Identity
	Pulse
	contents *shm.Contents
	// isPartial says that events are missing which cannot be counted.
	isPartial bool
	// refusals has those of each throttle.
	refusals []chunk.Refusals
	// output is the text of the crash.
	output  string
	salvage chunk.Salvage
	// lanes has the recording's own last, as in a dump.
	lanes []*wreckedLane
}

type wreckedLane struct {
	opening
	position
	remains *buffer.Remains
}

// cell fails for one that is missing.
func cell(contents *shm.Contents, kind, index uint32, code func(*packing.Coder)) error {
	data, err := contents.Cell(shm.Name{Kind: kind, Index: index})
	if _, ok := packing.Read(data, code); err != nil || !ok {
		return shm.ErrDamaged
	}
	return nil
}

func readIdentity(contents *shm.Contents) (id Identity, err error) {
	err = cell(contents, identityCell, 0, id.code)
	if err == nil && (!slices.Contains([]string{jfr.InFile, jfr.InFolder, jfr.InMemory}, id.Kind) || id.ChunkSize <= 0 || id.Mode.Perm() != id.Mode) {
		err = shm.ErrDamaged
	}
	return id, err
}

// readWreck takes the time at which the file was last written. It returns nil for a process that died before it had begun to record.
func readWreck(contents *shm.Contents, id Identity, written time.Time) (*wreck, error) {
	w := &wreck{Identity: id, contents: contents, output: contents.Output(), isPartial: contents.Spilled}
	packed, err := contents.Cell(shm.Name{Kind: declarationsCell})
	if err != nil {
		return nil, err
	}
	for index := uint32(0); len(w.extents(openingCell, index)) > 0; index++ {
		l, err := w.readLane(index)
		if err != nil {
			return nil, err
		}
		if l != nil {
			w.lanes = slices.Insert(w.lanes, 0, l)
		}
	}
	switch hasOwnLane := len(w.lanes) > 0 && w.own().retainedID == 0; {
	case packed == nil && (!hasOwnLane || w.own().remains.IsEmpty()):
		return nil, nil
	case !hasOwnLane:
		return nil, shm.ErrDamaged
	}
	declarations, err := chunk.UnpackDeclarations(packed)
	if err = cmp.Or(err, cell(contents, pulseCell, 0, w.Pulse.code)); err != nil {
		return nil, err
	}
	w.salvage = chunk.Salvage{Declarations: declarations, ChunkSize: id.ChunkSize, Alive: w.Time, Now: max(w.Time, time.Now().UnixNano())}
	if id.MaxAge > 0 {
		w.salvage.Cutoff = w.Time - int64(id.MaxAge)
	}
	for _, l := range w.lanes {
		w.salvage.Last, w.salvage.Alive = max(w.salvage.Last, l.End), max(w.salvage.Alive, l.End)
	}
	// The text of a crash was the last write, unless the file has been touched since.
	if w.output != "" && written.UnixNano()-w.Time < int64(10*time.Second) {
		w.salvage.Alive = max(w.salvage.Alive, written.UnixNano())
	}
	return w, cmp.Or(w.readValues(), w.readWork(), w.readRefusals())
}

func (w *wreck) own() *wreckedLane { return w.lanes[len(w.lanes)-1] }

func (w *wreck) extents[K ~int | ~uint32](kind K, index uint32) (list []buffer.Extent) {
	for _, body := range w.contents.Extents[shm.Name{Kind: uint32(kind), Index: index}] {
		list = append(list, body)
	}
	return list
}

// readLane returns nil for one that had no memory yet, or none in the file.
func (w *wreck) readLane(index uint32) (*wreckedLane, error) {
	ledger, blocks := w.extents(buffer.Ledger, index), append(w.extents(buffer.Blocks, index), w.extents(buffer.ExtraBlocks, index)...)
	if len(ledger) == 0 {
		return nil, nil
	}
	l := new(wreckedLane)
	remains, err := buffer.ReadRemains(ledger[0], blocks)
	if err = cmp.Or(err, cell(w.contents, openingCell, index, l.opening.code), cell(w.contents, positionCell, index, l.position.code)); err != nil {
		return nil, err
	}
	l.remains, remains.Spilled = remains, w.contents.Spilled
	return l, nil
}

func (w *wreck) readValues() error {
	pools := w.salvage.Declarations.BasePools()
	w.salvage.Tables = chunk.Tables{}
	for _, p := range pools {
		data, err := w.contents.Cell(shm.Name{Kind: valuesCell, Index: uint32(p.Index)})
		table, ok := pool.Unpack(data, pools)
		if err != nil || !ok {
			return shm.ErrDamaged
		}
		w.salvage.Tables[p] = table
	}
	return nil
}

func (w *wreck) readRefusals() error {
	for _, t := range w.salvage.Declarations.Events {
		for _, extent := range w.extents(refusalsExtent, uint32(t.ID)) {
			counts := registry.NewRefusals(nil)
			if _, err := extent.ReadAt(counts.Bytes(), 0); err != nil {
				return shm.ErrDamaged
			}
			if count := counts.Count(); count > 0 {
				w.refusals = append(w.refusals, chunk.Refusals{Type: t, Untold: count, Pending: counts.Pending()})
			}
		}
	}
	return nil
}

func (w *wreck) readWork() (err error) {
	if slots := w.extents(buffer.BoardSlots, 0); len(slots) > 0 {
		w.salvage.Work, err = buffer.ReadList(slots[0], append(w.extents(buffer.BoardValues, 0), nil)[0], w.salvage.Declarations.BasePools())
	}
	return err
}

// write writes the chunks of a lane.
func (w *wreck) write(to io.Writer, l *wreckedLane, revealed bool) error {
	const lastDump = 1 << 31
	series := chunk.Series{Opening: l.notes, Remains: l.remains, Revealed: revealed}
	m := &series.Manifest
	m.Process, m.RecordingID, m.Began, m.Retained, m.Salvaged = w.Process, w.ID, w.Began, l.retainedID, w.isPartial
	for _, r := range w.refusals {
		m.Throttled = append(m.Throttled, r.Type.ID)
	}
	switch {
	case w.Kind == jfr.InMemory:
		if m.Dump, m.CompleteFrom = lastDump, l.remains.CompleteFrom; w.salvage.Cutoff > w.Began {
			m.CompleteFrom = max(m.CompleteFrom, w.salvage.Cutoff)
		}
	case l.IsUsed:
		m.Serial, m.CompleteFrom = l.Serial+1, l.WrittenUntil
	default:
		m.Serial, m.CompleteFrom = max(1, l.Serial), l.WrittenUntil
	}
	if l == w.own() {
		given := l.Given(revealed)
		series.Crash = &chunk.Crash{Losses: w.untoldLosses(given.Lost)}
		for _, r := range w.refusals {
			r.Untold -= min(r.Untold, given.Refused[r.Type.Name])
			series.Crash.Refusals = append(series.Crash.Refusals, r)
		}
		series.Crash.Message, series.Crash.Traceback = traceback.OfCrash(w.output, w.Shows)
	}
	return w.salvage.Write(to, series)
}

// writeAll writes all lanes of a ring.
func (w *wreck) writeAll(to io.Writer) error {
	for _, l := range w.lanes {
		if err := w.write(to, l, false); err != nil {
			return err
		}
	}
	return nil
}

// untoldLosses takes the buffers' counts, which are exact, and the writer's as of its last flush.
func (w *wreck) untoldLosses(given map[string]uint64) map[string]uint64 {
	lost := map[string]uint64{}
	for _, l := range w.lanes {
		for cause, count := range l.remains.Lost {
			lost[buffer.Cause(cause).String()] += count
		}
	}
	for _, l := range w.lanes {
		for cause, count := range l.lost {
			lost[cause] = max(lost[cause], count)
		}
	}
	for cause, told := range given {
		lost[cause] -= min(lost[cause], told)
	}
	maps.DeleteFunc(lost, func(_ string, count uint64) bool { return count == 0 })
	return lost
}

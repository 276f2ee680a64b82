package buffer

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// ErrDamaged says that a buffer's memory is not as a committer could have left it.
var ErrDamaged = errors.New("the buffer's memory has been damaged")

// Remains are what a dead process has left of a buffer. Nothing in them is taken on trust.
type Remains struct {
	// Spilled is for the caller to set, if some blocks were in private memory, and so may be missing.
	Spilled bool
	// CompleteFrom is as in [Counts].
	CompleteFrom int64
	// Lost is by Cause.
	Lost [causes]uint64

	blockSize int
	// heads has the first block of each chain, oldest first, and parts all blocks.
	heads []leftBlock
	parts map[partName]leftBlock
}

// An Extent is a region of a dead process's shared memory.
type Extent interface {
	io.ReaderAt
	Size() int64
}

type leftBlock struct {
	label
	extent Extent
	offset int64 // of the data
}

type partName struct {
	role  role
	owner uint64 // the serial of a chain or a table
	part  uint32
}

// read returns a struct that holds only numbers, from the start of an extent.
func read[T any](from io.ReaderAt) (*T, error) {
	v := new(T)
	if _, err := from.ReadAt(sys.BytesOf(v), 0); err != nil {
		return nil, ErrDamaged
	}
	return v, nil
}

// ReadRemains takes the parts Ledger, Blocks and ExtraBlocks. It reads only labels.
func ReadRemains(ledgerPart Extent, blockParts []Extent) (*Remains, error) {
	l, err := read[ledger](ledgerPart)
	if err != nil || len(blockParts) > 0 && (l.stride < minBlockSize || l.stride > maxBlockSize) {
		return nil, ErrDamaged
	}
	r := &Remains{CompleteFrom: l.overwrittenUntil, Lost: l.lost, blockSize: int(l.stride) - labelSize, parts: map[partName]leftBlock{}}
	for _, extent := range blockParts {
		for offset := int64(0); offset+int64(l.stride) <= extent.Size(); offset += int64(l.stride) {
			found, err := read[label](io.NewSectionReader(extent, offset, int64(labelSize)))
			if err != nil || found.role > page {
				return nil, ErrDamaged
			}
			r.add(leftBlock{*found, extent, offset + int64(labelSize)})
		}
	}
	slices.SortFunc(r.heads, func(a, b leftBlock) int {
		return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.serial, b.serial))
	}) // so each table is read once
	return r, nil
}

func (r *Remains) add(blk leftBlock) {
	switch blk.role {
	case page:
		r.parts[partName{page, blk.table, blk.part}] = blk
	case records:
		r.parts[partName{records, blk.serial, blk.part}] = blk
		if blk.part == 0 && blk.published != blk.gone {
			r.heads = append(r.heads, blk)
		}
	}
}

// IsEmpty reports whether no records are left.
func (r *Remains) IsEmpty() bool { return len(r.heads) == 0 }

// Segments returns the records that are not gone, a few blocks at a time, and oldest first. It leaves out those that
// were due if they were revealed. The segments need no release, and are valid until the loop goes on.
func (r *Remains) Segments(revealed bool) iter.Seq2[[]Segment, error] {
	// A record's references take up to eight times the room that they do in a file.
	const batchSize, maxRecord = 4 << 20, 10 * pool.MaxSize
	return func(yield func([]Segment, error) bool) {
		var batch []Segment
		var values Values
		memory, table := make([]byte, 0, min(batchSize, len(r.heads)*r.blockSize)), uint64(0)
		for _, head := range r.heads {
			if revealed {
				head.gone = max(head.gone, head.due)
			}
			from, to := int(uint32(head.gone)), int(uint32(head.published))
			if head.published < head.gone || from < 0 || from > to || to > len(r.parts)*r.blockSize && !r.Spilled || to > maxRecord {
				yield(nil, ErrDamaged)
				return
			}
			if len(batch) > 0 && (to+overrun > cap(memory)-len(memory) || head.table != table) {
				if !yield(batch, nil) {
					return
				}
				batch, memory = batch[:0], memory[:0]
			}
			if head.table != table {
				values, table = r.table(head.table), head.table
			}
			memory = slices.Grow(memory, to+overrun)
			data := memory[len(memory):][:to+overrun]
			if !r.readParts(partName{records, head.serial, 0}, data[:to]) {
				if r.Spilled {
					continue
				}
				yield(nil, ErrDamaged)
				return
			}
			memory = memory[:len(memory)+len(data)]
			events := int(uint32(head.published/oneEvent-head.gone/oneEvent) % (1 << 31))
			batch = append(batch, Segment{Events: events, Values: values, Opened: head.opened, Block: head.serial, MayLackValues: r.Spilled, block: &Block{data: data}, from: from, to: to})
		}
		yield(batch, nil)
	}
}

// readParts fills data from a block and those that follow it, and reports whether all are there.
func (r *Remains) readParts(name partName, data []byte) bool {
	for piece := range slices.Chunk(data, r.blockSize) {
		blk, found := r.parts[name]
		if !found {
			return false
		}
		if _, err := blk.extent.ReadAt(piece, blk.offset); err != nil {
			return false
		}
		name.part++
	}
	return true
}

// table returns the pages up to the first that is missing.
func (r *Remains) table(serial uint64) (v Values) {
	for name := (partName{page, serial, 0}); r.parts[name].role == page; name.part++ {
		blk := &Block{data: make([]byte, r.blockSize)}
		if !r.readParts(name, blk.data) {
			break
		}
		v.pages = append(v.pages, blk)
	}
	return v
}

package jfr

import (
	"encoding/binary"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// encoding says how a value is laid out.
type encoding uint8

const (
	wireStruct encoding = iota
	wireVarint          // also a pool key
	wireByte
	wireFloat
	wireDouble
	wireString
	wireArray
)

// invalid is the position after a value that is not sound. It is past any limit.
const invalid = 1<<31 - 1

// A span is a chunk's bytes, followed by at least overread more. Its skip methods
// return the position after a value, or one past limit if the value does not fit.
// Once they have passed a value, it can be decoded without further checks.
type span []byte

func (data span) skipFields(fields []Field, pos, limit int) int {
	for i := range fields {
		if size := data.usualSize(fields[i].wire, pos); size != unusual {
			pos += size
		} else {
			pos = data.skipField(&fields[i], pos, limit)
		}
		if pos > limit {
			return invalid
		}
	}
	return pos
}

// unusual is larger than any record that has a usual frame.
const unusual = 1 << 14

// usualSize returns the size of a number or a short string, and else unusual. Branches
// that predict well are quicker here than arithmetic on each size.
func (data span) usualSize(w encoding, pos int) int {
	switch word := binary.LittleEndian.Uint64(data[pos : pos+8]); {
	case w != wireVarint:
		if w == wireString && word&0x80ff == wire.TagUTF8 {
			return 2 + int(word>>8&0x7f)
		}
		return unusual
	case word&0x80 == 0:
		return 1
	case word&moreBits == moreBits:
		return 9
	default:
		return varintSize(word)
	}
}

func (data span) skipField(f *Field, pos, limit int) int {
	if !f.Array {
		return data.skipElement(f, pos, limit)
	}
	count, pos := varint(data, pos)
	// Every value takes a byte or more: the metadata has no empty inline struct.
	if pos > limit || count > uint64(limit-pos) {
		return invalid
	}
	if !f.Pooled && f.Type.wire == wireByte {
		return pos + int(count)
	}
	for ; count > 0 && pos <= limit; count-- {
		pos = data.skipElement(f, pos, limit)
	}
	return pos
}

func (data span) skipElement(f *Field, pos, limit int) int {
	if f.Pooled || f.Type.wire == wireVarint {
		return skipVarint(data, pos)
	}
	return data.skipValue(f.Type, pos, limit)
}

func (data span) skipValue(t *Type, pos, limit int) int {
	switch t.wire {
	case wireVarint:
		return skipVarint(data, pos)
	case wireByte:
		return pos + 1
	case wireFloat:
		return pos + 4
	case wireDouble:
		return pos + 8
	case wireString:
		return data.skipString(pos, limit)
	}
	return data.skipFields(t.Fields, pos, limit)
}

func (data span) skipString(pos, limit int) int {
	tag := data[pos]
	if tag <= wire.TagEmpty {
		return pos + 1
	}
	n, pos := varint(data, pos+1)
	switch {
	case tag == wire.TagPooled:
		return pos
	case tag > wire.TagLatin1 || pos > limit || n > uint64(limit-pos):
		return invalid
	case tag != wire.TagUTF16:
		return pos + int(n)
	}
	for ; n > 0 && pos <= limit; n-- {
		pos = skipVarint(data, pos)
	}
	return pos
}

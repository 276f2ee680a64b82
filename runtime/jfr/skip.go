package jfr

// wire says how a value is laid out.
type wire uint8

const (
	wireStruct wire = iota
	wireVarint      // also a pool key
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

func (data span) skipFields(t *Type, pos, limit int) int {
	for i := range t.Fields {
		if f := &t.Fields[i]; f.wire == wireVarint {
			pos = skipVarint(data, pos)
		} else {
			pos = data.skipField(f, pos, limit)
		}
		if pos > limit {
			return invalid
		}
	}
	return pos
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
	if f.Pooled {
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
	return data.skipFields(t, pos, limit)
}

func (data span) skipString(pos, limit int) int {
	tag := data[pos]
	if tag <= stringEmpty {
		return pos + 1
	}
	n, pos := varint(data, pos+1)
	switch {
	case tag == stringPooled:
		return pos
	case tag > stringLatin1 || pos > limit || n > uint64(limit-pos):
		return invalid
	case tag != stringUTF16:
		return pos + int(n)
	}
	for ; n > 0 && pos <= limit; n-- {
		pos = skipVarint(data, pos)
	}
	return pos
}

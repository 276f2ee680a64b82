package jfr

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// This file turns bytes that have been found sound into values.

// read returns the field at pos, and the position after it. It is a short way for
// the usual field, which it passes over only once.
func (f *Field) read(data span, pos int) (Value, int) {
	if f.wire != wireVarint {
		if f.wire == wireString && data.isShortText(pos) {
			return Value{f, 0, int32(pos), String}, pos + 2 + int(data[pos+1])
		}
		return f.at(pos), data.skipField(f, pos, f.chunk.size)
	}
	bits, end := varint(data, pos)
	if !f.Pooled {
		return f.number(bits, pos), end
	}
	if at := f.Type.constants.find(bits); at != 0 && f.kind == Struct && !f.Type.Simple {
		return Value{f, 0, int32(at), Struct}, end
	}
	return f.element(pos), end
}

// at returns the field at pos.
func (f *Field) at(pos int) Value {
	if f.Array {
		return Value{f, 0, int32(pos), Array}
	}
	return f.element(pos)
}

// isShortText tells the usual string: UTF-8, with a length of one byte.
func (data span) isShortText(pos int) bool {
	return binary.LittleEndian.Uint16(data[pos:pos+2])&0x80ff == wire.TagUTF8
}

// element returns the field at pos, or one element if it is an array.
func (f *Field) element(pos int) Value {
	data := f.chunk.data
	for range MaxNesting {
		if f.Pooled {
			key, _ := varint(data, pos)
			pos = f.Type.constants.find(key)
			if pos == 0 || key == NullElementKey && f.Array && f.optional {
				break
			}
		}
		switch f.Type.wire {
		case wireVarint:
			bits, _ := varint(data, pos)
			return f.number(bits, pos)
		case wireByte:
			return f.number(uint64(data[pos]), pos)
		case wireFloat:
			return f.float(uint64(binary.BigEndian.Uint32(data[pos:])), AbsentFloat, pos)
		case wireDouble:
			return f.float(binary.BigEndian.Uint64(data[pos:]), AbsentDouble, pos)
		case wireString:
			return f.text(pos)
		}
		if !f.Type.Simple {
			return Value{f, 0, int32(pos), Struct}
		}
		f = &f.Type.Fields[0]
		if f.Array {
			return Value{f, 0, int32(pos), Array}
		}
	}
	return Value{field: f}
}

func (f *Field) number(bits uint64, pos int) Value {
	if bits == AbsentLong && f.optional {
		return Value{field: f}
	}
	return Value{f, (bits&f.mask ^ f.sign) - f.sign, int32(pos), f.kind}
}

func (f *Field) float(bits, absent uint64, pos int) Value {
	if bits == absent && f.optional {
		return Value{field: f}
	}
	return Value{f, bits, int32(pos), Float}
}

func (f *Field) text(pos int) Value {
	data := f.chunk.data
	if data[pos] == wire.TagPooled {
		key, _ := varint(data, pos+1)
		pos = f.Type.constants.find(key)
	}
	if pos == 0 || data[pos] == wire.TagNull || f.withheld {
		return Value{field: f}
	}
	return Value{f, 0, int32(pos), String}
}

// text returns the sound string at pos as UTF-8.
func (data span) text(pos int) []byte {
	tag := data[pos]
	if tag < wire.TagUTF8 {
		return nil
	}
	n, pos := varint(data, pos+1)
	if tag == wire.TagUTF8 {
		return data[pos:][:n:n]
	}
	units := make([]uint16, n)
	for i := range units {
		unit := uint64(data[pos])
		if tag == wire.TagLatin1 {
			pos++
		} else {
			unit, pos = varint(data, pos)
		}
		units[i] = uint16(unit)
	}
	text := make([]byte, 0, n)
	for _, r := range utf16.Decode(units) {
		text = utf8.AppendRune(text, r)
	}
	return text
}

package jfr

import (
	"encoding/binary"
	"iter"
	"math"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind says which of a [Value]'s methods gives its content.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota // also a number that is absent
	Bool
	Int
	Uint
	Float
	String
	Duration
	Time
	Struct
	Array
)

func (k Kind) String() string {
	if k > Array {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return [...]string{"null", "boolean", "integer", "unsigned integer", "float", "string", "duration", "time", "struct", "array"}[k]
}

// A Value is the content of a field, with references followed and units resolved.
// A method that does not suit its Kind returns the zero value.
//
// References can form cycles, so a walk over all that a value holds needs a bound.
type Value struct {
	chunk *Chunk
	field *Field // nil for an event
	typ   *Type
	pos   int32
	kind  Kind
}

// value returns the field at pos, or with element set one element of it.
func (c *Chunk) value(f *Field, pos int, element bool) Value {
	for range MaxNesting {
		t := f.Type
		if f.Array && !element {
			return Value{c, f, t, int32(pos), Array}
		}
		if f.Pooled {
			key, _ := varint(c.data, pos)
			if pos = t.constants.find(key); pos == 0 || key == NullElementKey && f.Array && f.optional {
				break
			}
		}
		switch f.kind {
		case Struct:
			if t.Simple {
				f, element = &t.Fields[0], false
				continue
			}
		case String:
			if c.data[pos] == stringPooled {
				key, _ := varint(c.data, pos+1)
				pos = t.constants.find(key)
			}
			if pos == 0 || c.data[pos] == stringNull {
				return Value{chunk: c, field: f}
			}
		default:
			if f.optional && c.data.isAbsent(t, pos) {
				return Value{chunk: c, field: f}
			}
		}
		return Value{c, f, t, int32(pos), f.kind}
	}
	return Value{chunk: c, field: f}
}

func (data span) isAbsent(t *Type, pos int) bool {
	switch t.wire {
	case wireFloat:
		return binary.BigEndian.Uint32(data[pos:]) == AbsentFloat
	case wireDouble:
		return binary.BigEndian.Uint64(data[pos:]) == AbsentDouble
	}
	return string(data[pos:pos+9]) == "\x80\x80\x80\x80\x80\x80\x80\x80\x80" // AbsentLong
}

// Kind returns the kind of the value.
func (v Value) Kind() Kind { return v.kind }

// Type returns the type of the value, or of an array's elements. It is nil for Null.
func (v Value) Type() *Type { return v.typ }

// Descriptor returns the field that holds the value, whose annotations give its
// unit. It is nil for an event and for a field that does not exist.
func (v Value) Descriptor() *Field { return v.field }

// ID identifies a value within its chunk: two references to one pooled value have
// the same ID and Type.
func (v Value) ID() int { return int(v.pos) }

// integer returns a number widened to 64 bits according to its sign.
func (v Value) integer() int64 {
	bits := uint64(v.chunk.data[v.pos])
	if v.typ.wire == wireVarint {
		bits, _ = varint(v.chunk.data, int(v.pos))
	}
	unused := (64 - v.field.bits) & 63
	if v.field.unsigned || v.kind == Uint {
		return int64(bits << unused >> unused)
	}
	return int64(bits<<unused) >> unused
}

// Bool returns a Bool.
func (v Value) Bool() bool { return v.kind == Bool && v.chunk.data[v.pos] != 0 }

// Int returns an Int, the bits of a Uint, or the number that is recorded for a
// Duration or Time.
func (v Value) Int() int64 {
	if v.kind == Int || v.kind == Uint || v.kind == Duration || v.kind == Time {
		return v.integer()
	}
	return 0
}

// Uint returns a Uint, or the bits of an Int.
func (v Value) Uint() uint64 { return uint64(v.Int()) }

// Float returns a Float, Int or Uint.
func (v Value) Float() float64 {
	switch {
	case v.kind == Int:
		return float64(v.integer())
	case v.kind == Uint:
		return float64(uint64(v.integer()))
	case v.kind != Float:
		return 0
	case v.typ.wire == wireFloat:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(v.chunk.data[v.pos:])))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(v.chunk.data[v.pos:]))
}

// Duration returns a Duration, or the nearest that time.Duration can hold.
func (v Value) Duration() time.Duration {
	if v.kind != Duration {
		return 0
	}
	n, unit := time.Duration(v.integer()), v.field.unit
	switch {
	case unit == 0:
		return v.chunk.span(int64(n))
	case unit == 1:
		return n
	case n > math.MaxInt64/unit:
		return math.MaxInt64
	case n < math.MinInt64/unit:
		return math.MinInt64
	}
	return n * unit
}

// Time returns a Time.
func (v Value) Time() time.Time {
	switch {
	case v.kind != Time:
		return time.Time{}
	case v.field.unit == 0:
		return time.Unix(0, v.chunk.instant(v.integer()))
	case v.field.unit == time.Millisecond:
		return time.UnixMilli(v.integer())
	}
	return time.Unix(0, v.integer()*int64(v.field.unit))
}

// Text returns a String. Bytes that are not UTF-8 come back as they were written.
func (v Value) Text() string { return string(v.Bytes()) }

// Bytes returns a String, or an Array of bytes, without a copy where it can. The
// caller must not change the result.
func (v Value) Bytes() []byte {
	switch {
	case v.kind == String:
		return v.chunk.data.text(int(v.pos))
	case v.kind == Array && v.typ.wire == wireByte && !v.field.Pooled:
		n, pos := varint(v.chunk.data, int(v.pos))
		return v.chunk.data[pos:][:n:n]
	}
	return nil
}

// text returns the sound string at pos as UTF-8.
func (data span) text(pos int) []byte {
	tag := data[pos]
	if tag < stringUTF8 {
		return nil
	}
	n, pos := varint(data, pos+1)
	if tag == stringUTF8 {
		return data[pos:][:n:n]
	}
	units := make([]uint16, n)
	for i := range units {
		unit := uint64(data[pos])
		if tag == stringLatin1 {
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

// Field returns the named field of a Struct, which is Null if there is none.
func (v Value) Field(name string) Value {
	if v.kind == Struct {
		pos := int(v.pos)
		for i := range v.typ.Fields {
			f := &v.typ.Fields[i]
			if f.Name == name {
				return v.chunk.value(f, pos, false)
			}
			pos = v.chunk.next(f, pos)
		}
	}
	return Value{}
}

// Fields returns the fields of a Struct.
func (v Value) Fields() iter.Seq2[*Field, Value] {
	return func(yield func(*Field, Value) bool) {
		if v.kind != Struct {
			return
		}
		pos := int(v.pos)
		for i := range v.typ.Fields {
			f := &v.typ.Fields[i]
			if !yield(f, v.chunk.value(f, pos, false)) {
				return
			}
			pos = v.chunk.next(f, pos)
		}
	}
}

func (c *Chunk) next(f *Field, pos int) int {
	if f.wire == wireVarint {
		return skipVarint(c.data, pos)
	}
	return c.data.skipField(f, pos, c.size)
}

// Len returns the length of an Array.
func (v Value) Len() int {
	if v.kind != Array {
		return 0
	}
	n, _ := varint(v.chunk.data, int(v.pos))
	return int(n)
}

// Elements returns the elements of an Array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind != Array {
			return
		}
		n, pos := varint(v.chunk.data, int(v.pos))
		for ; n > 0 && yield(v.chunk.value(v.field, pos, true)); n-- {
			pos = v.chunk.data.skipElement(v.field, pos, v.chunk.size)
		}
	}
}

package jfr

import (
	"encoding/binary"
	"iter"
	"math"
	"strconv"
	"time"
)

// Kind says which of a [Value]'s methods gives its content.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota // also a number that is absent, and a value that is withheld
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
	// With no more members than these, a value stays in registers.
	field *Field
	bits  uint64 // of a number, widened according to its sign
	pos   int32
	kind  Kind
}

// Kind returns the kind of the value.
func (v Value) Kind() Kind { return v.kind }

// IsWithheld tells a Null that stands for a value which the recording left out.
func (v Value) IsWithheld() bool { return v.kind == Null && v.field.IsWithheld() }

// Type returns the type of the value, or of an array's elements. It is nil for Null.
func (v Value) Type() *Type {
	if v.kind == Null {
		return nil
	}
	return v.field.Type
}

// Descriptor returns the field that holds the value, whose annotations give its
// unit. That of an event has no name, and a field that does not exist has none.
func (v Value) Descriptor() *Field { return v.field }

// ID identifies a value within its chunk: two references to one pooled value have
// the same ID and Type.
func (v Value) ID() int { return int(v.pos) }

// Bool returns a Bool.
func (v Value) Bool() bool { return v.kind == Bool && v.bits != 0 }

// Int returns an Int, the bits of a Uint, or the number that is recorded for a
// Duration or Time.
func (v Value) Int() int64 {
	if v.kind == Bool || v.kind == Float {
		return 0
	}
	return int64(v.bits)
}

// Uint returns a Uint, or the bits of an Int.
func (v Value) Uint() uint64 { return uint64(v.Int()) }

// Float returns a Float, Int or Uint.
func (v Value) Float() float64 {
	switch {
	case v.kind == Int:
		return float64(int64(v.bits))
	case v.kind == Uint:
		return float64(v.bits)
	case v.kind != Float:
		return 0
	case v.field.Type.wire == wireFloat:
		return float64(math.Float32frombits(uint32(v.bits)))
	}
	return math.Float64frombits(v.bits)
}

// Duration returns a Duration, or the nearest that time.Duration can hold.
func (v Value) Duration() time.Duration {
	if v.kind != Duration {
		return 0
	}
	n, unit := time.Duration(v.bits), v.field.unit
	switch {
	case unit == 0:
		return v.field.chunk.span(int64(n))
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
		return time.Unix(0, v.field.chunk.instant(int64(v.bits)))
	case v.field.unit == time.Millisecond:
		return time.UnixMilli(int64(v.bits))
	}
	return time.Unix(0, int64(v.bits)*int64(v.field.unit))
}

// Text returns a String. Bytes that are not UTF-8 come back as they were written.
func (v Value) Text() string { return string(v.Bytes()) }

// Bytes returns a String, or an Array of bytes, without a copy where it can. The
// caller must not change the result.
func (v Value) Bytes() []byte {
	switch {
	case v.kind == String && v.field.chunk.data.isShortText(int(v.pos)):
		data, start := v.field.chunk.data, int(v.pos)+2
		end := start + int(data[start-1])
		return data[start:end:end]
	case v.kind == String:
		return v.field.chunk.data.text(int(v.pos))
	case v.kind == Array && v.field.Type.wire == wireByte && !v.field.Pooled:
		n, pos := varint(v.field.chunk.data, int(v.pos))
		return v.field.chunk.data[pos:][:n:n]
	}
	return nil
}

// Field returns the named field of a Struct, which is Null if there is none.
func (v Value) Field(name string) Value {
	if v.kind != Struct {
		return Value{}
	}
	return v.FieldAt(v.field.Type.FieldIndex(name))
}

// FieldAt returns a field of a Struct by its place in the type, or Null if there is none.
func (v Value) FieldAt(i int) Value {
	if v.kind != Struct || uint(i) >= uint(len(v.field.Type.Fields)) {
		return Value{}
	}
	c, fields := v.field.chunk, v.field.Type.Fields
	return fields[i].at(c.data.skipFields(fields[:i], int(v.pos), c.size))
}

// Fields returns the fields of a Struct.
func (v Value) Fields() iter.Seq2[*Field, Value] { return v.fieldsFrom(0, int(v.pos)) }

// fieldsFrom begins with the field that has the index first, and lies at start.
func (v Value) fieldsFrom(first, start int) iter.Seq2[*Field, Value] {
	return func(yield func(*Field, Value) bool) {
		if v.kind != Struct {
			return
		}
		data, fields, pos := v.field.chunk.data, v.field.Type.Fields[first:], start
		for i := range fields {
			// Small numbers, which no sign or width changes, are read without a call.
			f, opening := &fields[i], uint64(binary.LittleEndian.Uint16(data[pos:pos+2]))
			value := Value{f, opening & 0x7f, int32(pos), f.kind}
			switch {
			case f.wire != wireVarint || f.Pooled || opening&0x8080 == 0x8080:
				value, pos = f.read(data, pos)
			case opening&0x80 == 0:
				pos++
			default:
				value.bits, pos = value.bits|opening>>1&0x3f80, pos+2
			}
			if !yield(f, value) {
				return
			}
		}
	}
}

// Len returns the length of an Array.
func (v Value) Len() int {
	if v.kind != Array {
		return 0
	}
	n, _ := varint(v.field.chunk.data, int(v.pos))
	return int(n)
}

// Elements returns the elements of an Array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind != Array {
			return
		}
		c := v.field.chunk
		n, pos := varint(c.data, int(v.pos))
		for ; n > 0 && yield(v.field.element(pos)); n-- {
			pos = c.data.skipElement(v.field, pos, c.size)
		}
	}
}

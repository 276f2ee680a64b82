package load

import (
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// primitives has a reader for each Go type that a catalog's primitives map to.
var primitives = map[reflect.Type]reader{}

func primitive[T any](read func(*Decoder, jfr.Value) T) { primitives[reflect.TypeFor[T]()] = set(read) }

func init() {
	primitive(integer[int8])
	primitive(integer[int16])
	primitive(integer[int32])
	primitive(integer[int64])
	primitive(integer[uint8])
	primitive(integer[uint16])
	primitive(integer[uint32])
	primitive(integer[uint64])
	primitive(float[float32])
	primitive(float[float64])
	primitive((*Decoder).text)
	primitive(func(d *Decoder, v jfr.Value) bool { return d.is(v, jfr.Bool) && v.Bool() })
	primitive(func(d *Decoder, v jfr.Value) time.Duration { d.is(v, jfr.Duration); return v.Duration() })
	primitive(func(d *Decoder, v jfr.Value) time.Time { d.is(v, jfr.Time); return v.Time() })
	primitive(func(d *Decoder, v jfr.Value) (id [16]byte) { d.id(v, id[:]); return id })
	primitive(func(d *Decoder, v jfr.Value) (id [8]byte) { d.id(v, id[:]); return id })
	primitive(func(d *Decoder, v jfr.Value) error { // of which only the text was recorded
		if !d.is(v, jfr.String) {
			return nil
		}
		return errors.New(d.text(v))
	})
}

// is reports whether the value has one of the kinds, and fails on any other but Null.
func (d *Decoder) is(v jfr.Value, kinds ...jfr.Kind) bool {
	if slices.Contains(kinds, v.Kind()) {
		return true
	}
	if v.Kind() != jfr.Null {
		d.fail(fmt.Errorf("field %q is recorded as %v, and the catalog has %v", v.Descriptor().Name, v.Kind(), kinds[0]))
	}
	return false
}

// integer reads an integer of any width that fits T.
func integer[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](d *Decoder, v jfr.Value) T {
	if !d.is(v, jfr.Int, jfr.Uint) {
		return 0
	}
	n := v.Int()
	if negative := n < 0 && v.Kind() == jfr.Int; int64(T(n)) != n || (T(n) < 0) != negative {
		d.fail(fmt.Errorf("field %q holds a number that does not fit %T", v.Descriptor().Name, T(0)))
	}
	return T(n)
}

func float[T float32 | float64](d *Decoder, v jfr.Value) T {
	d.is(v, jfr.Float, jfr.Int, jfr.Uint)
	return T(v.Float())
}

func (d *Decoder) bytes(v jfr.Value) []byte {
	d.is(v, jfr.String)
	return v.Bytes()
}

// text reads a string or a symbol.
func (d *Decoder) text(v jfr.Value) string {
	const long = 256 // a longer one that many fields share is copied only once
	if text, ok := d.texts[v.ID()]; ok && v.Kind() == jfr.String {
		return text
	}
	text := string(d.bytes(v))
	if len(text) > long {
		d.texts[v.ID()] = text
	}
	return text
}

func (d *Decoder) id(v jfr.Value, id []byte) {
	if !d.is(v, jfr.String) {
		return
	}
	if digits := v.Bytes(); len(digits) == 2*len(id) {
		if _, err := hex.Decode(id, digits); err == nil {
			return
		}
	}
	d.fail(fmt.Errorf("field %q does not hold %d hex digits", v.Descriptor().Name, 2*len(id)))
}

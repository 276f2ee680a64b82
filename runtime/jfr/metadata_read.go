package jfr

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxNesting is how many levels of inline structs an event or a type may hold.
const MaxNesting = 32

var errMetadataCut = errors.New("it ends too soon")

// A metadataDecoder reads the tree of a metadata record. After an error it
// returns zeros, so its callers check once.
type metadataDecoder struct {
	data       span
	pos, limit int
	strings    []string
	err        error
}

func (d *metadataDecoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *metadataDecoder) number() (v uint64) {
	if d.err == nil {
		v, d.pos = varint(d.data, d.pos)
		if d.pos > d.limit {
			d.fail(errMetadataCut)
			return 0
		}
	}
	return v
}

// count reads the number of items that follow, each of which takes a byte or more.
func (d *metadataDecoder) count() int {
	n := d.number()
	if d.err != nil || n > uint64(d.limit-d.pos) {
		d.fail(errMetadataCut)
		return 0
	}
	return int(n)
}

func (d *metadataDecoder) string() string {
	i := d.number()
	if i >= uint64(len(d.strings)) {
		d.fail(fmt.Errorf("it has no string %d", i))
		return ""
	}
	return d.strings[i]
}

func (d *metadataDecoder) element(depth int) element {
	const maxDepth = 16
	if depth > maxDepth {
		d.fail(errors.New("it nests too deeply"))
	}
	e := element{name: d.string()}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		e.set(d.string(), d.string())
	}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		e.children = append(e.children, d.element(depth+1))
	}
	return e
}

func (e *element) get(key string) string {
	for i := 0; i < len(e.attributes); i += 2 {
		if e.attributes[i] == key {
			return e.attributes[i+1]
		}
	}
	return ""
}

// tree reads the body of a metadata record, and leaves pos at its end.
func (d *metadataDecoder) tree() element {
	for range 3 { // time, duration and id
		d.number()
	}
	for n := d.count(); n > 0; n-- {
		end := d.data.skipString(d.pos, d.limit)
		if end > d.limit {
			d.fail(errMetadataCut)
			return element{}
		}
		d.strings = append(d.strings, string(d.data.text(d.pos)))
		d.pos = end
	}
	return d.element(0)
}

// types returns those that the tree declares.
func (d *metadataDecoder) types() ([]*Type, map[uint64]*Type, error) {
	root := d.tree()
	if d.err != nil {
		return nil, nil, d.err
	}
	for _, child := range root.children {
		if child.name == "metadata" {
			return declare(child.children)
		}
	}
	return nil, nil, errors.New("it has no list of types")
}

// DecodeMetadata returns the types that [EncodeMetadata] has declared.
func DecodeMetadata(record []byte) ([]*Type, error) {
	d := metadataDecoder{data: append(slices.Clip(record), make([]byte, overread)...), pos: padSize, limit: len(record)}
	types, _, err := d.types()
	return types, err
}

// declare turns class elements into types that are safe to decode by.
func declare(classes []element) ([]*Type, map[uint64]*Type, error) {
	d := definer{byID: make(map[uint64]*Type, len(classes))}
	types := make([]*Type, len(classes))
	for i, class := range classes {
		id, err := strconv.ParseUint(class.get("id"), 10, 64)
		if err != nil {
			return nil, nil, fmt.Errorf("type %q has no id", class.get("name"))
		}
		t := &Type{ID: id, Index: i, Name: class.get("name"), Super: class.get("superType"), Simple: class.get("simpleType") == "true"}
		t.wire = primitives[t.Name].wire
		types[i], d.byID[id] = t, t
	}
	for i, class := range classes {
		d.define(types[i], class)
	}
	for _, t := range types {
		if d.err == nil {
			d.err = t.check()
		}
	}
	return types, d.byID, d.err
}

var primitives = map[string]struct {
	wire encoding
	kind Kind
	bits uint8
}{
	"boolean": {wireByte, Bool, 8}, "byte": {wireByte, Int, 8}, "char": {wireVarint, Uint, 16},
	"short": {wireVarint, Int, 16}, "int": {wireVarint, Int, 32}, "long": {wireVarint, Int, 64},
	"float": {wireFloat, Float, 32}, "double": {wireDouble, Float, 64}, "java.lang.String": {wireString, String, 0},
}

type definer struct {
	byID map[uint64]*Type
	err  error
}

func (d *definer) class(e *element) *Type {
	id, _ := strconv.ParseUint(e.get("class"), 10, 64)
	t := d.byID[id]
	if t == nil {
		d.err = fmt.Errorf("it uses type id %q and does not declare it", e.get("class"))
		return &Type{}
	}
	return t
}

func (d *definer) define(t *Type, class element) {
	t.Annotations = d.annotations(class)
	for _, child := range class.children {
		switch {
		case child.name == "field" && t.wire == wireStruct:
			dimension := child.get("dimension")
			f := Field{
				Name:        child.get("name"),
				Type:        d.class(&child),
				Array:       dimension != "" && dimension != "0",
				Pooled:      child.get("constantPool") != "",
				Annotations: d.annotations(child),
			}
			f.classify()
			t.Fields = append(t.Fields, f)
		case child.name == "setting":
			t.Settings = append(t.Settings, Setting{child.get("name"), d.class(&child), child.get("defaultValue")})
		}
	}
	t.Simple = t.Simple && len(t.Fields) == 1
	t.hasDuration = t.HasDuration() && t.Fields[1].wire == wireVarint
}

func (d *definer) annotations(parent element) Annotations {
	var list Annotations
	for _, e := range parent.children {
		if e.name != "annotation" {
			continue
		}
		a := Annotation{Type: d.class(&e)}
		if value := e.get("value"); value != "" {
			a.Values = []string{value}
		}
		// An array's elements are stored in any order, each under its index.
		for i := 0; i < len(e.attributes); i += 2 {
			digits, ok := strings.CutPrefix(e.attributes[i], "value-")
			if index, err := strconv.Atoi(digits); ok && err == nil && index >= 0 && index < len(e.attributes) {
				a.Values = append(a.Values, make([]string, max(0, index+1-len(a.Values)))...)
				a.Values[index] = e.attributes[i+1]
			}
		}
		list = append(list, a)
	}
	return list
}

var timeUnits = map[string]time.Duration{
	"TICKS": 0, "NANOSECONDS": 1, "MICROSECONDS": time.Microsecond, "MILLISECONDS": time.Millisecond, "SECONDS": time.Second,
	"MILLISECONDS_SINCE_EPOCH": time.Millisecond, "NANOSECONDS_SINCE_EPOCH": 1,
}

// classify settles how the field is decoded.
func (f *Field) classify() {
	f.wire = f.Type.wire
	switch {
	case f.Array:
		f.wire = wireArray
	case f.Pooled:
		f.wire = wireVarint
	}
	primitive, ok := primitives[f.Type.Name]
	f.mask = 1<<primitive.bits - 1
	f.kind = primitive.kind
	if !ok {
		f.kind = Struct
	}
	f.withheld, f.hashed = f.Annotations.Has(WithheldAnnotation), f.Annotations.Has(HashedAnnotation)
	f.optional = f.Annotations.Has(OptionalAnnotation) || f.Annotations.Has(NullElementAnnotation)
	if f.kind != Int {
		return
	}
	if _, unsigned := f.Meaning("Unsigned"); unsigned {
		f.kind = Uint
	} else {
		f.sign = 1 << (primitive.bits - 1)
	}
	for name, kind := range map[string]Kind{"Timespan": Duration, "Timestamp": Time} {
		unit, _ := f.Meaning(name)
		if scale, known := timeUnits[unit]; known {
			f.kind, f.unit, f.optional = kind, scale, true
		}
	}
}

// check refuses a type whose values could take no bytes or nest without end.
func (t *Type) check() error {
	if t.IsEvent() && (len(t.Fields) == 0 || t.Fields[0].wire != wireVarint) {
		return fmt.Errorf("event %q does not open with a start time", t.Name)
	}
	if t.nesting(0) >= tooDeep {
		return fmt.Errorf("type %q holds an empty struct, holds itself or nests more than %d deep", t.Name, MaxNesting)
	}
	return nil
}

// tooDeep is the least nesting that is refused.
const tooDeep = MaxNesting + 2

// nesting counts t itself and the levels of inline structs within it.
func (t *Type) nesting(above int) int {
	if t.depth == 0 {
		t.depth = tooDeep // while t is being measured, meeting it again is a cycle
		depth := 1
		for i := range t.Fields {
			if f := &t.Fields[i]; !f.Pooled && f.Type.wire == wireStruct {
				if above > MaxNesting || len(f.Type.Fields) == 0 {
					return tooDeep
				}
				depth = max(depth, 1+f.Type.nesting(above+1))
			}
		}
		t.depth = depth
	}
	return t.depth
}

package load

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
)

// A reader fills the zero Go value at a place from a recorded one, which may be null.
type reader func(d *Decoder, v jfr.Value, into unsafe.Pointer)

// A member says how to fill one field of a struct.
type member struct {
	name   string
	was    []string
	read   reader
	offset uintptr
	// isSetAt is the offset of an optional field's flag, or 0.
	isSetAt uintptr
	// isText says that the field can hold a hash in place of its value.
	isText bool
	// inner has the members of the field's type, if that is a struct, and innerName its name.
	inner     []member
	innerName string
}

// A planner works out the members of the structs that one event needs.
type planner struct {
	types   map[string]*registry.DataType
	structs map[*registry.DataType][]member
}

func eventMembers(e *registry.Event, t reflect.Type) []member {
	builtins := registry.All().Catalogs[0]
	p := planner{map[string]*registry.DataType{}, map[*registry.DataType][]member{}}
	for _, c := range []*registry.Catalog{builtins, e.Catalog()} {
		for i := range c.Types {
			p.types[c.Types[i].Name] = &c.Types[i]
		}
	}
	fields := e.Schema.Fields
	members := make([]member, len(fields))
	p.fill(members, fields, t, 1)
	isSetAt := t.Field(t.NumField() - 1).Offset
	for i, f := range fields {
		if slices.Contains(f.Annotations, jfr.OptionalAnnotation) {
			members[i].isSetAt = isSetAt
			isSetAt++
		}
	}
	return members
}

// fill plans for fields that start at the given one of a struct.
func (p planner) fill(members []member, fields []registry.FieldSchema, t reflect.Type, first int) {
	for i, f := range fields {
		goField := t.Field(first + i)
		members[i] = member{name: f.Name, was: f.Was, read: p.field(f, goField.Type), offset: goField.Offset, isText: holdsText(f, goField.Type)}
		members[i].inner, members[i].innerName = p.structs[p.types[f.Type]], names.Short(f.Type)
	}
}

// holdsText is also true of a struct that is not sensitive itself, since one with a single field reads as that field.
func holdsText(f registry.FieldSchema, t reflect.Type) bool {
	return t.Kind() == reflect.String || t == reflect.TypeFor[error]() || t.Kind() == reflect.Struct && f.Secret == 0
}

func (p planner) field(f registry.FieldSchema, t reflect.Type) reader {
	if !f.Array {
		return p.element(f, t)
	}
	read := p.element(f, t.Elem())
	return func(d *Decoder, v jfr.Value, into unsafe.Pointer) { d.array(v, read, reflect.NewAt(t, into).Elem()) }
}

func (p planner) element(f registry.FieldSchema, t reflect.Type) reader {
	data := p.types[f.Type]
	switch {
	case data == nil || t.Kind() == reflect.String: // the latter is a Symbol
		return primitives[t]
	case data.Pool == nil:
		hasRenamed := slices.ContainsFunc(data.Enum, func(v jfr.EnumValue) bool { return v.Was != "" })
		return set(func(d *Decoder, v jfr.Value) int32 { return d.enum(v, data.Enum, hasRenamed) })
	}
	members, known := p.structs[data]
	if !known {
		// The members are listed before they are filled in, since a type may refer to itself.
		members = make([]member, len(data.Fields))
		p.structs[data] = members
		p.fill(members, data.Fields, reflect.TypeOf(data.Pool.Zero()).Elem(), 0)
	}
	if f.Pooled {
		return set(func(d *Decoder, v jfr.Value) pool.Ref { return d.reference(v, data.Pool, members) })
	}
	return func(d *Decoder, v jfr.Value, into unsafe.Pointer) { d.structure(v, members, into) }
}

func set[T any](read func(*Decoder, jfr.Value) T) reader {
	return func(d *Decoder, v jfr.Value, into unsafe.Pointer) { *(*T)(into) = read(d, v) }
}

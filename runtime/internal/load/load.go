// Package load reads recorded events into generated structs.
//
// It goes by the catalog and by reflection, so generated code needs no reader, and a program that
// only commits links none. It knows that an event's struct holds its state, then its fields in
// recorded order, then a flag for each optional one, and that a type's struct holds just its fields.
package load

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Decoder turns recorded events into generated structs. The zero value is
// ready to use. It remembers the pooled values of the chunk it last read from.
type Decoder struct {
	chunk         *jfr.Chunk
	refs          map[refID]*loadedRef
	shared        map[sharedID]*registry.ReadBack
	withheld      map[*jfr.Type][]string
	texts         map[int]string
	renamedValues map[enumID]map[string]int32
	fields        []namedValue // of the structs that are being read
	depth         int          // of the references that are being read
	budget        int          // of elements, for one event
	err           error

	// The last event's thread, by its ID.
	thread    int
	goroutine int64
	// Its entry in shared.
	lastID sharedID
	last   *registry.ReadBack
}

type namedValue struct {
	field *jfr.Field // for its name
	value jfr.Value
}

// A Reader reads the events of one generated type.
type Reader[E any] struct{ members []member }

// NewReader returns the reader for a type, whose struct must be E.
func NewReader[E any](t *registry.Event) Reader[E] {
	return Reader[E]{eventMembers(t, reflect.TypeFor[E]())}
}

// Read fills into from e. Fields match by name, or by an earlier one: one that e lacks is zero, and
// one that into lacks is passed over. It fails if a field has changed its kind.
func (r Reader[E]) Read(d *Decoder, e jfr.Event, into *E) error {
	*into = *new(E)
	return d.event(e, r.members, unsafe.Pointer(into))
}

func (d *Decoder) event(e jfr.Event, members []member, into unsafe.Pointer) error {
	if e.Chunk() != d.chunk {
		*d = Decoder{chunk: e.Chunk(), refs: map[refID]*loadedRef{}, shared: map[sharedID]*registry.ReadBack{}, withheld: map[*jfr.Type][]string{}, texts: map[int]string{}, renamedValues: map[enumID]map[string]int32{}}
	}
	d.fields, d.err, d.budget = d.fields[:0], nil, d.chunk.Size()
	r := d.record(e.Value())
	start, duration := e.Interval()
	registry.Observe((*registry.State)(into), start, int64(duration), d.goroutineOf(r.field("eventThread")), d.readBack(e.Type, members, r.field("stackTrace")))
	d.members(r, members, into)
	if d.err != nil {
		clear(d.refs) // some are incomplete
		return fmt.Errorf("%s: %w", e.Type.Name, d.err)
	}
	return nil
}

func (d *Decoder) goroutineOf(thread jfr.Value) uint64 {
	if thread.ID() != d.thread {
		id, _ := thread.ThreadFields()
		d.thread, d.goroutine = thread.ID(), id.Int()
	}
	return uint64(d.goroutine)
}

type sharedID struct {
	eventType *jfr.Type
	stack     int
}

func (d *Decoder) readBack(t *jfr.Type, members []member, stack jfr.Value) *registry.ReadBack {
	id := sharedID{t, stack.ID()}
	if id == d.lastID {
		return d.last
	}
	if d.shared[id] == nil {
		if _, known := d.withheld[t]; !known {
			d.withheld[t] = appendConcealed(nil, t, members, "", map[*jfr.Type]bool{})
		}
		d.shared[id] = &registry.ReadBack{Withheld: d.withheld[t]}
		if stack.Kind() == jfr.Struct {
			d.shared[id].Stack, _ = stack.Frames()
		}
	}
	d.lastID, d.last = id, d.shared[id]
	return d.last
}

// appendConcealed appends the names, as the catalog has them, of the members that a recorded type has withheld
// or hashed, at any depth. seen has the types that have been looked at.
func appendConcealed(list []string, t *jfr.Type, members []member, prefix string, seen map[*jfr.Type]bool) []string {
	seen[t] = true
	for i := range members {
		m := &members[i]
		at := t.FieldIndex(m.name)
		if at < 0 {
			at = m.renamedAmong(len(t.Fields), func(i int) *jfr.Field { return &t.Fields[i] }, members)
		}
		switch {
		case at < 0:
		case t.Fields[at].IsWithheld() || t.Fields[at].IsHashed():
			list = append(list, prefix+m.name)
		case !seen[t.Fields[at].Type]:
			list = appendConcealed(list, t.Fields[at].Type, m.inner, m.innerName+".", seen)
		}
	}
	return list
}

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// A record gives the fields of a recorded struct by name.
type record struct {
	fields []namedValue
	next   int
}

func (d *Decoder) record(v jfr.Value) record {
	first := len(d.fields)
	for f, value := range v.Fields() {
		d.fields = append(d.fields, namedValue{f, value})
	}
	if kind := v.Kind(); kind != jfr.Struct && kind != jfr.Null { // a struct of one field reads as that field
		d.fields = append(d.fields, namedValue{v.Descriptor(), v})
	}
	return record{fields: d.fields[first:]}
}

// field returns the named field, which is null if there is none. Asking in recorded order is quickest.
func (r *record) field(name string) jfr.Value {
	for range r.fields {
		f := &r.fields[r.next]
		r.next++
		if r.next == len(r.fields) {
			r.next = 0
		}
		if f.field.Name == name {
			return f.value
		}
	}
	return jfr.Value{}
}

func (d *Decoder) members(r record, members []member, into unsafe.Pointer) {
	for i := range members {
		m := &members[i]
		value := r.field(m.name)
		if value.Descriptor() == nil {
			value = r.renamedField(m, members)
		}
		if !m.isText && value.Kind() == jfr.String && value.Descriptor().IsHashed() {
			continue
		}
		m.read(d, value, unsafe.Add(into, m.offset))
		if m.isSetAt != 0 {
			*(*bool)(unsafe.Add(into, m.isSetAt)) = value.Kind() != jfr.Null
		}
	}
}

func (d *Decoder) structure(v jfr.Value, members []member, into unsafe.Pointer) {
	mark := len(d.fields)
	d.members(d.record(v), members, into)
	d.fields = d.fields[:mark]
}

// array reads into a slice, which stays nil if there are no elements.
func (d *Decoder) array(v jfr.Value, read reader, slice reflect.Value) {
	if !d.is(v, jfr.Array) || v.Len() == 0 {
		return
	}
	// A chunk has a byte for each element, unless shared values are read again.
	d.budget -= v.Len()
	if d.budget < 0 {
		d.fail(errors.New("its arrays expand beyond the size of the chunk"))
		return
	}
	slice.Grow(v.Len())
	n, size := 0, slice.Type().Elem().Size()
	for element := range v.Elements() {
		read(d, element, unsafe.Add(slice.UnsafePointer(), uintptr(n)*size))
		n++
	}
	slice.SetLen(n)
}

type refID struct {
	pool *pool.Pool
	id   int
}

type loadedRef struct {
	ref pool.Ref
	// unique is made if the value is asked for while it is being read, and so is part of a cycle.
	unique *pool.Constant
}

// reference reads a reference. The value is interned, so that the reference equals the
// application's own, unless it is part of a cycle.
func (d *Decoder) reference(v jfr.Value, from pool.Untyped, members []member) pool.Ref {
	const maxDepth = 10_000
	id := refID{from.Base(), v.ID()}
	switch known := d.refs[id]; {
	case v.Kind() == jfr.Null:
		return pool.Ref{}
	case known != nil && known.ref.Constant() == nil:
		known.unique = from.Base().Unique()
		known.ref = known.unique.Ref()
		return known.ref
	case known != nil:
		return known.ref
	case d.depth == maxDepth:
		d.fail(fmt.Errorf("its references nest more than %d deep", maxDepth))
		return pool.Ref{}
	}
	loaded, value := &loadedRef{}, from.Zero()
	d.refs[id] = loaded
	d.depth++
	d.structure(v, members, reflect.ValueOf(value).UnsafePointer())
	d.depth--
	loaded.ref = from.Adopt(value, loaded.unique)
	return loaded.ref
}

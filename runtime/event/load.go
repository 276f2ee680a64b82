package event

import (
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Loadable is met by a pointer to any generated event E.
type Loadable[E any] interface {
	*E
	Type() *Type
	Load(Value)
}

// A Decoder turns recorded events into generated structs. The zero value is
// ready to use. It remembers the pooled values of the chunk it last read from.
type Decoder struct {
	chunk  *jfr.Chunk
	event  jfr.Event
	refs   map[refID]*loadedRef
	stacks map[int]*[]Frame
	texts  map[int]string
	fields []namedValue // of the records that are being read
	depth  int
	budget int
	err    error

	// The last event's thread, by its ID.
	thread    int
	goroutine int64
}

type refID struct {
	pool *pool.Pool
	id   int
}

type namedValue struct {
	field *jfr.Field // for its name
	value jfr.Value
}

// Decode fills into from e. Fields match by name: one that e lacks is zero, and
// one that into lacks is passed over. It fails if a field has changed its kind.
func (d *Decoder) Decode(e jfr.Event, into interface{ Load(Value) }) error {
	if e.Chunk() != d.chunk {
		*d = Decoder{chunk: e.Chunk(), refs: map[refID]*loadedRef{}, stacks: map[int]*[]Frame{}, texts: map[int]string{}}
	}
	d.event, d.fields, d.err, d.budget = e, d.fields[:0], nil, d.chunk.Size()
	into.Load(Value{e.Value(), d})
	if d.err != nil {
		clear(d.refs) // some are incomplete
		return fmt.Errorf("%s: %w", e.Type.Name, d.err)
	}
	return nil
}

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// A Value is a recorded value that generated code is reading.
type Value struct {
	v jfr.Value
	d *Decoder
}

// is reports whether the value has one of the kinds, and fails on any other but Null.
func (v Value) is(kinds ...jfr.Kind) bool {
	for _, kind := range kinds {
		if v.v.Kind() == kind {
			return true
		}
	}
	if v.v.Kind() != jfr.Null {
		v.d.fail(fmt.Errorf("field %q is recorded as %v, and the catalog has %v", v.v.Descriptor().Name, v.v.Kind(), kinds[0]))
	}
	return false
}

// A Record gives the fields of a struct by name.
type Record struct {
	d      *Decoder
	fields []namedValue
	next   int
}

// Record returns the fields of an event or struct.
func (v Value) Record() Record {
	d, first := v.d, len(v.d.fields)
	for f, value := range v.v.Fields() {
		d.fields = append(d.fields, namedValue{f, value})
	}
	if kind := v.v.Kind(); kind != jfr.Struct && kind != jfr.Null { // a struct of one field reads as that field
		d.fields = append(d.fields, namedValue{v.v.Descriptor(), v.v})
	}
	return Record{d: d, fields: d.fields[first:]}
}

// Field returns the named field, which is null if there is none. Asking in
// recorded order is quickest.
func (r *Record) Field(name string) Value {
	for range r.fields {
		f := &r.fields[r.next]
		if r.next++; r.next == len(r.fields) {
			r.next = 0
		}
		if f.field.Name == name {
			return Value{f.value, r.d}
		}
	}
	return Value{d: r.d}
}

// State returns the implicit fields of an event.
func (r *Record) State() (s State) {
	start, duration := r.d.event.Interval()
	if thread := r.Field("eventThread").v; thread.ID() != r.d.thread {
		r.d.thread = thread.ID()
		id, _ := thread.ThreadFields()
		r.d.goroutine = id.Int()
	}
	var frames *[]Frame
	if stack := r.Field("stackTrace").v; stack.Kind() == jfr.Struct {
		if frames = r.d.stacks[stack.ID()]; frames == nil {
			list, _ := stack.Frames()
			frames, r.d.stacks[stack.ID()] = &list, &list
		}
	}
	s.observe(start, int64(duration), uint64(r.d.goroutine), frames)
	return s
}

// Present reports whether the recording has a value.
func (v Value) Present() bool { return v.v.Kind() != jfr.Null }

// Bool reads a boolean.
func (v Value) Bool() bool { return v.is(jfr.Bool) && v.v.Bool() }

// Float reads a float, a double or an integer.
func (v Value) Float() float64 {
	v.is(jfr.Float, jfr.Int, jfr.Uint)
	return v.v.Float()
}

// LoadInteger reads an integer of any width that fits T.
func LoadInteger[T Integer](v Value) T {
	if !v.is(jfr.Int, jfr.Uint) {
		return 0
	}
	n := v.v.Int()
	if negative := n < 0 && v.v.Kind() == jfr.Int; int64(T(n)) != n || (T(n) < 0) != negative {
		v.d.fail(fmt.Errorf("field %q holds a number that does not fit %T", v.v.Descriptor().Name, T(0)))
	}
	return T(n)
}

// Duration reads a duration.
func (v Value) Duration() time.Duration {
	v.is(jfr.Duration)
	return v.v.Duration()
}

// Time reads a time.
func (v Value) Time() time.Time {
	v.is(jfr.Time)
	return v.v.Time()
}

func (v Value) text() []byte {
	v.is(jfr.String)
	return v.v.Bytes()
}

// Text reads a string or a symbol.
func (v Value) Text() string {
	const long = 256 // a longer one that many fields share is copied only once
	if text, ok := v.d.texts[v.v.ID()]; ok && v.v.Kind() == jfr.String {
		return text
	}
	text := string(v.text())
	if len(text) > long {
		v.d.texts[v.v.ID()] = text
	}
	return text
}

// Err reads an error, of which only the text was recorded.
func (v Value) Err() error {
	if !v.is(jfr.String) {
		return nil
	}
	return errors.New(v.Text())
}

// TraceID reads a trace id.
func (v Value) TraceID() (id [16]byte) {
	v.decodeID(id[:])
	return id
}

// SpanID reads a span id.
func (v Value) SpanID() (id [8]byte) {
	v.decodeID(id[:])
	return id
}

func (v Value) decodeID(id []byte) {
	if !v.is(jfr.String) {
		return
	}
	if digits := v.v.Bytes(); len(digits) == 2*len(id) {
		if _, err := hex.Decode(id, digits); err == nil {
			return
		}
	}
	v.d.fail(fmt.Errorf("field %q does not hold %d hex digits", v.v.Descriptor().Name, 2*len(id)))
}

// LoadArray reads an array. An empty one is nil.
func LoadArray[T any](v Value, load func(Value) T) []T {
	if !v.is(jfr.Array) || v.v.Len() == 0 {
		return nil
	}
	// A chunk has a byte for each element, unless shared values are read again.
	if v.d.budget -= v.v.Len(); v.d.budget < 0 {
		v.d.fail(errors.New("its arrays expand beyond the size of the chunk"))
		return nil
	}
	elements := make([]T, 0, v.v.Len())
	for element := range v.v.Elements() {
		mark := len(v.d.fields)
		elements = append(elements, load(Value{element, v.d}))
		v.d.fields = v.d.fields[:mark]
	}
	return elements
}

type loadedRef struct {
	constant *pool.Constant
	cyclic   bool // it was asked for while it was being read
}

// Load reads a reference. The value is interned, so that the reference equals the
// application's own, unless it is part of a cycle.
func (p *Pool[T]) Load(v Value, load func(T, Value) T) Ref[T] {
	const maxDepth = 10_000
	d, id := v.d, refID{&p.pool, v.v.ID()}
	if v.v.Kind() == jfr.Null {
		return Ref[T]{}
	}
	if known := d.refs[id]; known != nil {
		if known.constant == nil {
			known.constant, known.cyclic = p.pool.New(pool.Interned), true
		}
		return Ref[T]{known.constant}
	}
	if d.depth == maxDepth {
		d.fail(fmt.Errorf("its references nest more than %d deep", maxDepth))
		return Ref[T]{}
	}
	ref := &loadedRef{}
	d.refs[id] = ref
	d.depth++
	var value T
	value = load(value, v)
	d.depth--
	if !ref.cyclic {
		ref.constant = p.Intern(value).constant
	} else if !p.fill(ref.constant, value) {
		ref.constant.Origin = pool.Oversized
	}
	return Ref[T]{ref.constant}
}

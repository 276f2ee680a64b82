package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
)

const (
	// LabelsKey opens the path of a recording's label.
	LabelsKey  = "@labels"
	threadName = "eventThread"
)

// threadField returns the place of the field that says on which thread an event happened,
// or -1. A JVM's samples have another name for it.
func threadField(t *jfr.Type) int {
	if i := t.FieldIndex(threadName); i >= 0 {
		return i
	}
	return t.FieldIndex("sampledThread")
}

// FieldIndex returns the place of the field that has a name, or else had it, or -1.
func FieldIndex(t *jfr.Type, name string) int {
	if i := t.FieldIndex(name); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Fields, func(f jfr.Field) bool { return slices.Contains(f.Annotations.Was(), name) })
}

// ThreadOf returns the thread on which an event happened, which may be null.
func ThreadOf(e jfr.Event) jfr.Value { return e.Value().FieldAt(threadField(e.Type)) }

// A Path names a field, as in tenant.name, or a label, as in @labels.pod.
type Path struct {
	text  string
	names []string
	key   string // of a label
	fit   fit
}

// A fit remembers whether something suited any type, and else why it did not suit one.
type fit struct {
	suited  atomic.Bool
	failure atomic.Pointer[error]
}

func (f *fit) note(err error) {
	if err == nil {
		f.suited.Store(true)
	} else {
		f.failure.Store(&err)
	}
}

func (f *fit) err() error {
	if err := f.failure.Load(); err != nil && !f.suited.Load() {
		return *err
	}
	return nil
}

func newPath(text string) *Path {
	text = strings.TrimSpace(text)
	_, key, _ := strings.Cut(text, ".")
	return &Path{text: text, names: strings.Split(text, "."), key: key}
}

func (p *Path) String() string { return p.text }

// label returns the key of the label that the path names, if it names one.
func (p *Path) label() (key string, ok bool) {
	return p.key, p.names[0] == LabelsKey
}

func (p *Path) unmatched(fields []string, labels map[string]bool) error {
	switch key, isLabel := p.label(); {
	case isLabel && !labels[key]:
		return fmt.Errorf("no recording has a label %q%s", key, names.Hint(key, maps.Keys(labels)))
	case !isLabel && !slices.Contains(fields, p.names[0]):
		return fmt.Errorf("none of the event types has a field %q%s", p.names[0], names.Hint(p.names[0], slices.Values(fields)))
	}
	return p.fit.err()
}

// A Route is a path within one type.
type Route struct {
	// Field is the last on the way. If that has a type of one field, such as an enum, it is
	// that inner field, and wrapper is the type.
	Field   *jfr.Field
	wrapper *jfr.Type
	// owner is the struct that has the last field.
	owner *jfr.Type
	// Many says that there is an array on the way, or at its end.
	Many  bool
	steps []int // places of fields, or one of the two below
}

// JSON shows a thread as its id and name, so paths may name those.
const (
	threadID = -1 - iota
	threadTitle
)

// In returns the route in a type, or nil if the type lacks the field.
func (p *Path) In(t *jfr.Type) *Route {
	first := FieldIndex(t, p.names[0])
	if p.names[0] == threadName {
		first = threadField(t)
	}
	if first < 0 {
		return nil
	}
	r, err := resolve(t, first, p.names[1:])
	p.fit.note(err)
	return r
}

// routes remembers a path's routes in the types of one chunk.
type routes struct {
	path    *Path
	byClass []**Route // once looked for
}

func (r *routes) of(c *Class) *Route {
	if c.Number >= len(r.byClass) || r.byClass[c.Number] == nil {
		*Slot(&r.byClass, c) = r.path.In(c.Type)
	}
	return *r.byClass[c.Number]
}

func resolve(t *jfr.Type, place int, rest []string) (*Route, error) {
	r := &Route{}
	for step := place; ; rest = rest[1:] {
		r.Field, r.owner, r.wrapper, r.steps = &t.Fields[place], t, nil, append(r.steps, step)
		r.Many = r.Many || r.Field.Array
		// A struct of one field reads as that field, which the path may name or leave out.
		for depth := 0; r.Field.Type.Simple && depth < jfr.MaxNesting; depth++ {
			r.wrapper, r.Field = r.Field.Type, &r.Field.Type.Fields[0]
			r.Many = r.Many || r.Field.Array
			if len(rest) > 0 && FieldIndex(r.wrapper, rest[0]) == 0 {
				rest = rest[1:]
			}
		}
		if len(rest) == 0 || r.Field.IsWithheld() { // and so is all within it
			return r, nil
		}
		name := t.Fields[place].Name
		if r.Field.IsHashed() {
			return nil, fmt.Errorf("%q is recorded as one hash, without its fields", name)
		}
		t = r.Field.Type
		place = FieldIndex(t, rest[0])
		step = place
		switch isThread := t.Name == jfr.ThreadType; {
		case isThread && rest[0] == "id":
			place, step = t.FieldIndex("javaThreadId"), threadID
		case isThread && rest[0] == "name":
			place, step = t.FieldIndex("javaName"), threadTitle
		}
		if place < 0 {
			var known []string
			for _, f := range t.Fields {
				known = append(known, f.Name)
			}
			return nil, fmt.Errorf("%q has no field %q%s", name, rest[0], names.Hint(rest[0], slices.Values(known)))
		}
	}
}

func take(v jfr.Value, step int) jfr.Value {
	if step >= 0 {
		return v.FieldAt(step)
	}
	id, name := v.ThreadFields()
	if step == threadID {
		return id
	}
	return name
}

// Value returns the end of a route that is not Many.
func (r *Route) Value(e jfr.Event) jfr.Value {
	v := e.Value()
	for _, step := range r.steps {
		v = take(v, step)
	}
	return v
}

// anyEnd reports whether holds is true of any value at the end of steps. In an array it
// goes on with each element.
func anyEnd(v jfr.Value, steps []int, holds func(jfr.Value) bool) bool {
	for len(steps) > 0 && v.Kind() != jfr.Array {
		v, steps = take(v, steps[0]), steps[1:]
	}
	if v.Kind() != jfr.Array {
		return holds(v)
	}
	return anyElement(v, steps, holds)
}

func anyElement(array jfr.Value, steps []int, holds func(jfr.Value) bool) bool {
	for element := range array.Elements() {
		// Only a type that wraps an array of itself has arrays in arrays, and without end.
		if element.Kind() != jfr.Array && anyEnd(element, steps, holds) {
			return true
		}
	}
	return false
}

package view

import (
	"fmt"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A notation is a way to spell values: as text or as JSON.
type notation interface {
	appendScalar(b []byte, v jfr.Value) []byte
	appendThread(b []byte, id int64, name string) []byte
	appendStack(b []byte, frames []jfr.Frame, truncated bool) []byte
	// appendName opens a struct's field, and appendMark stands for what is left out.
	appendName(b []byte, name string) []byte
	appendMark(b []byte, mark string) []byte
	separator() string
}

// A walker spells out values with all that they refer to. References may form
// cycles and may be shared without end, so it bounds their depth and size.
type walker struct {
	notation
	in    *Input
	chunk *chunk
	path  []int // the IDs of the structs that are open
	limit int   // on the length of the output
	cut   bool
	// marks counts what was left out. A value that holds a mark is not remembered.
	marks int
}

const maxDepth = 1000

// begin prepares for an event whose output starts at the end of b. No value that
// is spelt out only once can reach the limit.
func (w *walker) begin(b []byte, e *event) {
	w.chunk, w.cut = e.class.chunk, false
	if w.limit = len(b) + 1<<20 + 16*min(w.chunk.Size(), 1<<26); w.chunk.overflowed {
		w.limit = len(b) + 16<<10 + 16*e.Size()
	}
}

// end reports an event that was cut.
func (w *walker) end(e *event) {
	if w.cut && !w.chunk.overflowed {
		w.chunk.overflowed = true
		w.in.fail(w.chunk.file.blame(fmt.Errorf("offset %d: the references of a %q event nest or repeat beyond reason, and are cut short", e.Offset(), e.Type.Name)))
	}
}

func (w *walker) appendValue(b []byte, v jfr.Value) []byte {
	switch kind := v.Kind(); {
	case len(b) > w.limit || len(w.path) > maxDepth:
		w.cut = true
		return w.leaveOut(b, "@cut")
	case kind == jfr.Array:
		return w.appendArray(b, v)
	case kind != jfr.Struct:
		return w.appendScalar(b, v)
	case !v.Descriptor().Pooled:
		return w.appendStruct(b, v)
	}
	c := w.chunk
	if known := c.rendered.find(v.ID()); known != nil {
		return append(b, known...)
	}
	if slices.Contains(w.path, v.ID()) {
		return w.leaveOut(b, "@cycle")
	}
	start, marks := len(b), w.marks
	w.path = append(w.path, v.ID())
	b = w.appendStruct(b, v)
	w.path = w.path[:len(w.path)-1]
	if w.marks == marks {
		c.rendered.remember(v.ID(), b[start:])
	}
	return b
}

func (w *walker) leaveOut(b []byte, mark string) []byte {
	w.marks++
	return w.appendMark(b, mark)
}

func (w *walker) appendArray(b []byte, v jfr.Value) []byte {
	b = append(b, '[')
	separator := ""
	for element := range v.Elements() {
		b = w.appendValue(append(b, separator...), element)
		if separator = w.separator(); w.cut && len(b) > w.limit {
			w.marks++
			break
		}
	}
	return append(b, ']')
}

func (w *walker) appendStruct(b []byte, v jfr.Value) []byte {
	switch v.Type().Name {
	case jfr.ThreadType:
		id, name := v.Thread()
		return w.appendThread(b, id, name)
	case jfr.StackTraceType:
		frames, truncated := v.Frames()
		return w.appendStack(b, frames, truncated)
	}
	b = append(b, '{')
	separator := ""
	for f, value := range v.Fields() {
		b = w.appendValue(w.appendName(append(b, separator...), f.Name), value)
		if separator = w.separator(); w.cut && len(b) > w.limit {
			w.marks++
			break
		}
	}
	return append(b, '}')
}

// A layout holds the parts of an event's output that depend on its type alone.
type layout struct {
	opening, closing []byte
	// names has the text before each field, or nil for one that is shown elsewhere.
	names [][]byte
	// stack is the text before the stack trace, if that comes last.
	stack []byte
}

// appendFields appends the fields that have a name in the layout.
func (w *walker) appendFields(b []byte, e *event, names [][]byte) []byte {
	w.begin(b, e)
	i := 0
	for _, v := range e.Fields() {
		if name := names[i]; name != nil {
			b = w.appendValue(append(b, name...), v)
		}
		i++
	}
	w.end(e)
	return b
}

// implicitFields returns the number of time fields that open a type.
func implicitFields(t *jfr.Type) int {
	if t.HasDuration() {
		return 2
	}
	return 1
}

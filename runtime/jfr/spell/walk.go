// Package spell turns recorded values into text and JSON.
package spell

import (
	"fmt"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Notation is a way to spell values.
type Notation interface {
	appendScalar(b []byte, v jfr.Value) []byte
	appendThread(b []byte, id int64, name string) []byte
	appendStack(b []byte, frames []jfr.Frame, truncated bool) []byte
	// appendName opens a struct's field, and appendMark stands for what is left out.
	appendName(b []byte, name string) []byte
	appendMark(b []byte, mark string) []byte
	separator() string
}

// A Chunk is the one whose values are spelt. Fail is told if any is cut short.
type Chunk interface {
	Size() int
	Fail(error)
}

// A Speller spells out the values of one chunk with all that they refer to. References
// may form cycles and may be shared without end, so it bounds their depth and size.
type Speller struct {
	Notation
	chunk      Chunk
	remembered spellings
	// overflowed says that an event of the chunk was cut.
	overflowed bool

	path  []int // the IDs of the structs that are open
	limit int   // on the length of the output
	cut   bool
	// marks counts what was left out. A value that holds a mark is not remembered.
	marks int
}

const maxDepth = 1000

// New returns a speller for one goroutine.
func New(n Notation, c Chunk) *Speller { return &Speller{Notation: n, chunk: c} }

// Append appends one of an event's values.
func (w *Speller) Append(b []byte, e jfr.Event, v jfr.Value) []byte {
	w.begin(b, e)
	b = w.appendValue(b, v)
	w.end(e)
	return b
}

// AppendFields appends each of an event's fields that has an entry in names, after that entry.
// It ignores names[0], that of the start time.
func (w *Speller) AppendFields(b []byte, e jfr.Event, names [][]byte) []byte {
	w.begin(b, e)
	i := 1
	for _, v := range e.FieldsAfterStart() {
		switch name := names[i]; {
		case name == nil:
		case v.Kind() == jfr.Int: // the usual value, and too short to need the limit
			b = w.appendScalar(append(b, name...), v)
		default:
			b = w.appendValue(append(b, name...), v)
		}
		i++
	}
	w.end(e)
	return b
}

// begin prepares for an event whose output starts at the end of b. No value that
// is spelt out only once can reach the limit.
func (w *Speller) begin(b []byte, e jfr.Event) {
	w.cut, w.limit = false, len(b)+1<<20+16*min(w.chunk.Size(), 1<<26)
	if w.overflowed {
		w.limit = len(b) + 16<<10 + 16*e.Size()
	}
}

// end reports the first event that was cut.
func (w *Speller) end(e jfr.Event) {
	if w.cut && !w.overflowed {
		w.overflowed = true
		w.chunk.Fail(fmt.Errorf("offset %d: the references of a %q event nest or repeat beyond reason, and are cut short", e.Offset(), e.Type.Name))
	}
}

func (w *Speller) appendValue(b []byte, v jfr.Value) []byte {
	switch kind := v.Kind(); {
	case len(b) > w.limit || len(w.path) > maxDepth:
		w.cut = true
		return w.leaveOut(b, "@cut")
	case kind == jfr.Array:
		return w.appendArray(b, v)
	case v.IsWithheld():
		return w.appendMark(b, jfr.WithheldMark)
	case kind != jfr.Struct:
		return w.appendScalar(b, v)
	case !v.Descriptor().Pooled:
		return w.appendStruct(b, v)
	}
	if known := w.remembered.find(v.ID()); known != nil {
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
		w.remembered.remember(v.ID(), b[start:])
	}
	return b
}

func (w *Speller) leaveOut(b []byte, mark string) []byte {
	w.marks++
	return w.appendMark(b, mark)
}

func (w *Speller) appendArray(b []byte, v jfr.Value) []byte {
	b = append(b, '[')
	separator := ""
	for element := range v.Elements() {
		b = w.appendValue(append(b, separator...), element)
		separator = w.separator()
		if w.cut && len(b) > w.limit {
			w.marks++
			break
		}
	}
	return append(b, ']')
}

func (w *Speller) appendStruct(b []byte, v jfr.Value) []byte {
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
		separator = w.separator()
		if w.cut && len(b) > w.limit {
			w.marks++
			break
		}
	}
	return append(b, '}')
}

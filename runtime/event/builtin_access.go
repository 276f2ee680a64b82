package event

import (
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// builtin is met by the built-in types. The functions below give generated code
// the methods that it has on its own types.
type builtin[T any] interface {
	write(*Writer)
	load(Value) T
	pool() *Pool[T]
}

// WriteBuiltin writes a built-in type inline.
func WriteBuiltin[T builtin[T]](w *Writer, v T) { v.write(w) }

// CloneBuiltin copies the slices and strings in a built-in type.
func CloneBuiltin[T builtin[T]](v T) T { return v.pool().clone(v) }

// LoadBuiltin reads a built-in type that was written inline.
func LoadBuiltin[T builtin[T]](v Value) T {
	var zero T
	return zero.load(v)
}

// LoadBuiltinRef reads a reference to a built-in type.
func LoadBuiltinRef[T builtin[T]](v Value) Ref[T] {
	var zero T
	return zero.pool().Load(v, T.load)
}

func encodeBuiltin[T builtin[T]](v T) pool.Encoded {
	w := NewWriter()
	defer w.Free()
	v.write(w)
	return encodeAlone(w.fields...)
}

var poolOfSymbol = Pool[string]{
	Write: func(s string, w *Writer) {
		if s == "" {
			w.Add(buffer.StringPrefix(0)) // async-profiler's reader knows no other form
		} else {
			w.Add(String(s))
		}
	},
	Clone: strings.Clone,
}

// Symbol returns a string that a recording stores once per chunk.
func Symbol(s string) Field { return poolOfSymbol.Intern(s).Field() }

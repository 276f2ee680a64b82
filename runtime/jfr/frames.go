package jfr

import (
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// Names of the types that the JDK's tools, and these, know.
const (
	ThreadType     = "java.lang.Thread"
	StackTraceType = "jdk.types.StackTrace"
)

// A Frame is one call in a stack trace. It has these fields:
//
//	Function string // the full name, as runtime.Frame has it; for Java, the class and the method
//	File     string // empty for Java
//	Line     int
type Frame = wire.Frame

// SplitFunction returns the parts in which eventgen records the name of a Go function, for Java's tools.
func SplitFunction(function string) (javaPackage, class, method string) {
	return wire.SplitFunction(function)
}

// Frames returns the calls of a stack trace, innermost first, and whether outer
// ones were cut off.
func (v Value) Frames() (frames []Frame, truncated bool) {
	const maxFrames = 2048 // the most that a JVM records
	list := v.Field("frames")
	frames = make([]Frame, 0, min(list.Len(), maxFrames))
	for frame := range list.Elements() {
		if len(frames) == maxFrames {
			return frames, true
		}
		method := frame.Field("method")
		class := method.Field("type")
		owner, file := class.Field("name").name(), class.Field("sourceFile")
		if file.kind == Null {
			owner = strings.ReplaceAll(owner, "/", ".")
		}
		if owner != "" {
			owner += "."
		}
		frames = append(frames, Frame{Function: owner + method.Field("name").name(), File: file.name(), Line: int(frame.Field("lineNumber").Int())})
	}
	return frames, v.Field("truncated").Bool()
}

// name returns a string that many frames may share, cut to a length that no real
// name reaches, so that a small file cannot make a huge stack.
func (v Value) name() string {
	const maxName = 2 << 10
	if v.kind != String {
		return ""
	}
	if n, _ := varint(v.field.chunk.data, int(v.pos)+1); n > maxName && v.field.chunk.data[v.pos] > wire.TagUTF8 {
		return "?"
	}
	text := v.Bytes()
	return string(text[:min(len(text), maxName)])
}

// Thread returns the id and name of a thread or goroutine. A JVM's own threads have only
// those that the system gave them, and a virtual thread may have no name.
func (v Value) Thread() (id int64, name string) {
	idField, nameField := v.ThreadFields()
	return idField.Int(), nameField.name()
}

// ThreadFields returns the fields that [Value.Thread] reads.
func (v Value) ThreadFields() (id, name Value) {
	id = v.Field("javaThreadId")
	if id.Int() == 0 {
		id = v.Field("osThreadId")
	}
	name = v.Field("javaName")
	if len(name.Bytes()) == 0 && v.Field("osName").kind == String {
		name = v.Field("osName")
	}
	return id, name
}

package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/jfr"
)

func (r *resolver) fields(parent *node) []*Field {
	seen := register{}
	var fields []*Field
	for _, n := range parent.children {
		if n.spec.name == "Field" {
			f := r.field(n)
			if !r.claim(seen, f.Name, n, "name", "field") {
				f.Name = ""
			}
			fields, r.fieldNodes[f] = append(fields, f), n
		}
	}
	for _, f := range fields {
		f.Was = r.earlierNames(r.fieldNodes[f], "", seen)
	}
	return fields
}

func (r *resolver) field(n *node) *Field {
	name := n.get("type")
	f := r.primitives[name]
	f.Decl, f.Type = r.decl(n), r.types[name]
	f.Array, f.Inline = n.flag("array", false), n.flag("struct", false)
	// The JDK's own catalogs keep their types.
	f.Widened = f.Base == Byte && !f.Array && r.catalog.Namespace != "jdk"

	switch {
	case f.Base == "" && f.Type == nil:
		f.Inline = false
		if name != "" {
			r.fail(n, n.at("type"), "unknown type %s%s", quote(name), r.typeHint(name))
		}
	case f.Inline && (f.Type == nil || f.Type.IsSymbol()):
		r.fail(n, n.at("struct"), `struct="true" needs a <Type> with fields, and %s is not one`, name)
		f.Inline = false
	case f.Inline && f.Type.Builtin && f.Type.Name == "FrameType":
		r.fail(n, n.at("struct"), `the JDK's tools cannot read a FrameType in place: remove struct="true"`)
	case f.Array && !f.Inline && f.Type != nil && f.Type.Builtin && slices.Contains(javaObjects, f.Type.Name):
		r.fail(n, n.at("array"), "the JDK's tools cannot read an array of references to %s: make it an array of a <Type> that has such a field", name)
	default:
		r.setContent(&f, n)
	}

	if relation := n.get("relation"); relation != "" {
		f.Relation = r.relations[relation]
		if f.Relation == nil {
			hint := r.faults.hint(relation, maps.Keys(r.relations))
			if hint == "" {
				hint = ": declare it with <Relation name=" + quote(relation) + "/>"
			}
			r.fail(n, n.at("relation"), "unknown relation %s%s", quote(relation), hint)
		}
	}
	switch transition := n.get("transition"); {
	case transition == "":
	case n.parent.spec.name != "Event":
		r.fail(n, n.at("transition"), "only an event's field can have a transition")
	default:
		f.Transition = strings.ToUpper(transition[:1]) + transition[1:]
	}
	f.Optional, f.Sensitive = n.flag("optional", false), n.flag("sensitive", false)
	switch {
	case !f.Optional:
	case n.parent.spec.name != "Event":
		r.fail(n, n.at("optional"), "only an event's field can be optional")
	case f.Array || f.Inline || f.Base == Boolean || f.Base == Char:
		r.fail(n, n.at("optional"), "a recording has no way to leave out an array, an inline struct, a boolean or a char: use an enum or a reference")
	}
	return &f
}

// javaObjects are the built-in types for which the JDK's reader has classes of its own.
var javaObjects = []string{"Thread", "ThreadGroup", "Class", "ClassLoader", "Method", "StackTrace", "StackFrame"}

// mistakenTypes are what people write who know Go, Java or Protocol Buffers.
var mistakenTypes = map[string]string{
	"int8": "byte", "int16": "short", "int32": "int", "int64": "long", "integer": "int", "rune": "int",
	"uint8": "ubyte", "uint16": "ushort", "uint32": "uint", "uint64": "ulong", "uintptr": "ulong",
	"float32": "float", "float64": "double", "bool": "boolean", "text": "string", "str": "string",
	"time.duration": "Tickspan", "duration": "Tickspan", "timespan": "Tickspan",
	"time.time": "Ticks", "time": "Ticks", "timestamp": "Ticks", "instant": "Ticks", "datetime": "Ticks",
}

func (r *resolver) typeHint(name string) string {
	if name == "bytes" || name == "[]byte" {
		return `: for a []byte write type="ubyte" array="true", and for a size type="ulong" contentType="bytes"`
	}
	element := strings.TrimSuffix(strings.TrimPrefix(name, "[]"), "[]")
	meant := mistakenTypes[strings.ToLower(element)]
	if _, ok := r.primitives[element]; ok || r.types[element] != nil {
		meant = element
	}
	switch {
	case meant != "" && element != name:
		return ": did you mean type=" + quote(meant) + ` array="true"?`
	case meant != "":
		return ": did you mean " + quote(meant) + "?"
	}
	return r.faults.hint(name, func(yield func(string) bool) {
		for known := range r.primitives {
			if !yield(known) {
				return
			}
		}
		maps.Keys(r.types)(yield)
	})
}

var mistakenContentTypes = map[string]string{
	"ns": "nanos", "nanoseconds": "nanos", "us": "micros", "microseconds": "micros", "ms": "millis", "milliseconds": "millis",
	"s": "seconds", "percent": "percentage", "%": "percentage", "hz": "hertz", "size": "bytes", "timestamp": "tickstamp", "duration": "tickspan",
}

func (r *resolver) setContent(f *Field, n *node) {
	name := n.get("contentType")
	if name == "" {
		return
	}
	content, ok := r.contentTypes[name]
	if !ok {
		hint := r.faults.hint(name, maps.Keys(r.contentTypes))
		if meant := mistakenContentTypes[strings.ToLower(name)]; meant != "" {
			hint = ": did you mean " + quote(meant) + "?"
		}
		r.fail(n, n.at("contentType"), "unknown content type %s%s", quote(name), hint)
		return
	}
	for _, a := range content.Annotations {
		if needs := misfit(a, f.Base); needs != "" {
			r.fail(n, n.at("contentType"), "content type %s does not fit type %s: it needs %s", quote(name), f.TypeName(), needs)
			return
		}
	}
	f.Content = content
}

// misfit returns the types that an annotation needs, or "" if base is one.
func misfit(a Annotation, base Base) string {
	integer, float := base.Bits() > 0, base == Float || base == Double
	switch a.Name {
	case "BooleanFlag":
		if base != Boolean {
			return "boolean"
		}
	case "Percentage":
		if !float {
			return "float or double, where 1 is 100%"
		}
	case "Timestamp":
		if base != Long {
			return "long"
		}
	case "Timespan", "MemoryAddress":
		if !integer {
			return "an integer, such as long"
		}
	default:
		if !integer && !float {
			return "a number, such as ulong"
		}
	}
	return ""
}

// maxFields bounds the fields of an event or type, those of inline structs included.
const maxFields = 4096

// A shape is the extent of a type with its inline structs.
type shape struct {
	levels int // of inline structs within it
	fields int
}

// checkNesting refuses inline structs that hold themselves, or too much.
func (r *resolver) checkNesting() {
	shapes := map[*Type]*shape{} // nil while a type is being measured
	var path []string
	var measure func(fields []*Field) shape
	measure = func(fields []*Field) shape {
		var total shape
		for _, f := range fields {
			inner, n := shape{fields: 1}, r.fieldNodes[f]
			switch known, seen := shapes[f.Type]; {
			case !f.Inline:
			case f.Type.IsEnum():
				r.fail(n, n.at("struct"), `%s is an enum: remove struct="true"`, f.Type.Name)
			case seen && known == nil:
				r.fail(n, n.at("struct"), `%s would hold itself (%s): remove struct="true" to make this field a reference`, f.Type.Name, strings.Join(append(path, f.Type.Name), " > "))
			case seen:
				inner = *known
			case len(path) > jfr.MaxNesting:
				inner.levels = jfr.MaxNesting
			default:
				shapes[f.Type], path = nil, append(path, f.Type.Name)
				measured := measure(f.Type.Fields)
				inner, shapes[f.Type], path = measured, &measured, path[:len(path)-1]
			}
			if f.Inline {
				total.levels = max(total.levels, inner.levels+1)
			}
			total.fields += inner.fields
			if total.levels > jfr.MaxNesting || total.fields > maxFields {
				r.fail(n, n.pos, "it takes its owner past the limit of %d fields, or of %d levels of inline structs", maxFields, jfr.MaxNesting)
				return shape{fields: 1}
			}
		}
		return total
	}
	for _, t := range r.catalog.Types {
		if _, seen := shapes[t]; !seen {
			shapes[t], path = nil, []string{t.Name}
			measured := measure(t.Fields)
			shapes[t] = &measured
		}
	}
	for _, e := range r.catalog.Events {
		path = nil
		measure(e.Fields)
	}
}

package golang

import (
	"slices"
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

// This file emits the code that writes fields: to an eventimpl.Record if their width is fixed,
// and otherwise to an eventimpl.Encoder. The two have the same methods.

// A store is the call that writes one value, which is its last argument.
type store struct {
	method    string
	arguments []jen.Code
}

// letters has, for each method, what the runtime's table of an event's layout calls it.
var letters = map[string]byte{
	"Bool": 'b', "Withheld": 'b', "Byte": 'b', "Short": 's', "Int": 'i', "Long": 'l', "Float": 'f', "Double": 'd', "TraceID": 't', "SpanID": 'p',
	"String": 'S', "OptionalString": 'S', "Bytes": 'B', "Ref": 'R',
}

// encodedLayout is that of an event whose fields go to an encoder.
const encodedLayout = "E"

var (
	methods = map[catalog.Base]string{
		catalog.Boolean: "Bool", catalog.Byte: "Byte", catalog.Char: "Short", catalog.Short: "Short", catalog.Int: "Int", catalog.Long: "Long",
		catalog.Float: "Float", catalog.Double: "Double", catalog.String: "String", catalog.TraceID: "TraceID", catalog.SpanID: "SpanID",
	}
	unitNames = map[time.Duration]string{1: "Nanosecond", time.Microsecond: "Microsecond", time.Millisecond: "Millisecond", time.Second: "Second"}
)

// storeOf returns the call for one element of a field, or for an array of bytes. A reference, an
// error and an id that are not set are null of themselves.
func (e *emitter) storeOf(f *catalog.Field, value *jen.Statement) store {
	call := func(method string, arguments ...jen.Code) store { return store{method, arguments} }
	optional := func(value, otherwise jen.Code) jen.Code {
		if !f.Optional {
			return value
		}
		return impl("Optional").Call(e.isSet(f), value, otherwise)
	}
	switch {
	case f.IsBytes():
		return call("Bytes", value)
	case f.Type != nil && f.Type.IsSymbol():
		return call("Ref", optional(impl("Symbol").Call(value), impl("Ref").Values()))
	case f.Type != nil && f.Type.IsEnum():
		return call("Int", optional(jen.Id(poolVariable(f.Type)).Dot("Key").Call(value), jen.Lit(0)))
	case f.Type != nil && f.Array:
		return call("Element", impl("Ref").Call(value))
	case f.Type != nil:
		return call("Ref", impl("Ref").Call(value))
	case f.Base == catalog.Error:
		return call("OptionalString", value.Clone().Op("!=").Nil(), impl("ErrorText").Call(value))
	case f.Base == catalog.String && f.Optional:
		return call("OptionalString", e.isSet(f), value)
	case f.Base == catalog.Float:
		return call("Float", optional(value, impl("NoFloat").Call()))
	case f.Base == catalog.Double:
		return call("Double", optional(value, impl("NoDouble").Call()))
	case f.TimeUnit() == time.Millisecond:
		return call("Long", optional(impl("EpochMillis").Call(value), impl("NoLong")))
	case f.TimeUnit() > 0:
		return call("Long", optional(impl("Ticks").Call(value), impl("NoLong")))
	case f.DurationUnit() == 1 && plainType(f) == "int64":
		value = jen.Int64().Call(value)
	case f.DurationUnit() > 0:
		value = impl("Units").Types(jen.Id(plainType(f))).Call(value, jen.Qual("time", unitNames[f.DurationUnit()]))
	}
	switch {
	case f.Optional && f.RecordedType() == "long":
		if plainType(f) != "int64" {
			value = jen.Int64().Call(value)
		}
		return call("Long", optional(value, impl("NoLong")))
	case f.Widened:
		return call("Short", jen.Int16().Call(value))
	}
	return call(methods[f.Base], value)
}

// flatten appends the stores of a value whose width is fixed once its sensitive fields are withheld,
// with those of its inline structs. It fails for any other, and for one that is very large.
func (e *emitter) flatten(list []store, fields []*catalog.Field, access accessor) ([]store, bool) {
	const maxSpeltOut = 256
	for _, f := range fields {
		switch {
		case f.Array && !f.IsBytes() && !f.Sensitive || len(list) > maxSpeltOut:
			return nil, false
		case f.Sensitive:
			list = append(list, store{method: "Withheld"})
		case f.Inline:
			var ok bool
			list, ok = e.flatten(list, f.Type.Fields, membersOf(access(f)))
			if !ok {
				return nil, false
			}
		case f.HoldsSensitive():
			list = append(list, store{"Ref", []jen.Code{impl("Withhold").Call(e.storeOf(f, access(f)).arguments...)}})
		default:
			list = append(list, e.storeOf(f, access(f)))
		}
	}
	return list, true
}

// membersOf gives access to the fields of a struct.
func membersOf(value *jen.Statement) accessor {
	return func(f *catalog.Field) *jen.Statement { return value.Clone().Dot(FieldName(f)) }
}

// layout returns the table by which the runtime reads what commitBody stores.
func (x eventEmitter) layout() string {
	stores, isFlat := x.flatten(nil, x.event.Fields, x.field)
	if !isFlat {
		return encodedLayout
	}
	var layout []byte
	for _, s := range stores {
		layout = append(layout, letters[s.method])
	}
	return string(layout)
}

// commitBody returns the statements that write the event.
func (x eventEmitter) commitBody() []jen.Code {
	var body []jen.Code
	stores, isFlat := x.flatten(nil, x.event.Fields, x.field)
	if !isFlat || takesWork(x.event.Fields) {
		body = append(body, jen.If(jen.Op("!").Add(x.eventType()).Dot("Accept").Call(state())).Block(jen.Return()))
	}
	if !isFlat {
		body = append(body, jen.Id("w").Op(":=").Add(impl("NewEncoder")).Call())
		if x.holdsSensitive() {
			body = append(body, jen.Id(discloserName(x.event)).Call(state(), jen.Id("w").Dot("Withholding").Call()))
		} else {
			body = append(body, x.encode(x.event.Fields, x.field)...)
		}
		return append(body, x.eventType().Dot("Commit").Call(state(), impl("Size").Call(jen.Id("w")), jen.Id("w").Dot("Refs"),
			jen.Func().Params(jen.Id("r").Add(impl("Record"))).Custom(oneLine, jen.Id("r").Dot("Encoded").Call(jen.Id("w")))), jen.Id("w").Dot("Free").Call())
	}
	return append(body, x.handOver(stores, "Commit", state())...)
}

// handOver returns the statements that pass fields of fixed width to a method of the event's type. That reserves room for
// texts and looks up references before it has the fields stored. A text is read once, so that it cannot outgrow its room.
func (x eventEmitter) handOver(stores []store, method string, state jen.Code) (body []jen.Code) {
	var lengths, refs []jen.Code
	var stored []store
	for _, s := range stores {
		switch letters[s.method] {
		case 'R':
			refs = append(refs, s.arguments[0])
			continue
		case 'S', 'B':
			value := &s.arguments[len(s.arguments)-1]
			name := "text" + strconv.Itoa(len(lengths)+1)
			body, lengths = append(body, jen.Id(name).Op(":=").Add(*value)), append(lengths, jen.Len(jen.Id(name)))
			*value = jen.Id(name)
		}
		stored = append(stored, s)
	}
	texts, references, fill := jen.Lit(0), jen.Nil(), jen.Func().Params(impl("Record")).Block()
	if len(lengths) > 0 {
		texts = jen.Custom(jen.Options{Separator: "+"}, lengths...)
	}
	if len(refs) > 0 {
		body, references = append(body, jen.Id("refs").Op(":=").Index().Add(impl("Ref")).Custom(list(refs), refs...)), jen.Id("refs")
	}
	if len(stored) > 0 {
		fill = jen.Func().Params(jen.Id("r").Add(impl("Record"))).Block(chain("r", stored))
	}
	return append(body, x.eventType().Dot(method).Call(state, texts, references, fill))
}

// list lays out the items of a literal: on one line, or if there are many on a line each.
func list(items []jen.Code) jen.Options {
	return jen.Options{Open: "{", Close: "}", Separator: ",", Multi: len(items) > 2}
}

// chain returns the calls on a variable: on one line, or if there are many on a line each.
func chain(variable string, stores []store) jen.Code {
	s := jen.Id(variable)
	for i, one := range stores {
		s.Op(".")
		if i > 0 && len(stores) > 3 {
			s.Line()
		}
		s.Id(one.method).Call(one.arguments...)
	}
	return s
}

// takesWork reports whether fields of fixed width should wait for the verdict on their event.
func takesWork(fields []*catalog.Field) bool {
	return slices.ContainsFunc(fields, func(f *catalog.Field) bool {
		return !f.Sensitive && (f.Base == catalog.Error || f.Type != nil && f.Type.IsSymbol() || f.Inline && takesWork(f.Type.Fields))
	})
}

// encode returns the statements that add fields to the encoder w.
func (e *emitter) encode(fields []*catalog.Field, access accessor) []jen.Code {
	var statements []jen.Code
	for _, f := range fields {
		var own []jen.Code
		if f.Array && !f.IsBytes() {
			own = append(own, jen.For(jen.List(jen.Id("_"), jen.Id("item")).Op(":=").Range().Id("w").Dot("Array").Call(access(f))).
				Block(e.encodeElement(f, jen.Id("item"))...))
		} else {
			own = e.encodeElement(f, access(f))
		}
		if f.Sensitive {
			own = []jen.Code{jen.If(jen.Id("w").Dot("Secret").Call(e.secretKindAt(f, access(f)))).Block(append(own, jen.Id("w").Dot("EndSecret").Call())...)}
		}
		statements = append(statements, own...)
	}
	return statements
}

func (e *emitter) encodeElement(f *catalog.Field, value *jen.Statement) []jen.Code {
	switch {
	case f.Inline && e.isForeign(f.Type):
		return e.encode(f.Type.Fields, membersOf(value))
	case f.Inline:
		return []jen.Code{value.Dot("write").Call(jen.Id("w"))}
	}
	return []jen.Code{chain("w", []store{e.storeOf(f, value)})}
}

package golang

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

// This file maps a field to its Go type, and to the code that writes and reads it.

// An accessor returns the expression for a field of the value at hand.
type accessor func(*catalog.Field) *jen.Statement

func goType(f *catalog.Field) *jen.Statement {
	if f.Array {
		return jen.Index().Add(elementType(f))
	}
	return elementType(f)
}

var plainTypes = map[catalog.Base]string{
	catalog.Boolean: "bool", catalog.Char: "uint16", catalog.Float: "float32", catalog.Double: "float64",
	catalog.String: "string", catalog.Error: "error", catalog.TraceID: "[16]byte", catalog.SpanID: "[8]byte",
}

func elementType(f *catalog.Field) *jen.Statement {
	switch {
	case f.IsText():
		return jen.String()
	case f.Type != nil && (f.Inline || f.Type.IsEnum()):
		return namedType(f.Type)
	case f.Type != nil:
		return refType(f.Type)
	case f.DurationUnit() > 0:
		return jen.Qual("time", "Duration")
	case f.TimeUnit() > 0:
		return jen.Qual("time", "Time")
	}
	return jen.Id(plainType(f))
}

// plainType returns the Go type of a field's base, whatever its unit.
func plainType(f *catalog.Field) string {
	name := cmp.Or(plainTypes[f.Base], "int"+strconv.Itoa(f.Base.Bits()))
	if f.Unsigned {
		return "u" + name
	}
	return name
}

func namedType(t *catalog.Type) *jen.Statement {
	if t.Builtin {
		return runtime(TypeName(t))
	}
	return jen.Id(TypeName(t))
}

func refType(t *catalog.Type) *jen.Statement { return runtime("Ref").Types(namedType(t)) }

func isID(f *catalog.Field) bool { return f.Base == catalog.TraceID || f.Base == catalog.SpanID }

var (
	fieldMakers = map[catalog.Base]string{
		catalog.Boolean: "Bool", catalog.Byte: "Byte", catalog.Char: "Short", catalog.Short: "Short", catalog.Int: "Int", catalog.Long: "Long",
		catalog.Float: "Float", catalog.Double: "Double", catalog.String: "String", catalog.Error: "Error",
	}
	unitNames = map[time.Duration]string{1: "Nanosecond", time.Microsecond: "Microsecond", time.Millisecond: "Millisecond", time.Second: "Second"}
)

// toField returns the event.Field for one element, or for an array of bytes.
func toField(f *catalog.Field, value *jen.Statement) jen.Code {
	switch {
	case f.IsBytes():
		return runtime("Bytes").Call(value)
	case f.Type != nil && f.Type.IsSymbol():
		return runtime("Symbol").Call(value)
	case f.Type != nil && f.Type.IsEnum():
		return jen.Id(poolVariable(f.Type)).Dot("Field").Call(jen.Int32().Call(value))
	case f.Type != nil && f.Array:
		return value.Dot("Element").Call()
	case f.Type != nil:
		return value.Dot("Field").Call()
	case f.TimeUnit() == time.Millisecond:
		return runtime("EpochMillis").Call(value)
	case f.TimeUnit() > 0:
		return runtime("Time").Call(value)
	case f.DurationUnit() == 1 && f.Base == catalog.Long && !f.Unsigned:
		value = jen.Int64().Call(value)
	case f.DurationUnit() > 0:
		value = runtime("Units").Types(jen.Id(plainType(f))).Call(value, jen.Qual("time", unitNames[f.DurationUnit()]))
	}
	if f.RecordedType() == "long" && f.Base != catalog.Long {
		return runtime("Long").Call(jen.Int64().Call(value))
	}
	if f.Widened {
		return runtime("Short").Call(jen.Int16().Call(value))
	}
	return runtime(fieldMakers[f.Base]).Call(value)
}

// wholeField is toField for a field that is not an element, and so may be optional.
func (e *emitter) wholeField(f *catalog.Field, value *jen.Statement) jen.Code {
	if !f.Optional {
		return toField(f, value)
	}
	absence := cmp.Or(map[string]string{"long": "NoLong", "float": "NoFloat", "double": "NoDouble"}[f.RecordedType()], "Null")
	return runtime("Optional").Call(e.isSet(f), toField(f, value), runtime(absence))
}

// flatten appends the event.Fields of a value whose shape is fixed, with those of
// its inline structs. It fails for any other, and for structs that are very large.
func (e *emitter) flatten(list []jen.Code, fields []*catalog.Field, access accessor) ([]jen.Code, bool) {
	const maxSpeltOut = 256
	for _, f := range fields {
		switch {
		case f.Array && !f.IsBytes() || f.Inline && len(list) > maxSpeltOut:
			return nil, false
		case isID(f): // which is absent for as long as it is zero
			list = append(list, runtime("ID").Call(jen.New(runtime("Digits")), access(f).Index(jen.Op(":"))))
		case f.Inline:
			var ok bool
			list, ok = e.flatten(list, f.Type.Fields, func(inner *catalog.Field) *jen.Statement { return access(f).Dot(FieldName(inner)) })
			if !ok {
				return nil, false
			}
		default:
			list = append(list, e.wholeField(f, access(f)))
		}
	}
	return list, true
}

// takesWork reports whether flat fields should wait for the verdict on their event.
func takesWork(fields []*catalog.Field) bool {
	return slices.ContainsFunc(fields, func(f *catalog.Field) bool {
		return f.Base == catalog.Error || isID(f) || f.Type != nil && f.Type.IsSymbol() || f.Inline && takesWork(f.Type.Fields)
	})
}

// writeFields returns the statements that add fields to the writer w.
func (e *emitter) writeFields(fields []*catalog.Field, access accessor) []jen.Code {
	var statements, run []jen.Code
	endRun := func() {
		if len(run) > 2 {
			statements = append(statements, jen.Id("w").Dot("Add").Custom(lines("(", ")"), run...))
		} else if len(run) > 0 {
			statements = append(statements, jen.Id("w").Dot("Add").Call(run...))
		}
		run = nil
	}
	for _, f := range fields {
		switch {
		case f.Array && !f.IsBytes():
			endRun()
			statements = append(statements, jen.For(jen.List(jen.Id("_"), jen.Id("item")).Op(":=").Range().Add(runtime("Array")).Call(jen.Id("w"), access(f))).
				Block(e.writeElement(f, jen.Id("item"))))
		case f.Inline || isID(f):
			endRun()
			statements = append(statements, e.writeElement(f, access(f)))
		default:
			run = append(run, e.wholeField(f, access(f)))
		}
	}
	endRun()
	return statements
}

func (e *emitter) writeElement(f *catalog.Field, value *jen.Statement) jen.Code {
	switch {
	case isID(f):
		return jen.Id("w").Dot("AddID").Call(value.Index(jen.Op(":")))
	case f.Inline && e.isForeign(f.Type):
		return runtime("WriteBuiltin").Call(jen.Id("w"), value)
	case f.Inline:
		return value.Dot("write").Call(jen.Id("w"))
	}
	return jen.Id("w").Dot("Add").Call(toField(f, value))
}

// loadFields returns the statements that fill fields from the record r.
func (e *emitter) loadFields(fields []*catalog.Field, access accessor) []jen.Code {
	var statements []jen.Code
	for _, f := range fields {
		value := jen.Id("r").Dot("Field").Call(jen.Lit(f.Name))
		if f.Array {
			value = runtime("LoadArray").Call(value, jen.Func().Params(jen.Id("item").Add(runtime("Value"))).Add(elementType(f)).
				Custom(oneLine, jen.Return(e.loadElement(f, jen.Id("item")))))
		} else {
			value = e.loadElement(f, value)
		}
		if statements = append(statements, access(f).Op("=").Add(value)); f.Optional {
			statements = append(statements, e.isSet(f).Op("=").Id("r").Dot("Field").Call(jen.Lit(f.Name)).Dot("Present").Call())
		}
	}
	return statements
}

var loaders = map[catalog.Base]string{
	catalog.Boolean: "Bool", catalog.Double: "Float", catalog.String: "Text", catalog.Error: "Err", catalog.TraceID: "TraceID", catalog.SpanID: "SpanID",
}

func (e *emitter) loadElement(f *catalog.Field, value *jen.Statement) *jen.Statement {
	switch t := f.Type; {
	case t == nil:
	case t.IsSymbol():
		return value.Dot("Text").Call()
	case t.IsEnum():
		return namedType(t).Call(jen.Id(poolVariable(t)).Dot("Load").Call(value))
	case e.isForeign(t) && f.Inline:
		return runtime("LoadBuiltin").Types(namedType(t)).Call(value)
	case e.isForeign(t):
		return runtime("LoadBuiltinRef").Types(namedType(t)).Call(value)
	case f.Inline:
		return namedType(t).Values().Dot("load").Call(value)
	default:
		return jen.Id(poolVariable(t)).Dot("Load").Call(value, namedType(t).Dot("load"))
	}
	switch {
	case f.DurationUnit() > 0:
		return value.Dot("Duration").Call()
	case f.TimeUnit() > 0:
		return value.Dot("Time").Call()
	case f.Base == catalog.Float:
		return jen.Float32().Call(value.Dot("Float").Call())
	case f.Base.Bits() > 0 || f.Base == catalog.Char:
		return runtime("LoadInteger").Types(elementType(f)).Call(value)
	}
	return value.Dot(loaders[f.Base]).Call()
}

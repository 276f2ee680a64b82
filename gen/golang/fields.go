package golang

import (
	"cmp"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

// This file maps a field to its Go type.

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
		return public(TypeName(t))
	}
	return jen.Id(TypeName(t))
}

func refType(t *catalog.Type) *jen.Statement { return public("Ref").Types(namedType(t)) }

func isID(f *catalog.Field) bool { return f.Base == catalog.TraceID || f.Base == catalog.SpanID }

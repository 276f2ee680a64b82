package golang

import (
	"cmp"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

func (e *emitter) templates(c *catalog.Catalog) {
	for _, ev := range c.Events {
		if ev.Verbose != nil {
			e.forEvent(ev).template()
		}
	}
}

func (x eventEmitter) template() {
	v := x.event.Verbose
	generic := func(name string) *jen.Statement { return jen.Qual(verbosePath, name).Types(jen.Id(x.name)) }
	var m members
	m.add("Type", x.publicType())
	m.add("Hook", jen.Id(hookName(x.event)))
	m.add("Cycle", jen.Qual(verbosePath, capitalize(v.Cycle)))
	m.flag("XML", v.XML)
	if len(v.Parts) > 0 {
		m.add("Write", jen.Func().Params(jen.Id("e").Id(x.name), jen.Id("w").Op("*").Qual(verbosePath, "Writer")).Block(x.writeParts(v.Parts, nil)...))
	}
	x.declare(templateName(x.event) + " returns the template of " + x.name + ", for verbose.Open.").
		Func().Id(templateName(x.event)).Params().Op("*").Add(generic("Event")).
		Block(jen.Return(jen.Op("&").Add(generic("Event")).Custom(lines("{", "}"), m...)))
}

func write(method string, arguments ...jen.Code) *jen.Statement {
	return jen.Id("w").Dot(method).Call(arguments...)
}

// writeParts is told the optional fields that are known to be set.
func (x eventEmitter) writeParts(parts []catalog.Part, set []*catalog.Field) []jen.Code {
	var statements []jen.Code
	for _, part := range parts {
		switch {
		case part.Needs != nil:
			var conditions []jen.Code
			for _, f := range part.Needs {
				conditions = append(conditions, x.isSet(f))
			}
			statements = append(statements, jen.If(allOf(conditions)).Block(x.writeParts(part.Parts, part.Needs)...))
		case part.Path == nil:
			statements = append(statements, write("Literal", jen.Lit(part.Literal)))
		default:
			statements = append(statements, x.writePlaceholder(part, set)...)
		}
	}
	return statements
}

func (x eventEmitter) writePlaceholder(part catalog.Part, set []*catalog.Field) []jen.Code {
	shown := x.writeParts(part.Otherwise, set)
	if part.Otherwise == nil {
		shown = []jen.Code{writeValue(part, x.valueAt(part.Path))}
	}
	if len(part.Cases) > 0 {
		shown = []jen.Code{jen.Switch(x.valueAt(part.Path)).BlockFunc(func(g *jen.Group) {
			for _, c := range part.Cases {
				value := c.Literal
				if c.Value != nil {
					value = ValueName(part.Path.Last().Type, c.Value)
				}
				g.Case(jen.Id(value)).Block(x.writeParts(c.Parts, set)...)
			}
			g.Default().Block(shown...)
		})}
	}
	conditions := x.presence(part.Path, slices.Contains(set, part.Path[0]))
	if len(conditions) == 0 {
		return shown
	}
	if part.Null == nil {
		part.Null = []catalog.Part{{Literal: "null"}}
	}
	return []jen.Code{jen.If(allOf(conditions)).Block(shown...).Else().Block(x.writeParts(part.Null, set)...)}
}

func writeValue(part catalog.Part, value *jen.Statement) jen.Code {
	f, format := part.Path.Last(), part.Format
	unit := catalog.Units[format.Verb]
	switch {
	case isID(f):
		return jen.Qual(verbosePath, "Hex").Call(jen.Id("w"), idBytes(part.Path, value))
	case f.Array:
		return jen.Qual(verbosePath, "Hex").Call(jen.Id("w"), value)
	case f.IsText() && format.Verb == "q":
		return write("Quoted", value)
	case f.IsText():
		return write("Text", value)
	case f.Base == catalog.Error:
		return write("Error", value)
	case f.Base == catalog.Boolean:
		return write("Bool", value)
	case f.TimeUnit() > 0 && unit > 0:
		getter := map[time.Duration]string{1: "UnixNano", time.Microsecond: "UnixMicro", time.Millisecond: "UnixMilli", time.Second: "Unix"}[unit]
		return write("Int", value.Dot(getter).Call(), jen.Lit(10), jen.Lit(0), jen.LitRune(' '))
	case f.TimeUnit() > 0:
		return write("Time", value, jen.Lit(cmp.Or(format.Verb, "2006-01-02T15:04:05.000Z07:00")))
	case f.DurationUnit() > 0 && unit > 0:
		return write("Duration", value, jen.Qual("time", unitNames[unit]), jen.Lit(max(0, format.Precision)))
	case f.DurationUnit() > 0 || f.Type != nil && format.Verb == "":
		return write("Text", value.Dot("String").Call())
	case f.Base == catalog.Float:
		return write("Float", jen.Float64().Call(value), jen.LitRune(rune(cmp.Or(format.Verb, "g")[0])), jen.Lit(format.Precision), jen.Lit(32))
	case f.Base == catalog.Double:
		return write("Float", value, jen.LitRune(rune(cmp.Or(format.Verb, "g")[0])), jen.Lit(format.Precision), jen.Lit(64))
	}
	method, wide, fill := "Int", jen.Int64(), ' '
	if f.Unsigned || f.Base == catalog.Char {
		method, wide = "Uint", jen.Uint64()
	}
	if f.Base != catalog.Long {
		value = wide.Call(value)
	}
	if format.Zeros {
		fill = '0'
	}
	base := cmp.Or(map[string]int{"x": 16, "o": 8, "b": 2}[format.Verb], 10)
	return write(method, value, jen.Lit(base), jen.Lit(format.Width), jen.LitRune(fill))
}

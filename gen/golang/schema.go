package golang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

// catalog emits what the runtime needs to know: the version, and the metadata.
func (e *emitter) catalog(c *catalog.Catalog) {
	e.declare("These fail to compile with a runtime that does not support this code.").Const().Defs(
		jen.Id("_").Uint().Op("=").Add(public("MaxVersion")).Op("-").Lit(version).Comment("The runtime is too old: go get "+module+"@latest"),
		jen.Id("_").Uint().Op("=").Lit(version).Op("-").Add(public("MinVersion")).Comment("This code is too old: run go generate"),
	)
	e.declare("This runs before every init function of the package, which may commit.").Var().Id("_").Op("=").Add(impl("Register")).Call(declarations(c))
	for _, ev := range c.Events {
		e.declare().Var().Id(typeVariable(ev)).Op("=").Add(impl("Type")).Values(
			jen.Id("Schema").Op(":").Add(impl("Schema")).Custom(lines("{", "}"), e.forEvent(ev).schema()...))
	}
}

// declarations returns the catalog as the runtime takes it.
func declarations(c *catalog.Catalog) jen.Code {
	var events []jen.Code
	for _, ev := range c.Events {
		events = append(events, jen.Op("&").Id(typeVariable(ev)))
	}
	var m members
	m.list("Events", jen.Index().Op("*").Add(impl("Type")), events)
	m.list("Types", jen.Index().Add(impl("DataType")), dataTypes(c))
	return jen.Op("&").Add(impl("Catalog")).Custom(lines("{", "}"), m...)
}

func dataTypes(c *catalog.Catalog) (types []jen.Code) {
	for _, t := range c.Types {
		var m members
		m.describe(t.FullName, t.Decl)
		m.fields(t.Fields)
		switch {
		case t.IsEnum():
			m.add("Enum", jen.Id(poolVariable(t)))
		case t.IsSymbol():
			m.add("Pool", impl("Symbols"))
		default:
			m.add("Pool", jen.Op("&").Id(poolVariable(t)))
		}
		types = append(types, jen.Custom(lines("{", "}"), m...))
	}
	return types
}

func (x eventEmitter) schema() members {
	ev := x.event
	var m members
	m.describe(ev.FullName, ev.Decl)
	m.strings("Category", ev.Category)
	m.flag("Duration", ev.Duration)
	m.flag("Thread", ev.Thread)
	m.flag("StackTrace", ev.StackTrace)
	m.flag("Periodic", ev.Periodic)
	m.flag("Final", ev.Final || ev.SamplesCounters())
	m.strings("Levels", ev.Levels)
	m.add("Settings", jen.Index().Add(impl("Setting")).ValuesFunc(func(g *jen.Group) {
		for _, s := range ev.Settings {
			var setting members
			setting.text("Name", s.Name)
			setting.text("Default", s.Default)
			g.Values(setting...)
		}
	}))
	m.fields(ev.Fields)
	m.text("Layout", x.layout())
	if x.holdsSensitive() {
		m.add("Disclose", jen.Id(discloserName(ev)))
	}
	if m.flag("InFlight", ev.InFlight); ev.InFlight {
		m.add("Encode", jen.Id(discloserName(ev)))
	}
	return m
}

func enumTable(t *catalog.Type) jen.Code {
	var rows []jen.Code
	for _, v := range slices.SortedFunc(slices.Values(t.Values), func(a, b *catalog.Value) int { return cmp.Compare(a.Number, b.Number) }) {
		var m members
		m.add("Number", jen.Lit(int(v.Number)))
		m.text("Name", v.Name)
		m.text("Text", v.Text())
		m.text("Was", strings.Join(v.Was, " "))
		rows = append(rows, jen.Values(m...))
	}
	return impl("Enum").Custom(lines("{", "}"), rows...)
}

// members are those of a struct literal, in order, without the ones that are zero.
type members []jen.Code

func (m *members) add(name string, value jen.Code) { *m = append(*m, jen.Id(name).Op(":").Add(value)) }

func (m *members) text(name, value string) {
	if value != "" {
		m.add(name, jen.Lit(value))
	}
}

func (m *members) flag(name string, value bool) {
	if value {
		m.add(name, jen.True())
	}
}

func (m *members) strings(name string, values []string) {
	if len(values) > 0 {
		m.add(name, jen.Index().String().ValuesFunc(func(g *jen.Group) {
			for _, value := range values {
				g.Lit(value)
			}
		}))
	}
}

func (m *members) list(name string, sliceType *jen.Statement, items []jen.Code) {
	if len(items) > 0 {
		m.add(name, sliceType.Custom(lines("{", "}"), items...))
	}
}

func (m *members) describe(name string, d catalog.Decl) {
	m.text("Name", name)
	m.text("Label", d.Label)
	m.text("Description", d.Description)
	m.flag("Experimental", d.Experimental)
	m.strings("Was", d.Was)
}

func (m *members) fields(fields []*catalog.Field) {
	var items []jen.Code
	for _, f := range fields {
		var field members
		field.describe(f.Name, f.Decl)
		field.text("Type", f.RecordedType())
		field.flag("Array", f.Array)
		field.flag("Pooled", f.Pooled())
		field.strings("Annotations", f.RecordedAnnotations())
		field.text("Transition", f.Transition)
		if f.Sensitive {
			field.add("Secret", impl(secretKind(f)))
		}
		items = append(items, jen.Values(field...))
	}
	m.list("Fields", jen.Index().Add(impl("Field")), items)
}

package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/diff"
	tt "github.com/eventgen/eventgen/internal/testtools"
)

func TestWhomAChangeBreaks(t *testing.T) {
	event := func(attributes, fields string) string {
		return `<Event name="E"` + attributes + `>` + fields + `</Event>`
	}
	field := func(name, kind string) string { return `<Field name="` + name + `" type="` + kind + `"/>` }
	dataType := func(name, inside string) string { return `<Type name="` + name + `">` + inside + `</Type>` }
	parse := func(inside string) *catalog.Catalog {
		return tt.Must(catalog.Parse("a.xml", []byte("<Metadata>"+inside+"</Metadata>")))
	}
	const secret = `<Field name="a" type="int" sensitive="true"/>`
	for _, c := range [][3]string{
		{event("", field("user_id", "int")), event("", field("userId", "int")), "[readers]"},
		{event("", field("n", "int")), event("", field("n", "long")), "[callers]"},
		{event("", field("s", "string")), event("", field("s", "Symbol")), "[]"},
		{event("", field("m", "Method")), event("", field("m", "Method")) + dataType("Method", `<Value name="GET"/>`), "[callers readers]"},
		{event(` probe="p"`, field("n", "int")), event(` probe="p"`, field("n", "double")), "[callers tracers]"},
		{event(` probe="p"`, field("n", "int")), event(` probe="p"`, field("n", "int")+field("m", "int")), "[]"},
		{dataType("T", field("a", "int")), dataType("T", field("a", "int")+`<Field name="b" type="int" array="true"/>`), "[callers]"},
		{dataType("T", `<Value name="A" label="x"/>`), dataType("T", `<Value name="B" goName="A" label="x"/>`), "[]"},
		{event(` was="D"`, ""), event("", ""), "[readers]"},
		{event("", `<Field name="b" was="a" type="int"/>`), event("", `<Field name="a" was="b" type="int"/>`), "[callers]"},
		{event("", field("t", "T")) + dataType("T", field("a", "int")), event("", field("t", "U")) + `<Type name="U" was="T" goName="T">` + field("a", "int") + `</Type>`, "[]"},
		{event("", field("a", "int")+field("b", "int")), event("", `<Field name="c" was="a, b" goName="A" type="int"/>`), "[callers readers]"},
		{event("", secret), event("", `<Field name="b" was="a" goName="A" type="int"/>`), "[privacy]"},
		{event(` probe="p"`, field("a", "int")), event(` probe="p"`, secret), "[tracers]"},
		{event("", secret), event("", `<Field name="b" goName="A" type="int"/>`), "[privacy readers]"},
		{event("", secret+field("b", "int")), event("", field("b", "int")+field("c", "string")), "[callers readers]"},
		{event("", secret), `<Event name="F">` + field("a", "int") + `</Event>`, "[callers privacy readers]"},
		{event("", secret), `<Event name="F">` + secret + `</Event>`, "[callers readers]"},
		{event("", field("t", "T")) + dataType("T", secret), event("", field("t", "U")) + dataType("T", secret) + dataType("U", field("a", "int")), "[callers privacy readers]"},
	} {
		changes := diff.Compare(parse(c[0]), parse(c[1]))
		var victims []diff.Victim
		for _, change := range changes {
			victims = append(victims, change.Breaks...)
		}
		if slices.Sort(victims); len(changes) == 0 || fmt.Sprint(slices.Compact(victims)) != c[2] {
			t.Errorf("from %s to %s: %v break %v; want %s", c[0], c[1], changes, victims, c[2])
		}
	}
}

func TestAMoveToAnotherNamespaceSparesReadersWhoAreToldOfIt(t *testing.T) {
	old := tt.Must(catalog.Parse("a.xml", []byte(`<Metadata namespace="a"><Event name="E"/></Metadata>`)))
	for was, want := range map[string]string{"": "[readers]", "a.E": "[]"} {
		moved := tt.Must(catalog.Parse("b.xml", []byte(`<Metadata namespace="b"><Event name="E" was="`+was+`"/></Metadata>`)))
		tt.Equal(t, "victims", fmt.Sprint(diff.Compare(old, moved)[0].Breaks), want)
	}
}

func TestAnArrayAtAnyDepthMakesItsOwnersIncomparable(t *testing.T) {
	parse := func(field string) *catalog.Catalog {
		return tt.Must(catalog.Parse("a.xml", []byte(tt.Nested(32, field))))
	}
	changes := diff.Compare(parse(`<Field name="n" type="int"/>`), parse(`<Field name="n" type="int" array="true"/>`))
	tt.Equal(t, "types that are no longer comparable", strings.Count(fmt.Sprint(changes), "comparability"), 32)
}

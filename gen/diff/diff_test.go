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
	for _, c := range [][3]string{
		{event("", field("user_id", "int")), event("", field("userId", "int")), "[readers]"},
		{event("", field("n", "int")), event("", field("n", "long")), "[callers]"},
		{event("", field("s", "string")), event("", field("s", "Symbol")), "[]"},
		{event("", field("m", "Method")), event("", field("m", "Method")) + dataType("Method", `<Value name="GET"/>`), "[callers readers]"},
		{event(` probe="p"`, field("n", "int")), event(` probe="p"`, field("n", "double")), "[callers tracers]"},
		{event(` probe="p"`, field("n", "int")), event(` probe="p"`, field("n", "int")+field("m", "int")), "[]"},
		{dataType("T", field("a", "int")), dataType("T", field("a", "int")+`<Field name="b" type="int" array="true"/>`), "[callers]"},
		{dataType("T", `<Value name="A" label="x"/>`), dataType("T", `<Value name="B" goName="A" label="x"/>`), "[]"},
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

func TestAnArrayAtAnyDepthMakesItsOwnersIncomparable(t *testing.T) {
	parse := func(field string) *catalog.Catalog {
		return tt.Must(catalog.Parse("a.xml", []byte(tt.Nested(32, field))))
	}
	changes := diff.Compare(parse(`<Field name="n" type="int"/>`), parse(`<Field name="n" type="int" array="true"/>`))
	tt.Equal(t, "types that are no longer comparable", strings.Count(fmt.Sprint(changes), "comparability"), 32)
}

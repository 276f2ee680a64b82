package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/text/setting"
)

// A Counter is a number that the program keeps up to date.
type Counter struct {
	Decl
	FullName    string
	Units       string
	Variability string
	// Field samples the counter for recordings.
	Field *Field
}

// countersEvent is the name of the event that samples a catalog's counters.
const countersEvent = "Counters"

// publishedNames are those that the JDK's tools read facts about the process from.
var publishedNames = []string{
	"sun.rt.jvmCapabilities", "sun.rt.javaCommand", "sun.rt.createVmBeginTime", "java.rt.vmArgs", "java.rt.vmFlags", "sun.os.hrt.frequency", "sun.os.hrt.ticks",
}

func counterNameFault(name string) string {
	switch {
	case len(name) > maxNameLength:
		return nameFault(name, false)
	case slices.Contains(publishedNames, name) || strings.HasPrefix(name, "sun.perfdata."):
		return quote(name) + " is reserved: the JDK's tools read facts about the process from it"
	case strings.ContainsFunc(name, func(r rune) bool { return r > 127 }):
		return quote(name) + " has other letters than ASCII, which the JDK's tools would garble"
	}
	for i, part := range strings.Split(name, ".") {
		if i == 0 && !isIdentifier(part) || !isWord(part) {
			return quote(name) + " is not a counter's name, which is words of letters, digits and underscores with dots between them"
		}
	}
	return ""
}

func (r *resolver) counters(nodes []*node, events register) {
	if len(nodes) == 0 {
		return
	}
	e := &Event{
		Pos: nodes[0].pos, Name: countersEvent, Description: "The values of the catalog's counters.",
		FullName: r.catalog.Namespace + "." + countersEvent, Category: []string{countersEvent}, Periodic: true,
		Settings: []Setting{{setting.Enabled, "true"}, {setting.Period, "1 s"}},
	}
	if n := events[countersEvent]; n != nil {
		r.fail(n, n.at("name"), "this is the name of the event that samples the catalog's counters: choose another")
		e.Name = ""
	}
	fullNames, fieldNames := register{}, register{}
	for i, n := range nodes {
		c := r.counter(n)
		switch f := c.Field; {
		case c.Name == "":
		case i == maxFields:
			r.fail(n, n.pos, "a catalog has at most %d counters", maxFields)
		case implicitClash(e, f) != "":
			r.fail(n, n.at("name"), "%s", implicitClash(e, f))
			f.Name = ""
		case !r.claim(fullNames, c.FullName, n, "name", "counter") || !r.claim(fieldNames, f.Name, n, "name", "recorded name"):
			f.Name = ""
		}
		r.catalog.Counters, e.Fields = append(r.catalog.Counters, c), append(e.Fields, c.Field)
	}
	r.catalog.Events = append(r.catalog.Events, e)
}

func (r *resolver) counter(n *node) *Counter {
	c := &Counter{Decl: r.decl(n), Units: cmp.Or(n.get("units"), "none"), Variability: cmp.Or(n.get("variability"), "monotonic")}
	c.FullName = c.Name
	if !strings.Contains(c.Name, ".") {
		c.FullName = r.catalog.Namespace + "." + c.Name
	}
	content := map[string]string{"bytes": "bytes", "ticks": "nanos", "hertz": "hertz"}[c.Units]
	c.Field = &Field{Decl: c.Decl, Base: Long, Content: prelude().contentTypes[content], Counter: c}
	// A field's name cannot open with a digit, so such a one gets a letter.
	short := strings.TrimPrefix(c.FullName, r.catalog.Namespace+".")
	if strings.IndexAny(strings.TrimLeft(short, "_"), "0123456789") == 0 {
		short = "n" + short
	}
	c.Field.Name = Identifier(short)
	return c
}

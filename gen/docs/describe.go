package docs

import (
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/text/terminal"
)

// A describer makes the schema of a catalog.
type describer struct {
	*schema
	hasGo     bool
	pkg       golang.Package
	types     map[*catalog.Type]*dataType
	queue     []*catalog.Type
	relations map[*catalog.Relation]*relation
}

func describe(c *catalog.Catalog, options Options) *schema {
	s := &schema{options.Header, options.Licence, c.Namespace, namespacesOf(c), c.Description, []*event{}, []*dataType{}, []*relation{}, []*counter{}}
	d := describer{schema: s, hasGo: !c.Recorded, pkg: golang.Package{Name: options.Package, Path: options.ImportPath}, types: map[*catalog.Type]*dataType{}, relations: map[*catalog.Relation]*relation{}}
	for _, r := range c.Relations {
		d.relations[r] = &relation{d.about(r.FullName, r.Decl), []use{}}
		s.Relations = append(s.Relations, d.relations[r])
	}
	for _, t := range c.Types {
		d.dataType(t)
	}
	for _, e := range c.Events {
		s.Events = append(s.Events, d.event(e))
	}
	for i := 0; i < len(d.queue); i++ { // built-in types join as they are met
		if t := d.queue[i]; !t.IsEnum() {
			d.types[t].Fields = d.fields(d.types[t].about, t.Fields)
		}
	}
	for _, from := range c.Counters {
		to := &counter{about: d.about(from.FullName, from.Decl, golang.CounterName(from)), Units: from.Units, Variability: from.Variability}
		to.ID = "counter-" + to.Name
		s.Counters = append(s.Counters, to)
		if d.hasGo {
			to.Example = golang.CounterExample(from, d.pkg)
		}
	}
	s.sortEvents()
	return s
}

// about takes the declaration's own Go name first, and then those of its functions.
func (d *describer) about(name string, decl catalog.Decl, goNames ...string) about {
	a := about{Name: name, Label: decl.Label, Description: decl.Description, Experimental: decl.Experimental, Was: decl.Was, ID: name, OldIDs: decl.Was}
	if d.hasGo && len(goNames) > 0 {
		a.GoName = goNames[0]
		for _, goName := range goNames {
			a.GoSpellings = append(a.GoSpellings, d.pkg.Qualify(goName))
		}
	}
	return a
}

// within gives a field or a value its anchors: one for each name that it and its owner have had.
func (a about) within(owner about) about {
	var ids []string
	for _, ownerName := range append([]string{owner.Name}, owner.Was...) {
		for _, name := range append([]string{a.Name}, a.Was...) {
			ids = append(ids, ownerName+"."+name)
		}
	}
	a.ID, a.OldIDs = ids[0], ids[1:]
	return a
}

func (d *describer) event(from *catalog.Event) *event {
	e := &event{
		about: d.about(from.FullName, from.Decl, golang.EventNames(from)...), Category: append([]string{}, from.Category...), Kind: instantTag.Word,
		Thread: from.Thread, StackTrace: from.StackTrace, Retained: from.IsRetained(), InFlight: from.InFlight, Settings: map[string]string{}, defaults: from.Settings,
		Levels: from.Levels, Size: sizeOfEvent(from),
	}
	e.Fields = d.fields(e.about, from.Fields)
	if from.Periodic {
		e.Kind = periodicTag.Word
	} else if from.Duration {
		e.Kind = durationTag.Word
	}
	for _, s := range from.Settings {
		e.Settings[s.Name] = s.Default
	}
	if from.Verbose != nil {
		lines := strings.Split(from.Verbose.Source, "\n")
		for i, line := range lines {
			lines[i] = terminal.Safe(line)
		}
		e.Verbose = strings.Join(lines, "\n")
	}
	if from.Probe != nil {
		e.Probe = from.Probe.Signature()
	}
	if d.hasGo {
		e.Example = golang.Example(from, d.pkg)
		for i, f := range from.Fields {
			for _, method := range golang.Accessors(f) {
				e.Fields[i].GoSpellings = append(e.Fields[i].GoSpellings, "e."+method)
			}
		}
	}
	return e
}

func (d *describer) dataType(from *catalog.Type) *dataType {
	if d.types[from] != nil {
		return d.types[from]
	}
	t := &dataType{about: d.about(from.FullName, from.Decl, golang.TypeNames(from)...), Kind: "struct", UsedBy: []use{}}
	switch {
	case from.Builtin:
		t.Kind = "built-in"
		if t.GoName != "" {
			t.GoName = "event." + t.GoName
			t.GoSpellings = []string{t.GoName}
		}
	case from.IsEnum():
		t.Kind = "enum"
	}
	for _, v := range from.Values {
		t.Values = append(t.Values, value{d.about(v.Name, v.Decl, golang.ValueName(from, v)).within(t.about), v.Number})
	}
	d.types[from], d.queue, d.Types = t, append(d.queue, from), append(d.Types, t)
	return t
}

func (d *describer) fields(owner about, from []*catalog.Field) []field {
	fields := []field{}
	for _, f := range from {
		to := field{
			about: d.about(f.Name, f.Decl).within(owner), Type: f.TypeName(), TypeName: f.TypeName(), Array: f.Array,
			Inline: f.Inline, Reference: f.IsStruct() && !f.Inline, Optional: f.Optional, Sensitive: f.Sensitive, Concealed: f.Concealed,
			Unit: f.Unit(), Transition: strings.ToLower(f.Transition),
		}
		if f.Concealed != "" && f.Type == nil {
			to.Type, to.TypeName = "unknown", "unknown"
		}
		if d.hasGo {
			to.GoName, to.GoType = golang.FieldName(f), golang.GoType(f)
		}
		if f.Type != nil {
			t := d.dataType(f.Type)
			to.Type, to.Linked, t.UsedBy = t.Name, true, append(t.UsedBy, use{owner.Name, f.Name})
		}
		if r := d.relations[f.Relation]; r != nil {
			to.Relation, r.UsedBy = r.Name, append(r.UsedBy, use{owner.Name, f.Name})
		}
		fields = append(fields, to)
	}
	return fields
}

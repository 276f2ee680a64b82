package docs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/text/terminal"
)

// A schema is all that the docs say. It is also their JSON.
type schema struct {
	Comment     string      `json:"comment"`
	Licence     string      `json:"header,omitempty"`
	Namespace   string      `json:"namespace"`
	Description string      `json:"description,omitempty"`
	Events      []*event    `json:"events"`
	Types       []*dataType `json:"types"`
	Relations   []*relation `json:"relations"`
	Counters    []*counter  `json:"counters"`
}

type about struct {
	Name         string `json:"name"`
	GoName       string `json:"goName,omitempty"`
	Label        string `json:"label,omitempty"`
	Description  string `json:"description,omitempty"`
	Experimental bool   `json:"experimental,omitempty"`
	// Was lists the earlier names.
	Was []string `json:"was,omitempty"`
}

type event struct {
	about
	Category   []string          `json:"category"`
	Kind       string            `json:"kind"`
	Thread     bool              `json:"thread"`
	StackTrace bool              `json:"stackTrace"`
	Retained   bool              `json:"retained,omitempty"`
	Settings   map[string]string `json:"settings"`
	Size       size              `json:"size"`
	Fields     []field           `json:"fields"`
	Probe      string            `json:"probe,omitempty"`
	Verbose    string            `json:"verbose,omitempty"`
	Example    string            `json:"example,omitempty"`

	defaults []catalog.Setting
}

type field struct {
	about
	// Type is the full name of a type that the docs describe, or else a primitive.
	Type       string `json:"type"`
	GoType     string `json:"goType,omitempty"`
	Array      bool   `json:"array,omitempty"`
	Reference  bool   `json:"reference,omitempty"`
	Optional   bool   `json:"optional,omitempty"`
	Sensitive  bool   `json:"sensitive,omitempty"`
	Unit       string `json:"unit,omitempty"`
	Relation   string `json:"relation,omitempty"`
	Transition string `json:"transition,omitempty"`

	TypeName string `json:"-"` // as the catalog spells it
	Linked   bool   `json:"-"`
}

type dataType struct {
	about
	Kind   string  `json:"kind"`
	Fields []field `json:"fields,omitempty"`
	Values []value `json:"values,omitempty"`
	UsedBy []use   `json:"usedBy"`
}

type value struct {
	about
	Number int32 `json:"number"`
}

type relation struct {
	about
	UsedBy []use `json:"usedBy"`
}

// A use is a field of an event or type.
type use struct {
	Owner string `json:"owner"`
	Field string `json:"field"`
}

type counter struct {
	about
	Units       string `json:"units"`
	Variability string `json:"variability"`
	Example     string `json:"example,omitempty"`
}

type describer struct {
	*schema
	hasGo     bool
	pkg       golang.Package
	types     map[*catalog.Type]*dataType
	queue     []*catalog.Type
	relations map[*catalog.Relation]*relation
}

func describe(c *catalog.Catalog, options Options) *schema {
	s := &schema{options.Header, options.Licence, c.Namespace, c.Description, []*event{}, []*dataType{}, []*relation{}, []*counter{}}
	d := describer{schema: s, hasGo: !c.Recorded, pkg: golang.Package{Name: options.Package, Path: options.ImportPath}, types: map[*catalog.Type]*dataType{}, relations: map[*catalog.Relation]*relation{}}
	for _, r := range c.Relations {
		d.relations[r] = &relation{d.about(r.FullName, "", r.Decl), []use{}}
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
			d.types[t].Fields = d.fields(t.FullName, t.Fields)
		}
	}
	for _, from := range c.Counters {
		to := &counter{about: d.about(from.FullName, golang.CounterName(from), from.Decl), Units: from.Units, Variability: from.Variability}
		s.Counters = append(s.Counters, to)
		if d.hasGo {
			to.Example = golang.CounterExample(from, d.pkg)
		}
	}
	slices.SortStableFunc(s.Events, func(a, b *event) int {
		return cmp.Or(min(1, len(b.Category))-min(1, len(a.Category)), slices.Compare(a.Category, b.Category))
	})
	return s
}

func (d *describer) about(name, goName string, decl catalog.Decl) about {
	if !d.hasGo {
		goName = ""
	}
	return about{name, goName, decl.Label, decl.Description, decl.Experimental, decl.Was}
}

func (d *describer) event(from *catalog.Event) *event {
	e := &event{
		about: d.about(from.FullName, golang.EventName(from), from.Decl), Category: append([]string{}, from.Category...), Kind: "instant",
		Thread: from.Thread, StackTrace: from.StackTrace, Retained: from.IsRetained(), Settings: map[string]string{}, defaults: from.Settings,
		Size: sizeOfEvent(from), Fields: d.fields(from.FullName, from.Fields),
	}
	if from.Periodic {
		e.Kind = "periodic"
	} else if from.Duration {
		e.Kind = "duration"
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
	}
	return e
}

func (d *describer) dataType(from *catalog.Type) *dataType {
	if d.types[from] != nil {
		return d.types[from]
	}
	t := &dataType{about: d.about(from.FullName, golang.TypeName(from), from.Decl), Kind: "struct", UsedBy: []use{}}
	switch {
	case from.IsSymbol():
		t.Kind, t.GoName = "built-in", ""
	case from.Builtin:
		t.Kind = "built-in"
		if d.hasGo {
			t.GoName = "event." + t.GoName
		}
	case from.IsEnum():
		t.Kind = "enum"
	}
	for _, v := range from.Values {
		t.Values = append(t.Values, value{d.about(v.Name, golang.ValueName(from, v), v.Decl), v.Number})
	}
	d.types[from], d.queue, d.Types = t, append(d.queue, from), append(d.Types, t)
	return t
}

func (d *describer) fields(owner string, from []*catalog.Field) []field {
	fields := []field{}
	for _, f := range from {
		to := field{
			about: d.about(f.Name, golang.FieldName(f), f.Decl), Type: f.TypeName(), TypeName: f.TypeName(), Array: f.Array,
			Reference: f.IsStruct() && !f.Inline, Optional: f.Optional, Sensitive: f.Sensitive, Unit: f.Unit(), Transition: strings.ToLower(f.Transition),
		}
		if f.Concealed && f.Type == nil {
			to.Type, to.TypeName = "concealed", "concealed"
		}
		if d.hasGo {
			to.GoType = golang.GoType(f)
		}
		if f.Type != nil {
			t := d.dataType(f.Type)
			to.Type, to.Linked, t.UsedBy = t.Name, true, append(t.UsedBy, use{owner, f.Name})
		}
		if r := d.relations[f.Relation]; r != nil {
			to.Relation, r.UsedBy = r.Name, append(r.UsedBy, use{owner, f.Name})
		}
		fields = append(fields, to)
	}
	return fields
}

// A category is the events that share a path.
type category struct {
	Title  string
	Events []*event
}

// Categories groups the events, which are sorted.
func (s *schema) Categories() []category {
	var list []category
	for i, e := range s.Events {
		if i == 0 || !slices.Equal(e.Category, s.Events[i-1].Category) {
			list = append(list, category{Title: cmp.Or(strings.Join(e.Category, " / "), "No category")})
		}
		list[len(list)-1].Events = append(list[len(list)-1].Events, e)
	}
	return list
}

// Short returns a name without the catalog's namespace.
func (s *schema) Short(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, s.Namespace+"."), "types.")
}

// Traits says in words what kind of event it is.
func (e *event) Traits() []string {
	traits := []string{e.Kind}
	for _, trait := range []struct {
		has  bool
		word string
	}{{e.Thread, "goroutine"}, {e.StackTrace, "stack trace"}, {e.Retained, "retained"}, {e.Experimental, "experimental"}} {
		if trait.has {
			traits = append(traits, trait.word)
		}
	}
	return traits
}

// Defaults returns the settings in the catalog's order.
func (e *event) Defaults() []string {
	var list []string
	for _, s := range e.defaults {
		list = append(list, s.Name+"="+s.Default)
	}
	return list
}

// Remarks says in words what the field's type does not.
func (f field) Remarks() []string {
	var remarks []string
	if f.Sensitive {
		remarks = append(remarks, "sensitive")
	}
	if f.Optional {
		remarks = append(remarks, "optional")
	}
	if f.Transition != "" {
		remarks = append(remarks, "transition "+f.Transition)
	}
	if f.Experimental {
		remarks = append(remarks, "experimental")
	}
	return remarks
}

package layout

import (
	"fmt"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
)

// A Clash is an event whose name an earlier package had taken. Readers go by names, so it is recorded under another.
type Clash struct {
	First, Second *registry.Event
	RecordedAs    string
}

func (c Clash) Error() string {
	return fmt.Sprintf("both %s and %s declare %s; the second is recorded as %s. Give one catalog another namespace",
		c.First.Catalog().Package(), c.Second.Catalog().Package(), c.Second.Schema.Name, c.RecordedAs)
}

// Has reports whether a catalog declares an event or a type.
func (all *Declared) Has(name string) bool {
	isNamed := func(t *jfr.Type) bool { return t.Name == name }
	return slices.ContainsFunc(all.Events, isNamed) || slices.ContainsFunc(all.Types, isNamed)
}

// keepApart renames those events and types of the latest catalog whose names are taken. It adds the twins, which follow their events' names.
func (all *Declared) keepApart(c *registry.Catalog, s *scope, byName map[string]*registry.Event) {
	take := func(t *jfr.Type, e *registry.Event) {
		declared := t.Name
		space := names.Namespace(declared)
		for n := 2; ; n++ {
			if _, isTaken := byName[t.Name]; !isTaken {
				break
			}
			t.Name = fmt.Sprint(space, "_", n, declared[len(space):])
		}
		byName[t.Name] = e
	}
	for _, d := range c.Types {
		take(s.own[d.Name], nil)
	}
	for _, e := range c.Events {
		first, t := byName[e.Schema.Name], all.Events[e.ID()-registry.FirstEventID]
		take(t, e)
		if first != nil {
			all.Clashes = append(all.Clashes, Clash{first, e, t.Name})
			all.sayWhose(first)
			all.sayWhose(e)
		}
	}
	for _, e := range c.Events {
		if e.Schema.InFlight {
			for _, t := range s.twins(e, all.Events[e.ID()-registry.FirstEventID].Name) {
				take(t, nil)
				all.Twins = append(all.Twins, t)
			}
		}
	}
}

// sayWhose replaces an event's layout, which others may be reading, by one that names its package.
func (all *Declared) sayWhose(e *registry.Event) {
	i := e.ID() - registry.FirstEventID
	if t := *all.Events[i]; !t.Annotations.Has(jfr.DeclaredAnnotation) {
		t.Annotations = append(slices.Clip(t.Annotations), Annotate(jfr.DeclaredAnnotation, e.Schema.Name, e.Catalog().Package()))
		all.Events = slices.Clone(all.Events)
		all.Events[i] = &t
	}
}

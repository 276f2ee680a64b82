// Package diff lists the changes between two catalogs, and says what each breaks.
package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/text/names"
)

// A Victim is what a change breaks.
type Victim string

// The victims.
const (
	// Callers is Go code that uses the generated package.
	Callers Victim = "callers"
	// Readers is queries and code that read old recordings beside new ones.
	Readers Victim = "readers"
	// Tracers is scripts that attach to a probe.
	Tracers Victim = "tracers"
	// Privacy is that of the people whose data a field holds, once it is no longer sensitive.
	Privacy Victim = "privacy"
)

// A Change is one difference.
type Change struct {
	// Element is namespace, event, type, field, value, relation or counter.
	Element string `json:"element"`
	// Name is the full name. A field's or a value's follows its owner's and a dot.
	Name string `json:"name"`
	// What is "added", "removed", "renamed" from Old, or the property that went from Old to New.
	What   string   `json:"what"`
	Old    string   `json:"old,omitempty"`
	New    string   `json:"new,omitempty"`
	Breaks []Victim `json:"breaks"`
}

const renamed = "renamed"

func (c Change) String() string {
	if c.What == renamed {
		return fmt.Sprintf("%s %s: renamed from %s", c.Element, c.Name, c.Old)
	}
	if c.Old == c.New {
		return fmt.Sprintf("%s %s: %s", c.Element, c.Name, c.What)
	}
	return fmt.Sprintf("%s %s: %s changed from %q to %q", c.Element, c.Name, c.What, c.Old, c.New)
}

// Compare returns the changes from one catalog to another. A recording may hold
// the events of several catalogs, so against a catalog only those of that
// namespace count, if it has any.
func Compare(old, new *catalog.Catalog) []Change {
	d := &differ{changes: []Change{}, comparable: map[*catalog.Type]bool{}, hasSource: !old.Recorded && !new.Recorded}
	old, new = narrow(old, new), narrow(new, old)
	// Names in Go do not hold the namespace, so a change of it is one change.
	key := func(_ *catalog.Catalog, name string) string { return name }
	if d.hasSource {
		d.about("namespace", new.Namespace).property("name", old.Namespace, new.Namespace, victimsOfMove(old, new)...)
		key = func(c *catalog.Catalog, name string) string { return strings.TrimPrefix(name, c.Namespace+".") }
	}
	d.old, d.new, d.key = old, new, key

	match(d, "event", "", withoutSampler(old.Events), withoutSampler(new.Events), func(e *catalog.Event) (string, []string) { return e.FullName, e.Was }, d.event, d.victimsOfEvent)
	match(d, "counter", "", old.Counters, new.Counters, func(c *catalog.Counter) (string, []string) { return c.FullName, nil }, d.counter, always[*catalog.Counter](Callers, Readers))
	match(d, "type", "", old.Types, new.Types, func(t *catalog.Type) (string, []string) { return t.FullName, t.Was }, d.dataType, always[*catalog.Type](Callers))
	if d.hasSource { // a recording has only the relations that are in use
		match(d, "relation", "", old.Relations, new.Relations, func(r *catalog.Relation) (string, []string) { return r.FullName, nil },
			func(s subject, old, new *catalog.Relation) { s.words(old.Decl, new.Decl) }, always[*catalog.Relation]())
	}
	return d.changes
}

// victimsOfMove spares readers a change of namespace if the events list their old full names.
func victimsOfMove(old, new *catalog.Catalog) []Victim {
	for _, e := range old.Events {
		if !slices.ContainsFunc(new.Events, func(other *catalog.Event) bool { return slices.Contains(other.Was, e.FullName) }) {
			return []Victim{Readers}
		}
	}
	return nil
}

func withoutSampler(events []*catalog.Event) []*catalog.Event {
	return slices.DeleteFunc(slices.Clone(events), (*catalog.Event).SamplesCounters)
}

func narrow(c, other *catalog.Catalog) *catalog.Catalog {
	if !c.Recorded || other.Recorded {
		return c
	}
	isForeign := func(name string) bool {
		return names.Namespace(name) != other.Namespace && !slices.ContainsFunc(other.Events, func(e *catalog.Event) bool { return slices.Contains(e.Was, name) })
	}
	if !slices.ContainsFunc(c.Events, func(e *catalog.Event) bool { return !isForeign(e.FullName) }) {
		isForeign = func(name string) bool { return names.Namespace(name) == catalog.RuntimeNamespace }
	}
	narrowed := *c
	narrowed.Events = slices.DeleteFunc(slices.Clone(c.Events), func(e *catalog.Event) bool { return isForeign(e.FullName) })
	narrowed.Types = slices.DeleteFunc(slices.Clone(c.Types), func(t *catalog.Type) bool {
		return isForeign(t.FullName) && !slices.ContainsFunc(other.Types, func(o *catalog.Type) bool { return o.FullName == t.FullName || slices.Contains(o.Was, t.FullName) })
	})
	narrowed.Counters = nil
	for _, e := range narrowed.Events {
		for _, f := range e.Fields {
			if f.Counter != nil {
				narrowed.Counters = append(narrowed.Counters, f.Counter)
			}
		}
	}
	return &narrowed
}

type differ struct {
	old, new *catalog.Catalog
	// key returns what a name of either catalog is matched by.
	key func(*catalog.Catalog, string) string
	// hasSource says that neither side is a recording.
	hasSource  bool
	changes    []Change
	comparable map[*catalog.Type]bool
}

// A subject is the declaration that is being compared.
type subject struct {
	*differ
	element, name string
	// renamedFrom is its old name, if it has been found by that.
	renamedFrom string
}

func (d *differ) about(element, name string) subject {
	return subject{differ: d, element: element, name: name}
}

func (s subject) note(what, old, new string, breaks ...Victim) {
	s.changes = append(s.changes, Change{s.element, s.name, what, old, new, append([]Victim{}, breaks...)})
}

func (s subject) property(what, old, new string, breaks ...Victim) {
	if old != new {
		s.note(what, old, new, breaks...)
	}
}

// feature compares something whose loss breaks, and whose gain does not.
func (s subject) feature(what string, old, new bool, breaks ...Victim) {
	if old && !new {
		s.note(what+" removed", "", "", breaks...)
	} else if new && !old {
		s.note(what+" added", "", "")
	}
}

func always[T any](victims ...Victim) func(T) []Victim { return func(T) []Victim { return victims } }

// match pairs declarations by name, or else by an earlier name of the new one. victims says what one that is gone breaks.
func match[T comparable](d *differ, element, prefix string, old, new []T, namesOf func(T) (string, []string), compare func(subject, T, T), victims func(T) []Victim) {
	byKey, byEarlierName, isPaired := map[string]T{}, map[string]T{}, map[T]bool{}
	for _, item := range new {
		name, was := namesOf(item)
		byKey[d.key(d.new, name)] = item
		for _, earlier := range was {
			byEarlierName[earlier] = item
		}
	}
	for _, was := range old {
		name, _ := namesOf(was)
		if is, ok := byKey[d.key(d.old, name)]; ok {
			isPaired[is] = true
		}
	}
	for _, was := range old {
		oldName, _ := namesOf(was)
		is, isKept := byKey[d.key(d.old, oldName)]
		s := d.about(element, prefix+oldName)
		if heir, ok := byEarlierName[oldName]; ok && !isKept && !isPaired[heir] {
			is, isKept, isPaired[heir], s.renamedFrom = heir, true, true, oldName
		}
		if !isKept {
			s.note("removed", "", "", victims(was)...)
			continue
		}
		newName, _ := namesOf(is)
		s.name = prefix + newName
		compare(s, was, is)
	}
	for _, item := range new {
		if name, _ := namesOf(item); !isPaired[item] {
			d.about(element, prefix+name).note("added", "", "")
		}
	}
}

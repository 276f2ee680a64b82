package docs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/text/names"
)

// This file orders and titles the events. A catalog has one namespace, but a recording
// has one for each catalog of its program. The docs then give each a part of its own.

// namespacesOf returns the main namespace first, and the runtime's last.
func namespacesOf(c *catalog.Catalog) []string {
	found := map[string]bool{c.Namespace: true}
	for _, e := range c.Events {
		found[names.Namespace(e.FullName)] = true
	}
	rank := map[string]int{catalog.RuntimeNamespace: 1}
	rank[c.Namespace] = -1
	return slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Or(rank[a]-rank[b], cmp.Compare(a, b)) })
}

// sortEvents sorts by namespace and category, and puts those with no category last.
func (s *schema) sortEvents() {
	rank := map[string]int{}
	for i, name := range s.Namespaces {
		rank[name] = i
	}
	slices.SortStableFunc(s.Events, func(a, b *event) int {
		return cmp.Or(rank[names.Namespace(a.Name)]-rank[names.Namespace(b.Name)],
			min(1, len(b.Category))-min(1, len(a.Category)), slices.Compare(a.Category, b.Category))
	})
}

// Title names the namespaces, or the first few of many.
func (s *schema) Title() string {
	const most = 4
	list := slices.DeleteFunc(slices.Clone(s.Namespaces), func(name string) bool { return name == "" })
	if len(list) > most {
		list = append(list[:most-1], fmt.Sprint(len(list)-most+1, " more"))
	}
	switch last := len(list) - 1; last {
	case -1:
		return "Events"
	case 0:
		return "Events of " + list[0]
	default:
		return "Events of " + strings.Join(list[:last], ", ") + " and " + list[last]
	}
}

// Short returns a name without the namespace, if the docs have only one.
func (s *schema) Short(name string) string {
	if len(s.Namespaces) > 1 {
		return name
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, s.Namespace+"."), "types.")
}

// A category is the events that share a path.
type category struct {
	Path   []string
	Events []*event
}

// Title returns the whole path.
func (c category) Title() string { return strings.Join(c.Path, " / ") }

// Categories groups the events, which are sorted.
func (s *schema) Categories() []category {
	var list []category
	for _, e := range s.Events {
		path := e.Category
		if len(path) == 0 {
			path = []string{"No category"}
		}
		if len(s.Namespaces) > 1 {
			path = append([]string{cmp.Or(names.Namespace(e.Name), "No namespace")}, path...)
		}
		if len(list) == 0 || !slices.Equal(path, list[len(list)-1].Path) {
			list = append(list, category{Path: path})
		}
		list[len(list)-1].Events = append(list[len(list)-1].Events, e)
	}
	return list
}

package load

import (
	"fmt"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Choose reports which of a chunk's types, by their Index, are a generated event type. That is nearly always the
// one with its name. Where several packages declared the name, the package decides, or else the fields do:
// the package may have moved, and format 1 does not name it.
func Choose(c *jfr.Chunk, e *registry.Event) ([]bool, error) {
	const samePackage = 1 << 30
	chosen := make([]bool, len(c.Types))
	var best []*jfr.Type
	var bestScore int
	for _, t := range namesakes(c, e) {
		declared, _ := t.Annotations.Find(jfr.DeclaredAnnotation)
		shared, other := compareFields(t, e)
		score := shared - other
		if len(declared) == 2 && declared[1] == e.Catalog().Package() {
			score = samePackage
		}
		if best == nil || score > bestScore {
			best, bestScore = nil, score
		}
		if score == bestScore {
			best = append(best, t)
		}
	}
	if len(best) > 1 && best[0].Name != best[1].Name && bestScore != samePackage {
		return chosen, fmt.Errorf("%s and %s were both declared as %s, and neither by %s", best[0].Name, best[1].Name, e.Schema.Name, e.Catalog().Package())
	}
	if best != nil && bestScore != samePackage && len(e.Schema.Fields) > 0 {
		if shared, other := compareFields(best[0], e); shared == 0 && other > 0 {
			return chosen, fmt.Errorf("the recorded %s shares no field with that of %s, and so is another event", e.Schema.Name, e.Catalog().Package())
		}
	}
	for _, t := range best {
		chosen[t.Index] = true
	}
	return chosen, nil
}

// namesakes returns the event types that were declared under the event's name, or else under a later one, or else under an earlier one.
func namesakes(c *jfr.Chunk, e *registry.Event) []*jfr.Type {
	var same, later, related []*jfr.Type
	for _, t := range c.Types {
		name := t.Name
		if declared, _ := t.Annotations.Find(jfr.DeclaredAnnotation); len(declared) == 2 {
			name = declared[0]
		}
		switch {
		case !t.IsEvent():
		case name == e.Schema.Name || t.Name == e.Schema.Name:
			same = append(same, t)
		case slices.ContainsFunc(e.Catalog().Events, func(other *registry.Event) bool { return other.Schema.Name == name }): // it is that one
		case slices.Contains(t.Annotations.Was(), e.Schema.Name):
			later = append(later, t)
		case isRenamed(e.Schema.Name, e.Schema.Was, name, t.Annotations.Was()):
			related = append(related, t)
		}
	}
	switch {
	case same != nil:
		return same
	case later != nil:
		return later
	}
	return related
}

// compareFields counts the fields that both have, and those that only the recorded type has.
func compareFields(t *jfr.Type, e *registry.Event) (shared, other int) {
	for _, recorded := range t.Fields {
		switch {
		case slices.ContainsFunc(e.Schema.Fields, func(f registry.FieldSchema) bool {
			return f.Name == recorded.Name || isRenamed(f.Name, f.Was, recorded.Name, recorded.Annotations.Was())
		}):
			shared++
		case !jfr.IsImplicit(recorded.Name):
			other++
		}
	}
	return shared, other
}

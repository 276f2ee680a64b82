package load

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// This file matches what has been renamed. Either side may be the later one: a program also reads
// the files of its successor.

// isRenamed reports whether two declarations with different names have had one in common.
func isRenamed(name string, was []string, other string, otherWas []string) bool {
	return slices.Contains(was, other) || slices.ContainsFunc(otherWas, func(old string) bool { return old == name || slices.Contains(was, old) })
}

// renamedAmong returns the place of the recorded field that is the member under another name, or -1. That
// is no name of a further member. A later name goes first, since an earlier one may be in use again.
func (m *member) renamedAmong(count int, field func(int) *jfr.Field, all []member) int {
	found := -1
	for i := range count {
		f := field(i)
		was := f.Annotations.Was()
		if isRenamed(m.name, m.was, f.Name, was) && (found < 0 || slices.Contains(was, m.name)) && !slices.ContainsFunc(all, func(other member) bool { return other.name == f.Name }) {
			found = i
		}
	}
	return found
}

func (r *record) renamedField(m *member, all []member) jfr.Value {
	if i := m.renamedAmong(len(r.fields), func(i int) *jfr.Field { return r.fields[i].field }, all); i >= 0 {
		return r.fields[i].value
	}
	return jfr.Value{}
}

// enum goes by the recorded text, or by the recorded name if the value has been renamed.
func (d *Decoder) enum(v jfr.Value, values registry.Enum, hasRenamed bool) int32 {
	text := d.bytes(v)
	number, isKnown := values.Number(text)
	if isKnown && !hasRenamed || v.Kind() != jfr.String {
		return number
	}
	id := enumID{v.Descriptor(), &values[0]}
	if d.renamedValues[id] == nil {
		d.renamedValues[id] = d.findRenamedValues(id.recorded, values)
	}
	if renamed, ok := d.renamedValues[id][string(text)]; ok {
		return renamed
	}
	return number
}

// An enumID pairs the one field of a recorded enum with the first value of a generated one.
type enumID struct {
	recorded  *jfr.Field
	generated *jfr.EnumValue
}

// findRenamedValues returns their numbers by their recorded texts.
func (d *Decoder) findRenamedValues(only *jfr.Field, values registry.Enum) map[string]int32 {
	numbers := map[string]int32{}
	i := slices.IndexFunc(d.chunk.Types, func(t *jfr.Type) bool { return t.Simple && &t.Fields[0] == only })
	if i < 0 {
		return numbers
	}
	recorded, byName := d.chunk.Types[i].EnumValues(), map[string]int32{}
	for _, v := range values {
		byName[v.Name] = v.Number
	}
	successors := jfr.Successors(recorded, values)
	for _, v := range recorded {
		if next, ok := successors[v.Name]; ok {
			numbers[v.Text] = next.Number
		}
	}
	for old, v := range jfr.Successors(values, recorded) {
		if number, ok := byName[old]; ok {
			numbers[v.Text] = number
		}
	}
	return numbers
}

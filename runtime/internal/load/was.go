package load

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// This file matches what has been renamed. Either side may be the later one: a program also reads
// the files of its successor.

// isRenamed reports whether one name is among the earlier ones of the other.
func isRenamed(name string, was []string, other string, otherWas []string) bool {
	return slices.Contains(was, other) || slices.Contains(otherWas, name)
}

// renamedField returns a member's value under another name, unless a further member has that name now.
func (r *record) renamedField(m *member, all []member) jfr.Value {
	for _, f := range r.fields {
		if isRenamed(m.name, m.was, f.field.Name, f.field.Annotations.Was()) && !slices.ContainsFunc(all, func(other member) bool { return other.name == f.field.Name }) {
			return f.value
		}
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
	for _, recorded := range d.chunk.Types[i].EnumValues() {
		if slices.ContainsFunc(values, func(v jfr.EnumValue) bool { return v.Name == recorded.Name }) {
			continue
		}
		for _, v := range values {
			if isRenamed(v.Name, v.EarlierNames(), recorded.Name, recorded.EarlierNames()) {
				numbers[recorded.Text] = v.Number
			}
		}
	}
	return numbers
}

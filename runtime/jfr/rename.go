package jfr

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// A Renaming has the earlier names of an event, a type or a field. For the first two it also lists the fields and values that have any.
type Renaming struct {
	Name   string
	Was    []string
	Fields []Renaming
	Values []EnumValue
}

// Renamings reads just the metadata of the chunk, and returns its types that have any earlier name. ok is false if that cannot be read.
func (o *Outline) Renamings(r io.ReaderAt) (all []Renaming, ok bool) {
	data := make(span, overread)
	_, _ = r.ReadAt(data[:padSize], o.Offset+o.header.metadata) // what it cannot read stays 0
	size, _ := varint(data, 0)
	if o.header.metadata < headerSize || size < padSize || int64(min(size, maxRecordSize)) > int64(o.Size)-o.header.metadata {
		return nil, false
	}
	data = make(span, min(size, maxRecordSize)+overread)
	if _, err := r.ReadAt(data[:len(data)-overread], o.Offset+o.header.metadata); err != nil {
		return nil, false
	}
	if !bytes.Contains(data, []byte(WasAnnotation)) && !bytes.Contains(data, []byte(ValuesWereAnnotation)) {
		return nil, true
	}
	d := metadataDecoder{data: data, pos: skipVarint(data, skipVarint(data, 0)), limit: len(data) - overread}
	types, _, err := d.types()
	if err != nil {
		return nil, false
	}
	for _, t := range types {
		renaming := Renaming{Name: t.Name, Was: t.Annotations.Was(), Values: slices.DeleteFunc(t.EnumValues(), func(v EnumValue) bool { return v.Was == "" })}
		for _, f := range t.Fields {
			if was := f.Annotations.Was(); was != nil {
				renaming.Fields = append(renaming.Fields, Renaming{Name: f.Name, Was: was})
			}
		}
		if len(renaming.Was)+len(renaming.Fields)+len(renaming.Values) > 0 {
			all = append(all, renaming)
		}
	}
	return all, true
}

// Rename gives the chunk's types, fields and values their later names, and reports whether any has changed. Each
// keeps all the names that it is known to have had. Only reading changes: a copy is written as it was recorded.
//
// Where the chunk has a later name already, the earlier one has come to mean something else, and stays.
func (c *Chunk) Rename(renamings []Renaming) (changed bool) { return c.rename(renamings, true) }

// RecallNames only adds earlier names, to the types and fields that have their later ones already.
func (c *Chunk) RecallNames(renamings []Renaming) { c.rename(renamings, false) }

func (c *Chunk) rename(renamings []Renaming, mayChange bool) (changed bool) {
	types := make([]named, len(c.Types))
	for i, t := range c.Types {
		if len(t.Fields) > 0 {
			types[i] = named{&t.Name, &t.Annotations}
		}
	}
	scope := newScope(types, mayChange)
	for _, r := range renamings {
		i := scope.apply(r, &changed)
		if i < 0 {
			continue
		}
		t := c.Types[i]
		fields := make([]named, len(t.Fields))
		for j := range fields {
			fields[j] = named{&t.Fields[j].Name, &t.Fields[j].Annotations}
		}
		inner := newScope(fields, mayChange)
		for _, field := range r.Fields {
			inner.apply(field, &changed)
		}
		changed = mayChange && c.renameValues(t, r.Values) || changed
	}
	return changed
}

// A named is a type or a field.
type named struct {
	name        *string
	annotations *Annotations
}

// A scope finds its members by the names that they had when it was made.
type scope struct {
	members           []named
	byName, byEarlier map[string]int // places, from 1
	mayChange         bool
}

func newScope(members []named, mayChange bool) scope {
	s := scope{members, map[string]int{}, map[string]int{}, mayChange}
	for i, m := range members {
		if m.name == nil {
			continue
		}
		s.byName[*m.name] = i + 1
		for _, old := range m.annotations.Was() {
			s.byEarlier[old] = i + 1
		}
	}
	return s
}

// apply returns the place of the member that a renaming is about, or -1. That may have a still later name.
func (s scope) apply(r Renaming, changed *bool) int {
	place, isOlder := s.byName[r.Name], false
	for _, old := range r.Was {
		if place == 0 {
			place, isOlder = s.byName[old], s.byName[old] > 0
		}
	}
	if later := s.byEarlier[r.Name]; later != 0 && (place == 0 || isOlder && later != place) {
		place, isOlder = later, false
	}
	if place == 0 || isOlder && !s.mayChange {
		return -1
	}
	m := s.members[place-1]
	if isOlder {
		*m.name, *changed = r.Name, true
	}
	if was := slices.Concat(m.annotations.Was(), r.Was); len(was) > 0 {
		*m.annotations = m.annotations.with(WasAnnotation, slices.Compact(slices.Sorted(slices.Values(was))))
	}
	return place - 1
}

// CurrentName returns the name that an event type has after [Chunk.Rename], given the one that it was recorded under.
func (c *Chunk) CurrentName(recorded string) string {
	current := recorded
	for _, t := range c.Types {
		if t.Name == recorded {
			return recorded
		}
		if slices.Contains(t.Annotations.Was(), recorded) {
			current = t.Name
		}
	}
	return current
}

// with returns the list with other values for one annotation.
func (list Annotations) with(name string, values []string) Annotations {
	return append(slices.DeleteFunc(slices.Clone(list), func(a Annotation) bool { return a.Type.Name == name }), Annotation{&Type{Name: name}, values})
}

// renameValues puts the later texts after the chunk's bytes, and has the enum's keys lead there.
func (c *Chunk) renameValues(t *Type, later []EnumValue) (changed bool) {
	if len(later) == 0 || !t.Simple || t.Fields[0].wire != wireString {
		return false
	}
	values, texts := t.EnumValues(), map[string]string{}
	successors := Successors(values, later)
	var listed, renamed []string
	for _, v := range values {
		if next, ok := successors[v.Name]; ok {
			texts[v.Text] = next.Text
			v.Name, v.Text, v.Was = next.Name, next.Text, strings.TrimSpace(next.Was+" "+v.Was)
		}
		listed, renamed = append(listed, v.String()), append(renamed, v.Name+" "+v.Was)
	}
	if len(texts) == 0 {
		return false
	}
	t.Annotations = t.Annotations.with(EnumAnnotation, listed).with(ValuesWereAnnotation, renamed)
	if t.constants == nil {
		return true
	}
	if c.recordedAt == nil {
		c.data, c.recordedAt = slices.Clip(c.data), map[int]int{} // what follows the data is not the chunk's
	}
	for _, key := range t.constants.keys {
		pos := t.constants.find(key)
		if text, isRenamed := texts[t.Fields[0].text(pos).Text()]; isRenamed && len(c.data)+len(text) < MaxChunkSize {
			t.constants.set(key, len(c.data))
			c.recordedAt[len(c.data)] = cmp.Or(c.recordedAt[pos], pos)
			c.data = append(append(wire.AppendVarint(append(c.data, wire.TagUTF8), uint64(len(text))), text...), make([]byte, overread)...)
		}
	}
	return true
}

// Successors returns those later values of an enum that the earlier version lacks, by each of their earlier names.
func Successors(earlier, later []EnumValue) map[string]EnumValue {
	has, successors := map[string]bool{}, map[string]EnumValue{}
	for _, v := range earlier {
		has[v.Name] = true
	}
	for _, v := range later {
		for _, old := range v.EarlierNames() {
			if !has[v.Name] {
				successors[old] = v
			}
		}
	}
	return successors
}

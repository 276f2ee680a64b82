package jfr

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// A Renaming has the earlier names of an event or a type, and of its fields and values. Those of a field have no more than that.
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

// Rename gives the chunk's types, fields and values their later names, and keeps the ones that they had
// as earlier names. It changes only how the chunk is read: a copy is written as it was recorded.
//
// Where the chunk has a later name already, the earlier one has come to mean something else, and stays.
func (c *Chunk) Rename(renamings []Renaming) {
	byName := make(map[string]*Type, len(c.Types))
	for _, t := range c.Types {
		byName[t.Name] = t
	}
	for _, r := range renamings {
		t := byName[r.Name]
		for _, old := range r.Was {
			if t == nil && byName[old] != nil && len(byName[old].Fields) > 0 {
				t = byName[old]
				t.Name, t.Annotations = r.Name, t.Annotations.with(WasAnnotation, slices.Concat(r.Was, t.Annotations.Was()))
			}
		}
		if t == nil {
			continue
		}
		for _, field := range r.Fields {
			i := slices.IndexFunc(t.Fields, func(f Field) bool { return slices.Contains(field.Was, f.Name) })
			if i >= 0 && t.FieldIndex(field.Name) < 0 {
				f := &t.Fields[i]
				f.Name, f.Annotations = field.Name, f.Annotations.with(WasAnnotation, slices.Concat(field.Was, f.Annotations.Was()))
			}
		}
		c.renameValues(t, r.Values)
	}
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
func (c *Chunk) renameValues(t *Type, later []EnumValue) {
	if len(later) == 0 || !t.Simple || t.Fields[0].wire != wireString {
		return
	}
	values, texts := t.EnumValues(), map[string]string{}
	var listed, renamed []string
	for _, v := range values {
		i := slices.IndexFunc(later, func(l EnumValue) bool { return slices.Contains(l.EarlierNames(), v.Name) })
		if i >= 0 && !slices.ContainsFunc(values, func(other EnumValue) bool { return other.Name == later[i].Name }) {
			texts[v.Text] = later[i].Text
			v.Name, v.Text, v.Was = later[i].Name, later[i].Text, strings.TrimSpace(later[i].Was+" "+v.Was)
		}
		listed, renamed = append(listed, v.String()), append(renamed, v.Name+" "+v.Was)
	}
	t.Annotations = t.Annotations.with(EnumAnnotation, listed).with(ValuesWereAnnotation, renamed)
	if len(texts) == 0 || t.constants == nil {
		return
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
}

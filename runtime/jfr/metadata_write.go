package jfr

import (
	"hash/fnv"
	"strconv"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// An element is a node of the tree in which metadata is stored.
type element struct {
	name       string
	attributes []string // keys and values, alternating
	children   []element
}

func (e *element) set(key, value string) { e.attributes = append(e.attributes, key, value) }

// EncodeMetadata returns a metadata record that declares the types and every
// type they mention, each under the id that idOf gives it.
func EncodeMetadata(types []*Type, idOf func(*Type) uint64) []byte {
	d := declarer{idOf: idOf, ids: map[*Type]string{}}
	for _, t := range types {
		d.id(t)
	}
	classes := element{name: "metadata"}
	for i := 0; i < len(d.queue); i++ {
		classes.children = append(classes.children, d.class(d.queue[i]))
	}
	region := element{name: "region", attributes: []string{"locale", "en", "gmtOffset", "0"}}
	return encodeTree(element{name: "root", children: []element{classes, region}})
}

// encodeTree returns a metadata record.
func encodeTree(root element) []byte {
	table := stringTable{index: map[string]uint64{}}
	tree := table.appendElement(nil, root)
	body := append(wire.AppendVarint(nil, uint64(len(table.index))), table.data...)
	body = append(body, tree...)

	// The JDK keeps the previous chunk's types while the id stays the same.
	hash := fnv.New64a()
	hash.Write(body)
	record := append(openRecord(nil, metadataID), 0, 0) // no time and no duration
	record = append(wire.AppendVarint(record, hash.Sum64()>>1), body...)
	putSize(record, len(record))
	return record
}

// A declarer turns types into elements and queues the types it meets.
type declarer struct {
	idOf  func(*Type) uint64
	ids   map[*Type]string
	queue []*Type
}

func (d *declarer) id(t *Type) string {
	id, ok := d.ids[t]
	if !ok {
		id = strconv.FormatUint(d.idOf(t), 10)
		d.ids[t] = id
		d.queue = append(d.queue, t)
	}
	return id
}

// class leaves out flags that are false: the JDK takes any value for true.
func (d *declarer) class(t *Type) element {
	class := element{name: "class", attributes: []string{"name", t.Name, "id", d.id(t)}}
	if t.Super != "" {
		class.set("superType", t.Super)
	}
	if t.Simple {
		class.set("simpleType", "true")
	}
	for _, f := range t.Fields {
		field := element{"field", []string{"name", f.Name, "class", d.id(f.Type)}, d.annotations(f.Annotations)}
		if f.Pooled {
			field.set("constantPool", "true")
		}
		if f.Array {
			field.set("dimension", "1")
		}
		class.children = append(class.children, field)
	}
	for _, s := range t.Settings {
		attributes := []string{"name", s.Name, "class", d.id(s.Type), "defaultValue", s.Default}
		class.children = append(class.children, element{"setting", attributes, d.annotations(s.Type.Annotations)})
	}
	class.children = append(class.children, d.annotations(t.Annotations)...)
	return class
}

func (d *declarer) annotations(list Annotations) []element {
	var elements []element
	for _, a := range list {
		e := element{name: "annotation", attributes: []string{"class", d.id(a.Type)}}
		for i, value := range a.Values {
			if len(a.Type.Fields) > 0 && a.Type.Fields[0].Array {
				e.set("value-"+strconv.Itoa(i), value)
			} else {
				e.set("value", value)
			}
		}
		elements = append(elements, e)
	}
	return elements
}

// A stringTable numbers the strings of a metadata record.
type stringTable struct {
	index map[string]uint64
	data  []byte
}

func (t *stringTable) appendIndex(b []byte, s string) []byte {
	i, ok := t.index[s]
	if !ok {
		i = uint64(len(t.index))
		t.index[s] = i
		t.data = append(wire.AppendVarint(append(t.data, wire.TagUTF8), uint64(len(s))), s...)
	}
	return wire.AppendVarint(b, i)
}

func (t *stringTable) appendElement(b []byte, e element) []byte {
	b = wire.AppendVarint(t.appendIndex(b, e.name), uint64(len(e.attributes)/2))
	for _, s := range e.attributes {
		b = t.appendIndex(b, s)
	}
	b = wire.AppendVarint(b, uint64(len(e.children)))
	for _, child := range e.children {
		b = t.appendElement(b, child)
	}
	return b
}

package jfr

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// Scrub has [Chunk.Repair] and [Chunk.Copy] write the chunk without the values of some fields, which become
// withheld. Pooled values that only those refer to are left out too. The chunks that one run of a scrubber
// writes repeat no event, and have one id, which is not 0. number tells them apart, from 1.
func (c *Chunk) Scrub(id, number uint64, removes func(*Type, *Field) bool) {
	c.Manifest.Scrub, c.scrubbedAs = id, number
	for _, t := range c.Types {
		for i := range t.Fields {
			f := &t.Fields[i]
			f.removed = !f.withheld && (i > 0 || !t.IsEvent()) && removes(t, f)
			t.shrinks = t.shrinks || f.removed
		}
	}
	for again := true; again; { // once for each level of inline structs
		again = false
		for _, t := range c.Types {
			if !t.shrinks && slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Pooled && f.Type.shrinks }) {
				t.shrinks, again = true, true
			}
		}
	}
}

// appendScrubbedEvent keeps only the weight of what follows the fields. If the event's
// size is damaged, the rest is other events, with their secrets.
func (c *Chunk) appendScrubbedEvent(b []byte, e Event) []byte {
	end := int(e.tail)
	if e.Type.Name == TraceType {
		end = int(e.end)
	} else if e.IsSampled() {
		end = min(skipVarint(c.data, end), int(e.end))
	}
	if !e.Type.shrinks && end == int(e.end) {
		return append(b, e.Bytes()...)
	}
	start, width := len(b), skipVarint(c.data, int(e.start))-int(e.start)
	b, tail := c.appendScrubbed(append(b, c.data[e.start:e.body]...), e.Type, int(e.body))
	b = append(b, c.data[tail:end]...)
	if size := len(b) - start - width + 1; size < 0x80 && width == 1 {
		b[start] = byte(size)
		return b
	}
	size := uint64(len(b)-start-width) + 1
	for body := size - 1; size != body+uint64(bits.Len64(size)+6)/7; {
		size++
	}
	var room [wire.MaxVarint + wire.Overrun + 1]byte
	return slices.Replace(b, start, start+width, wire.AppendVarint(room[:0], size)...)
}

// appendScrubbed appends the sound value of type t at pos, and returns the position after it.
func (c *Chunk) appendScrubbed(b []byte, t *Type, pos int) ([]byte, int) {
	if !t.shrinks {
		end := c.data.skipValue(t, pos, c.size)
		return append(b, c.data[pos:end]...), end
	}
	from := pos // of the bytes that have yet to be copied
	for i := range t.Fields {
		switch f, count := &t.Fields[i], uint64(1); {
		case f.removed:
			b = append(append(b, c.data[from:pos]...), standIn(t, f))
			pos = c.data.skipFields(t.Fields[i:i+1], pos, c.size)
			from = pos
		case f.Pooled || !f.Type.shrinks:
			pos = c.data.skipFields(t.Fields[i:i+1], pos, c.size)
		default:
			if f.Array {
				count, pos = varint(c.data, pos)
			}
			for b = append(b, c.data[from:pos]...); count > 0; count-- {
				b, pos = c.appendScrubbed(b, f.Type, pos)
			}
			from = pos
		}
	}
	return append(b, c.data[from:pos]...), pos
}

// standIn returns the byte for a field that is removed, which is a null string and a null reference alike. The
// JDK's tools fail on a thread or a class whose name is null, so that is empty instead.
func standIn(owner *Type, f *Field) byte {
	if !owner.IsEvent() && (strings.HasPrefix(owner.Name, "java.") || strings.HasPrefix(owner.Name, "jdk.")) && !f.keepsType() {
		return wire.TagEmpty
	}
	return wire.TagNull
}

// keepsType is true of a thread and a stack, on whose types the JDK's tools rely. In other pools the key 0 may have a value.
func (f *Field) keepsType() bool {
	return f.Pooled && !f.Array && (f.Type.Name == ThreadType || f.Type.Name == StackTraceType)
}

// scrubbedMetadata edits the recorded tree, since a JVM's says more than a [Type] holds.
func (c *Chunk) scrubbedMetadata() []byte {
	d := metadataDecoder{data: slices.Concat(c.metadata, make([]byte, overread)), limit: len(c.metadata)}
	root := d.tree()
	classes := &root.children[slices.IndexFunc(root.children, func(e element) bool { return e.name == "metadata" })]
	var lastID uint64
	for _, t := range c.Types {
		lastID = max(lastID, t.ID)
	}
	idOf := func(name string, attributes ...string) string {
		if i := slices.IndexFunc(classes.children, func(class element) bool { return class.get("name") == name }); i >= 0 {
			return classes.children[i].get("id")
		}
		lastID++
		id := strconv.FormatUint(lastID, 10)
		classes.children = append(classes.children, element{name: "class", attributes: append([]string{"name", name, "id", id}, attributes...)})
		return id
	}
	mark, text := idOf(WithheldAnnotation, "superType", SuperAnnotation), idOf("java.lang.String")
	for i, t := range c.Types {
		fields, members := t.Fields, classes.children[i].children
		for j := range members {
			if members[j].name == "field" && len(fields) > 0 {
				if fields[0].removed {
					withhold(&members[j], &fields[0], mark, text)
				}
				fields = fields[1:]
			}
		}
	}
	return encodeTree(root)
}

// withhold makes a field a string, given the ids of that type and of WithheldAnnotation.
func withhold(e *element, f *Field, mark, text string) {
	if !f.keepsType() {
		e.attributes = []string{"name", e.get("name"), "class", text}
	}
	e.children = slices.DeleteFunc(e.children, func(a element) bool {
		id, _ := strconv.ParseUint(a.get("class"), 10, 64)
		return a.name != "annotation" || DescribesValue(f.chunk.Type(id).Name)
	})
	e.children = append(e.children, element{name: "annotation", attributes: []string{"class", mark}})
}

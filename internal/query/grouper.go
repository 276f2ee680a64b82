package query

import (
	"cmp"
	"encoding/binary"
	"strconv"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// A grouper finds the rows for the events of one chunk.
type grouper struct {
	*groups
	chunk   *Chunk
	speller *spell.Speller
	routes  routes
	// shared remembers the rows of values that many events refer to, such as stacks.
	shared map[sharedValue]*Row
	key    []byte
}

type sharedValue struct{ class, id int }

// A key has the class's number, a kind, and the value. The kind keeps null apart from "null".
const (
	keyOpening = 5

	kindText  = 't'
	kindOther = 'o'
)

func (g *groups) forChunk(c *Chunk) *grouper {
	if g == nil {
		return nil
	}
	return &grouper{groups: g, chunk: c, speller: spell.New(spell.Exact, c.Chunk), routes: routes{path: g.path}, shared: map[sharedValue]*Row{}}
}

// rowOf returns nil for an event whose type lacks the field.
func (g *grouper) rowOf(e *Event) *Row {
	g.key = append(binary.LittleEndian.AppendUint32(g.key[:0], uint32(e.Class.Number)), kindOther)
	if key, isLabel := g.path.label(); isLabel {
		return g.rowOfLabel(e, key)
	}
	route := g.routes.of(e.Class)
	switch {
	case route == nil:
		return nil
	case route.Many:
		g.appendAll(e, route)
		return g.find(e, jfr.Value{})
	}
	v := route.Value(e.Event)
	// A value that lies outside its event is a pooled one.
	if place := int(e.Place()); v.Kind() == jfr.Null || v.ID() >= place && v.ID() < place+e.Size() {
		return g.rowOfValue(e, v)
	}
	id := sharedValue{e.Class.Number, v.ID()}
	row := g.shared[id]
	if row == nil {
		row = g.rowOfValue(e, v)
		g.shared[id] = row
	}
	return row
}

func (g *grouper) rowOfLabel(e *Event, key string) *Row {
	if label, has := g.chunk.Recording.Labels[key]; has {
		g.key = append(append(g.key[:keyOpening-1], kindText), label...)
	} else {
		g.key = append(g.key, "null"...)
	}
	return g.find(e, jfr.Value{})
}

func (g *grouper) rowOfValue(e *Event, v jfr.Value) *Row {
	switch {
	case v.Kind() == jfr.String:
		g.key = append(append(g.key[:keyOpening-1], kindText), v.Bytes()...)
	case isThread(v): // whose id means something only in its process
		g.key = append(g.speller.Append(g.key, e.Event, v), g.chunk.Process...)
	default:
		g.key = g.speller.Append(g.key, e.Event, v)
	}
	return g.find(e, v)
}

func isThread(v jfr.Value) bool { return v.Kind() == jfr.Struct && v.Type().Name == jfr.ThreadType }

// appendAll spells the values at the end of a route through arrays as one list.
func (g *grouper) appendAll(e *Event, route *Route) {
	g.key = append(g.key, '[')
	separator := ""
	anyEnd(e.Value(), route.steps, func(v jfr.Value) bool {
		g.key, separator = g.speller.Append(append(g.key, separator...), e.Event, v), ", "
		return len(g.key) > maxGroupBytes
	})
	g.key = append(g.key, ']')
}

// find returns the row for the key at hand, which was made of v if that is not null.
func (g *grouper) find(e *Event, v jfr.Value) *Row {
	if known := g.rows[string(g.key)]; known != nil {
		return &known.Row
	}
	if g.only != nil && !g.only.keys[string(g.key)] {
		row := Slot(&g.further, e.Class)
		row.Type = e.Type.Name
		return row
	}
	if g.isFull() {
		g.forgetRarerHalf()
		clear(g.shared)
	}
	key := string(g.key)
	value := key[keyOpening:]
	row := &group{Type: e.Type.Name, Value: &value, missed: g.floor}
	switch {
	case isThread(v):
		id, name := v.Thread()
		value = spell.ThreadName(id, name)
		row.detail = value + " (id " + strconv.FormatInt(id, 10) + " of " + cmp.Or(spell.Title(g.chunk.Recording), g.chunk.Process) + ")"
	case key[keyOpening-1] == kindText && (value == "null" || value == jfr.WithheldMark || value == furtherValues):
		row.detail = strconv.Quote(value)
	}
	g.rows[key], g.bytes = row, g.bytes+len(key)
	return &row.Row
}

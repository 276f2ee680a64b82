// Package chunk turns segments of a buffer into JFR's chunks, for files, dumps and subscribers alike.
//
// A [Converter] makes the events. A [Maker] adds all else that a chunk needs to be complete in
// itself: the values that those events refer to, the metadata, and the recording's [Notes].
package chunk

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Maker makes one chunk, in one [Part] or in several.
type Maker struct {
	// notes is nil for the chunk of another process.
	notes        *Notes
	redactor     *pool.Redactor
	declarations func() Declarations
	declared     Declarations
	// damaged says that some records or values were.
	damaged bool
	// passing has the ids that some types have in this chunk alone.
	passing map[*jfr.Type]uint64

	// pools has what the chunk knows of each pool, by its Index.
	pools []poolState
	// fresh holds the values that no Part has had yet.
	fresh poolSet
	// all is kept for a reader that wants the values in one piece, and is otherwise nil.
	all *poolSet

	scratch pool.Encoder
}

// NewMaker returns the maker of a chunk that has no events yet. One that is written in several
// parts is inParts.
func NewMaker(notes *Notes, inParts bool) *Maker {
	m := newMaker(func() Declarations { return Declare(registry.All(), notes.Redactor.Form) }, notes.Redactor)
	m.notes = notes
	// Grafana's parser, which reads just this event, keeps only one pool of each type. So a
	// chunk that may hold the event ends with a checkpoint that repeats all values.
	if inParts && slices.ContainsFunc(m.declared.Events, func(t *jfr.Type) bool { return t.Name == "jdk.ExecutionSample" }) {
		m.all, m.fresh = &poolSet{}, poolSet{}
		m.addEnums(m.declared.Enums)
	}
	return m
}

func newMaker(declarations func() Declarations, redactor *pool.Redactor) *Maker {
	m := &Maker{redactor: redactor, declarations: declarations, passing: map[*jfr.Type]uint64{}}
	m.declare()
	return m
}

// A Part is what must go with the events that were added since the part before.
type Part struct {
	Notes []byte
	// Metadata is nil if the chunk has been told of all types.
	Metadata []byte
	Pools    []*jfr.Pool
	// Whole says that the pools replace those of all earlier parts.
	Whole bool
	// Told is what the chunk will have been told, once the part is written.
	Told Told
}

// IsEmpty reports whether the part holds no news.
func (p *Part) IsEmpty() bool { return len(p.Notes) == 0 && p.Metadata == nil && len(p.Pools) == 0 }

// Next returns a part, for a chunk that began at since and has been told so much. If it cannot
// be written, the caller calls Forget.
func (m *Maker) Next(since, now int64, told Told, isLast bool) Part {
	var p Part
	p.Notes, p.Told = m.notes.Append(nil, since, now, told)
	return m.part(p, isLast)
}

// part adds the metadata and the values to a part that has its notes.
func (m *Maker) part(p Part, isLast bool) Part {
	m.declare() // after the notes, which may name a type that has only just registered
	p.Metadata, p.Told = m.Metadata(p.Told)
	p.Pools, m.fresh = m.fresh.pools, poolSet{}
	if isLast && m.all != nil {
		p.Pools, p.Whole = m.all.pools, true
	}
	return p
}

// Size returns the bytes of the values that the next part will have.
func (m *Maker) Size() int { return m.fresh.size }

// Forget is for a part that was not written: its values must be written again when they are next used.
func (m *Maker) Forget() {
	m.fresh, m.all = poolSet{}, nil
	for i := range m.pools {
		p := &m.pools[i]
		clear(p.seen)
		p.pending, p.resolved, p.asked = append(p.pending, p.resolved...), nil, false
		for _, k := range p.pending {
			p.seen.add(k.key)
		}
	}
	m.addEnums(m.declared.Enums)
}

// declare takes note of the catalogs that have registered.
func (m *Maker) declare() {
	known := m.declared
	m.declared = m.declarations()
	if len(m.declared.Types) == len(known.Types) {
		return
	}
	m.pools = append(m.pools, make([]poolState, len(m.declared.Pools)-len(known.Pools))...)
	m.choosePassing(len(known.Pools), m.declared.Types[len(known.Types):])
	m.addEnums(m.declared.Enums[len(known.Enums):])
}

func (m *Maker) addEnums(enums []layout.Enum) {
	for _, enum := range enums {
		for i, value := range enum.Values {
			m.put(enum.Layout, uint64(i+1), value)
		}
	}
}

// choosePassing gives new ids to those of the new types whose values the JDK must not carry
// over from the previous chunk: those that a serializer may change, those that
// refer to such, and those with a double, which JDK 17 cannot step over.
func (m *Maker) choosePassing(firstNewPool int, types []*jfr.Type) {
	var queue []*jfr.Type
	for i, p := range m.declared.Pools {
		if _, decided := m.passing[p.Layout]; decided || i >= firstNewPool && p.MayChange() {
			queue = append(queue, p.Layout)
		}
	}
	users := map[*jfr.Type][]*jfr.Type{}
	for _, t := range types {
		for _, f := range t.Fields {
			if users[f.Type] = append(users[f.Type], t); f.Type.Name == "double" {
				queue = append(queue, t)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if _, decided := m.passing[t]; !decided {
			m.passing[t] = layout.PassingID()
		}
		queue = append(queue, users[t]...)
		delete(users, t)
	}
}

func (m *Maker) idOf(t *jfr.Type) uint64 {
	if id, ok := m.passing[t]; ok {
		return id
	}
	return t.ID
}

// Metadata returns the record that declares all types, or nil if the chunk has been told of them.
func (m *Maker) Metadata(told Told) ([]byte, Told) {
	declared := len(m.declared.Types) + len(m.declared.Events)
	if declared == told.types {
		return nil, told
	}
	told.types = declared
	return jfr.EncodeMetadata(m.declared.all(), m.idOf), told
}

func (m *Maker) put(t *jfr.Type, key uint64, value []byte) {
	m.fresh.add(m.idOf(t), key, value)
	if m.all != nil {
		m.all.add(m.idOf(t), key, value)
	}
}

type poolSet struct {
	byID  map[uint64]*jfr.Pool
	pools []*jfr.Pool
	size  int
}

func (s *poolSet) add(typeID, key uint64, value []byte) {
	p := s.byID[typeID]
	if p == nil {
		if s.byID == nil {
			s.byID = map[uint64]*jfr.Pool{}
		}
		p = &jfr.Pool{TypeID: typeID}
		s.byID[typeID], s.pools = p, append(s.pools, p)
	}
	s.size -= p.Size()
	p.Add(key, value)
	s.size += p.Size()
}

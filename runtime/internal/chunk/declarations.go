package chunk

import (
	"errors"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/packing"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Declarations are all that a chunk must know of the types of a process: this one, or one that has died.
type Declarations struct {
	layout.Declared
	Shapes buffer.Shapes
	// threads and symbols are the indexes of those pools.
	threads, symbols int
	// isComplete says that Types and Events have the recorder's own types too.
	isComplete bool
	shows      bool
}

// Declare returns those of this process.
func Declare(contents registry.Contents, form pool.Form) Declarations {
	return Declarations{Declared: layout.From(contents, form), Shapes: contents.Shapes, threads: registry.Builtins.Threads().Index, symbols: pool.Symbols.Index, shows: form == pool.Shown}
}

// all returns the types that the metadata declares.
func (d *Declarations) all() []*jfr.Type {
	if d.isComplete {
		return slices.Concat(d.Types, d.Events)
	}
	types := slices.Concat(noteTypes(), d.Types, d.Events, d.Twins)
	for i, t := range noteTypes() {
		if at := t.FieldIndex("traceback"); at >= 0 && d.shows { // it then has arguments and labels
			marked := *t
			marked.Fields = slices.Clone(t.Fields)
			marked.Fields[at].Annotations = append(slices.Clip(t.Fields[at].Annotations), layout.Annotate(jfr.SensitiveAnnotation))
			types[i] = &marked
		}
	}
	// Some readers look for these whether or not a field uses them.
	for _, name := range []string{"boolean", "short", "int", "long", "float"} {
		types = append(types, layout.Primitive(name))
	}
	if !d.Has(threadState().Name) {
		types = append(types, threadState())
	}
	return types
}

// BasePools returns the pools, by their Index.
func (d *Declarations) BasePools() (pools []*pool.Pool) {
	for _, p := range d.Pools {
		pools = append(pools, p.Pool)
	}
	return pools
}

// packedDeclarations is a stored format. It names types by their ids in the metadata.
type packedDeclarations struct {
	metadata         []byte
	pools            []uint64
	enums            []packedEnum
	shapes           []buffer.Shape
	threads, symbols int
}

type packedEnum struct {
	id     uint64
	values [][]byte
}

func (p *packedDeclarations) code(c *packing.Coder) {
	c.Text(&p.metadata)
	c.List(&p.pools, c.Number)
	c.List(&p.enums, func(e *packedEnum) {
		c.Number(&e.id)
		c.List(&e.values, c.Text)
	})
	c.List(&p.shapes, func(s *buffer.Shape) {
		c.Number(&s.Type)
		c.Bool(&s.HasDuration)
		c.Bool(&s.HasThread)
		c.Bool(&s.HasStack)
		c.Text(&s.Layout)
	})
	c.Number(&p.threads)
	c.Number(&p.symbols)
}

// Pack returns the declarations for another process.
func (d *Declarations) Pack() []byte {
	p := packedDeclarations{metadata: jfr.EncodeMetadata(d.all(), func(t *jfr.Type) uint64 { return t.ID }), threads: d.threads, symbols: d.symbols}
	for _, one := range d.Pools {
		p.pools = append(p.pools, one.Layout.ID)
	}
	for _, enum := range d.Enums {
		p.enums = append(p.enums, packedEnum{enum.Layout.ID, enum.Values})
	}
	for id := range d.Shapes {
		if s := d.Shapes.Of(uint32(id)); s != nil {
			p.shapes = append(p.shapes, *s)
		}
	}
	return packing.Append(nil, p.code)
}

// UnpackDeclarations is the inverse of Pack. All types but events get new ids, so that the JDK carries no value
// over from the process's own chunks.
func UnpackDeclarations(data []byte) (*Declarations, error) {
	var p packedDeclarations
	if _, ok := packing.Read(data, p.code); !ok || uint(p.threads) >= uint(len(p.pools)) {
		return nil, buffer.ErrDamaged
	}
	types, err := jfr.DecodeMetadata(p.metadata)
	if err != nil {
		return nil, errors.Join(buffer.ErrDamaged, err)
	}
	d, byID := &Declarations{threads: p.threads, symbols: p.symbols, isComplete: true}, map[uint64]*jfr.Type{}
	for _, t := range types {
		if byID[t.ID] = t; t.IsEvent() {
			d.Events = append(d.Events, t)
		} else {
			t.ID, d.Types = layout.PassingID(), append(d.Types, t)
		}
	}
	isSound := true
	for i, id := range p.pools {
		d.Pools, isSound = append(d.Pools, layout.Pool{Pool: &pool.Pool{Index: i}, Layout: byID[id]}), isSound && byID[id] != nil
	}
	for _, enum := range p.enums {
		d.Enums, isSound = append(d.Enums, layout.Enum{Layout: byID[enum.id], Values: enum.values}), isSound && byID[enum.id] != nil
	}
	for i, s := range p.shapes {
		if isSound = isSound && s.Type == registry.GoroutinesID+uint32(i); isSound {
			d.Shapes = d.Shapes.With(s)
		}
	}
	if !isSound {
		return nil, buffer.ErrDamaged
	}
	return d, nil
}

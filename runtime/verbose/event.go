package verbose

import (
	"iter"
	"slices"

	"github.com/eventgen/eventgen/runtime/event"
)

// Cycle says what an event does to the chain.
type Cycle int

// The ways to take part in a cycle.
const (
	Alone Cycle = iota // the event is a cycle by itself
	Join               // it waits in the chain
	End                // it joins the chain, and all that is written
)

// An Event is the template of the event E. Generated code makes it.
type Event[E any] struct {
	// Fill, if not nil, may change the event before it is written. It gets those
	// before it in its cycle, which have been filled.
	Fill func(e *E, earlier Chain)
	// Off leaves the event switched off when the log opens.
	Off bool

	Template[E]
}

// A Template is what the catalog says about an event.
type Template[E any] struct {
	Type  *event.Type
	Hook  func(func(E)) (remove func())
	Cycle Cycle
	XML   bool
	// Write is nil for an event that only gives data to others.
	Write func(E, *Writer)
}

// A Source is an *[Event] of any type.
type Source interface{ source(*Log) *source }

// A source is an event in one log.
type source struct {
	name  string
	was   []string
	cycle Cycle
	xml   bool
	on    bool
	// hook starts listening. A silent event ends its cycle, and is not written.
	hook   func(silent bool) (remove func())
	unhook func()
}

func (e *Event[E]) source(l *Log) *source {
	own := *e
	s := &source{name: own.Type.Name(), was: own.Type.Schema.Was, cycle: own.Cycle, xml: own.XML, on: !own.Off}
	s.hook = func(silent bool) func() {
		switch {
		case silent:
			return own.Hook(func(E) { l.endCycle(nil) })
		case own.Cycle == Join:
			return own.Hook(func(e E) { l.join(&link[E]{e, &own}) })
		case own.Cycle == End:
			return own.Hook(func(e E) { l.endCycle(&link[E]{e, &own}) })
		case own.Fill != nil:
			return own.Hook(func(e E) { l.writeCycle(Chain{[]linked{&link[E]{e, &own}}}, "") })
		}
		return own.Hook(func(e E) {
			w := l.newWriter()
			own.write(&e, w)
			l.send(w)
		})
	}
	return s
}

func (t *Template[E]) write(e *E, w *Writer) {
	if t.Write != nil {
		w.begin(t.XML)
		t.Write(*e, w)
		w.end()
	}
}

// A link is an event that waits for its cycle to end.
type link[E any] struct {
	value E
	event *Event[E]
}

type linked interface {
	fill(earlier Chain)
	write(*Writer)
}

func (k *link[E]) fill(earlier Chain) {
	if k.event.Fill != nil {
		k.event.Fill(&k.value, earlier)
	}
}

func (k *link[E]) write(w *Writer) { k.event.write(&k.value, w) }

// A Chain is the events of a cycle that come before one that is being filled.
// Their slices are still the committer's, and may have changed since.
type Chain struct{ links []linked }

// All returns the chain's events of one type, latest first.
func All[E any](c Chain) iter.Seq[*E] {
	return func(yield func(*E) bool) {
		for _, other := range slices.Backward(c.links) {
			if k, ok := other.(*link[E]); ok && !yield(&k.value) {
				return
			}
		}
	}
}

// Last returns the chain's latest event of one type, or nil.
func Last[E any](c Chain) *E {
	for e := range All[E](c) {
		return e
	}
	return nil
}

// After returns the part of the chain that follows its latest event of one type,
// or all of it if there is none.
func After[E any](c Chain) Chain {
	for i, other := range slices.Backward(c.links) {
		if _, ok := other.(*link[E]); ok {
			return Chain{c.links[i+1:]}
		}
	}
	return c
}

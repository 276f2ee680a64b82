// Package roundtrip is the body of a test program. It commits seeded random values
// through a generated package, and checks that they read back the same, and that those of
// sensitive fields reach no output that has not asked for them.
package roundtrip

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"math/rand/v2"
	"reflect"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/runtime/eventslog"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/verbose"
)

// An Event is a generated event type.
type Event struct {
	goType reflect.Type
	read   func(path string) ([]reflect.Value, error)
	// forward sends the events to a handler, and subscribe returns a function that gives those of a stopped recording.
	forward   func(slog.Handler)
	subscribe func(*flight.Recording) (func() ([]reflect.Value, error), error)
}

// Of returns the Event for a generated hook.
func Of[E any, P eventslog.Event[E]](hook func(func(E)) func()) Event {
	collect := func(all iter.Seq2[E, error]) (events []reflect.Value, failed error) {
		for e, err := range all {
			events, failed = append(events, reflect.ValueOf(&e)), errors.Join(failed, err)
		}
		return events, failed
	}
	return Event{
		goType:  reflect.TypeFor[E](),
		read:    func(path string) ([]reflect.Value, error) { return collect(flight.ReadFile[E, P](path)) },
		forward: func(h slog.Handler) { eventslog.Forward[E, P](h, slog.LevelInfo, hook) },
		subscribe: func(rec *flight.Recording) (func() ([]reflect.Value, error), error) {
			s, err := flight.Subscribe[E, P](rec)
			return func() ([]reflect.Value, error) { return collect(s.All()) }, err
		},
	}
}

// A Package is what a catalog generated.
type Package struct {
	Catalog string
	// Events are in the catalog's order.
	Events []Event
	// Interns are the Intern functions of its types.
	Interns   []any
	Templates []verbose.Source
}

// Run commits each event so many times to a file, and to a verbose log if it has a template. The file
// shows sensitive fields. If there are any, the outputs of a [watch] lie beside it.
func (p Package) Run(path string, log io.Writer, seed uint64, times int) error {
	c, err := catalog.Load(p.Catalog)
	if err != nil {
		return err
	}
	g := newGenerator(rand.New(rand.NewPCG(seed, 0)), p.Interns)
	options := flight.Options{Path: path, Sensitive: flight.Show}
	for _, s := range [][2]string{{"enabled", "true"}, {"throttle", "off"}, {"period", "infinity"}} {
		options.Settings = append(options.Settings, flight.Setting{Event: "*", Name: s[0], Value: s[1], Optional: true})
	}
	rec, err := flight.Start(options)
	if err != nil {
		return err
	}
	w, err := p.newWatch(c, options)
	if err != nil {
		return err
	}
	if len(p.Templates) > 0 {
		l, err := verbose.Open(verbose.Options{Root: "log", Agents: []verbose.Agent{verbose.ToWriter(log)}}, p.Templates...)
		if err != nil {
			return err
		}
		defer l.Close()
	}
	committed := make([][]reflect.Value, len(c.Events))
	for i, e := range c.Events {
		for range times {
			committed[i] = append(committed[i], g.commit(e, p.Events[i].goType))
		}
	}
	errs := []error{rec.Stop()}
	for i, e := range c.Events {
		read, err := p.Events[i].read(path)
		if err == nil {
			err = compare(e, committed[i], read)
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, w.finish(committed))...)
}

func call(v reflect.Value, method string, args ...reflect.Value) []reflect.Value {
	return v.MethodByName(method).Call(args)
}

func (g *generator) commit(e *catalog.Event, goType reflect.Type) reflect.Value {
	v := reflect.New(goType)
	for _, f := range e.Fields {
		if setter := v.MethodByName("Set" + golang.FieldName(f)); !f.Optional || g.IntN(2) == 0 {
			setter.Call([]reflect.Value{g.field(f, setter.Type().In(0), 0)})
		}
	}
	if e.InFlight { // one copy is abandoned, and another stays open
		call(v, "Begin")
		call(v, "Close")
		open := reflect.New(goType)
		open.Elem().Set(v.Elem())
		call(open, "Begin")
	}
	g.now = g.now.Add(1) // which orders the events
	call(v, "SetStartTime", reflect.ValueOf(g.now))
	call(v, "Keep")
	call(v, "Commit")
	return v
}

func compare(e *catalog.Event, committed, read []reflect.Value) error {
	if len(read) != len(committed) {
		return fmt.Errorf("%s: read %d events of %d", e.Name, len(read), len(committed))
	}
	for i := range read {
		for _, f := range e.Fields {
			getters := []string{"Get"}
			// An optional value that is null or zero in itself is absent once recorded.
			if f.Optional && (f.Base.Bits() > 0 && f.TimeUnit() == 0 || f.IsText()) {
				getters = append(getters, "Has")
			}
			for _, getter := range getters {
				want, got := call(committed[i], getter+golang.FieldName(f))[0].Interface(), call(read[i], getter+golang.FieldName(f))[0].Interface()
				if !reflect.DeepEqual(want, got) {
					return fmt.Errorf("%s %d: %s %s is %#v; want %#v", e.Name, i, getter, f.Name, got, want)
				}
			}
		}
	}
	return nil
}

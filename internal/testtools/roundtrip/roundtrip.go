// Package roundtrip is the body of a test program. It commits seeded random values
// through a generated package, and checks that they read back the same.
package roundtrip

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/verbose"
)

// An Event is a generated event type.
type Event struct {
	goType reflect.Type
	read   func(path string) ([]reflect.Value, error)
}

// Of returns the Event for a generated struct.
func Of[E any, P event.Loadable[E]]() Event {
	return Event{reflect.TypeFor[E](), func(path string) (events []reflect.Value, failed error) {
		for e, err := range flight.ReadFile[E, P](path) {
			events, failed = append(events, reflect.ValueOf(&e)), errors.Join(failed, err)
		}
		return events, failed
	}}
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

// Run commits each event so many times to a file, and to a verbose log if it has a template.
func (p Package) Run(path string, log io.Writer, seed uint64, times int) error {
	c, err := catalog.Load(p.Catalog)
	if err != nil {
		return err
	}
	g := newGenerator(rand.New(rand.NewPCG(seed, 0)), p.Interns)
	options := flight.Options{Path: path}
	for _, s := range [][2]string{{"enabled", "true"}, {"throttle", "off"}, {"period", "infinity"}} {
		options.Settings = append(options.Settings, flight.Setting{Event: "*", Name: s[0], Value: s[1], Optional: true})
	}
	rec, err := flight.Start(options)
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
	return errors.Join(errs...)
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

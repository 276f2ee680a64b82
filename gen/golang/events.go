package golang

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

func (e *emitter) events(c *catalog.Catalog) {
	for _, ev := range c.Events {
		x := e.forEvent(ev)
		x.structure()
		x.gates()
		x.writer()
		x.discloser()
		x.accessors()
		x.registration()
		x.probe()
	}
}

// An eventEmitter writes the declarations of one event.
type eventEmitter struct {
	*emitter
	event   *catalog.Event
	name    string
	private map[*catalog.Field]string
	// optional numbers the optional fields.
	optional map[*catalog.Field]int
}

func (e *emitter) forEvent(ev *catalog.Event) eventEmitter {
	x := eventEmitter{e, ev, EventName(ev), privateNames(ev), map[*catalog.Field]int{}}
	for _, f := range ev.Fields {
		if f.Optional {
			x.optional[f] = len(x.optional)
		}
	}
	e.isSet = func(f *catalog.Field) *jen.Statement {
		return jen.Id("e").Dot(presenceField).Index(jen.Lit(x.optional[f]))
	}
	return x
}

// state returns the address of the event's state.
func state() *jen.Statement { return jen.Op("&").Id("e").Dot(stateField) }

func (x eventEmitter) eventType() *jen.Statement             { return jen.Id(typeVariable(x.event)) }
func (x eventEmitter) enabled() *jen.Statement               { return x.eventType().Dot("Enabled").Call() }
func (x eventEmitter) field(f *catalog.Field) *jen.Statement { return jen.Id("e").Dot(x.private[f]) }

func (x eventEmitter) method(name, doc string) *jen.Statement {
	if doc != "" {
		doc = name + " " + doc
	}
	return x.declare(doc).Func().Params(jen.Id("e").Op("*").Id(x.name)).Id(name)
}

func (x eventEmitter) structure() {
	var settings []string
	for _, s := range x.event.Settings {
		settings = append(settings, s.Name+"="+strings.ReplaceAll(s.Default, " ", ""))
	}
	usage := "The zero value is ready to use. The default settings are " + strings.Join(settings, ", ") + "."
	x.declare(describe(x.name+" is the event "+x.event.FullName, x.event.Decl, ""), usage).Type().Id(x.name).StructFunc(func(g *jen.Group) {
		switch {
		case x.event.InFlight:
			g.Add(impl(inFlightStateField))
		case x.event.Duration:
			g.Add(impl(timedStateField))
		default:
			g.Add(impl(stateField))
		}
		for _, f := range x.event.Fields {
			g.Id(x.private[f]).Add(goType(f))
		}
		if len(x.optional) > 0 {
			g.Id(presenceField).Index(jen.Lit(len(x.optional))).Bool()
		}
	})
	x.declare("Type returns the event's type.").Func().Params(jen.Id(x.name)).Id("Type").Params().Op("*").Add(public("Type")).
		Custom(oneLine, jen.Return(x.publicType()))
}

func (x eventEmitter) publicType() *jen.Statement {
	return jen.Parens(jen.Op("*").Add(public("Type"))).Call(jen.Op("&").Add(x.eventType()))
}

// gates emits the methods whose disabled path must inline.
func (x eventEmitter) gates() {
	x.declare("Enabled reports whether anything listens.").Func().Params(jen.Id(x.name)).Id("Enabled").Params().Bool().
		Custom(oneLine, jen.Return(x.enabled()))
	shouldCommit := x.enabled().Op("&&").Add(x.eventType()).Dot("Decide").Call(state())
	commit := []jen.Code{jen.If(x.eventType().Dot("Pass").Call(state())).Block(jen.Id("e").Dot("commit").Call())}
	if x.event.InFlight {
		x.inFlightGates()
		shouldCommit, commit = shouldCommit.Op("||").Add(x.inFlightCall("Refuse")), append(commit, x.inFlightCall("Land"))
	} else if x.event.Duration {
		x.method("Begin", "starts the event's interval afresh.").Params().Custom(oneLine, x.eventType().Dot("Begin").Call(state()))
	}
	if x.event.Duration {
		x.method("End", "ends the interval, which ShouldCommit and Commit otherwise do.").Params().Custom(oneLine, x.eventType().Dot("End").Call(state()))
	}
	x.method("ShouldCommit", "reports whether Commit would record the event.").Params().Bool().Block(jen.Return(shouldCommit))
	x.method("Commit", "records the event if it is wanted. The fields stay as they are.").Params().Block(commit...)
}

func (x eventEmitter) writer() {
	x.outlined("commit", append(x.fireProbe(), x.commitBody()...))
	if x.event.InFlight {
		x.outlined("begin", x.beginBody())
	}
}

// outlined emits a method that is never inlined: within its gate, a small one would keep that from inlining.
func (x eventEmitter) outlined(name string, body []jen.Code) {
	x.declare().Comment("//go:noinline").Line().Func().Params(jen.Id("e").Op("*").Id(x.name)).Id(name).Params().Block(body...)
}

func (x eventEmitter) accessors() {
	if x.event.Context {
		x.method("SetContext", "sets the ids that the application's trace extractor finds.").
			Params(jen.Id("ctx").Qual("context", "Context")).
			Block(jen.List(x.field(x.event.Fields[0]), x.field(x.event.Fields[1])).Op("=").Add(impl("TraceOf")).Call(jen.Id("ctx")))
	}
	for _, f := range x.event.Fields {
		assign := func(value, isSet jen.Code) jen.Code {
			return jen.List(x.field(f), x.isSet(f)).Op("=").List(value, isSet)
		}
		set := jen.Code(x.field(f).Op("=").Id("v"))
		if f.Optional {
			set = assign(jen.Id("v"), jen.True())
		}
		x.method("Set"+FieldName(f), describeField("sets "+f.Name, f)).Params(jen.Id("v").Add(goType(f))).Custom(oneLine, set)
		x.method("Get"+FieldName(f), "returns "+f.Name+".").Params().Add(goType(f)).Custom(oneLine, jen.Return(x.field(f)))
		if f.Optional {
			x.method("Has"+FieldName(f), "reports whether "+f.Name+" is set.").Params().Bool().Custom(oneLine, jen.Return(x.isSet(f)))
			x.method("Clear"+FieldName(f), "makes "+f.Name+" absent again.").Params().Block(
				jen.Var().Id("zero").Add(goType(f)), assign(jen.Id("zero"), jen.False()))
		}
	}
}

func (x eventEmitter) registration() {
	x.declare(hookName(x.event)+" has every commit call hook, in the committing goroutine.").
		Func().Id(hookName(x.event)).Params(jen.Id("hook").Func().Params(jen.Id(x.name))).Params(jen.Id("remove").Func().Params()).
		Custom(oneLine, jen.Return(x.eventType().Dot("Hook").Call(jen.Id("hook"))))
	if !x.event.Periodic {
		return
	}
	name := periodicName(x.event)
	x.declare(name + " adds a callback that commits any number of " + x.name + " when its period comes round.").
		Func().Id(name).Params(jen.Id("emit").Func().Params()).Params(jen.Id("remove").Func().Params()).
		Block(jen.Return(x.eventType().Dot("RegisterPeriodic").Call(jen.Id("emit"))))
}

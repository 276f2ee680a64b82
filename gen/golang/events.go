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
		x.accessors()
		x.times()
		x.loader()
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

func (x eventEmitter) eventType() *jen.Statement             { return jen.Id(typeVariable(x.event)) }
func (x eventEmitter) enabled() *jen.Statement               { return x.eventType().Dot("Enabled").Call() }
func (x eventEmitter) field(f *catalog.Field) *jen.Statement { return jen.Id("e").Dot(x.private[f]) }
func state() *jen.Statement                                  { return jen.Id("e").Dot(stateField) }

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
		g.Id(stateField).Add(runtime("State"))
		for _, f := range x.event.Fields {
			g.Id(x.private[f]).Add(goType(f))
		}
		if len(x.optional) > 0 {
			g.Id(presenceField).Index(jen.Lit(len(x.optional))).Bool()
		}
	})
	x.declare("Type returns the event's type.").Func().Params(jen.Id(x.name)).Id("Type").Params().Op("*").Add(runtime("Type")).
		Custom(oneLine, jen.Return(jen.Op("&").Add(x.eventType())))
}

// gates emits the methods whose disabled path must inline.
func (x eventEmitter) gates() {
	either := func(enabled, disabled *jen.Statement) jen.Code {
		return jen.If(x.enabled()).Block(enabled.Call()).Else().Block(disabled.Call())
	}
	x.declare("Enabled reports whether anything listens.").Func().Params(jen.Id(x.name)).Id("Enabled").Params().Bool().
		Custom(oneLine, jen.Return(x.enabled()))
	if x.event.Duration {
		x.method("Begin", "starts the event's interval afresh.").Params().Block(either(state().Dot("Begin"), state().Dot("Miss")))
		x.method("End", "ends the interval, which ShouldCommit and Commit otherwise do.").Params().Block(either(state().Dot("End"), state().Dot("Miss")))
	}
	x.method("ShouldCommit", "reports whether Commit would record the event.").Params().Bool().
		Block(jen.Return(x.enabled().Op("&&").Add(x.eventType()).Dot("ShouldCommit").Call(jen.Op("&").Add(state()))))
	x.method("Keep", "lets this one event past threshold and throttle.").Params().Custom(oneLine, state().Dot("Keep").Call())
	x.method("Commit", "records the event if it is wanted. The fields stay as they are.").Params().
		Block(either(jen.Id("e").Dot("commit"), state().Dot("Clear")))
}

func (x eventEmitter) writer() {
	commit := func(fields jen.Code) jen.Code {
		return x.eventType().Dot("Commit").Call(jen.Op("&").Add(state()), fields)
	}
	body := x.fireProbe()
	fields, isFlat := x.flatten(nil, x.event.Fields, x.field)
	if !isFlat || takesWork(x.event.Fields) {
		body = append(body, jen.If(jen.Op("!").Add(x.eventType()).Dot("Accept").Call(jen.Op("&").Add(state()))).Block(jen.Return()))
	}
	switch {
	case !isFlat:
		body = append(body, jen.Id("w").Op(":=").Add(runtime("NewWriter")).Call())
		body = append(body, x.writeFields(x.event.Fields, x.field)...)
		body = append(body, commit(jen.Id("w").Dot("Fields").Call()), jen.Id("w").Dot("Free").Call())
	case len(fields) == 0:
		body = append(body, commit(jen.Nil()))
	default:
		body = append(body, commit(jen.Index().Add(runtime("Field")).Custom(lines("{", "}"), fields...)))
	}
	// Inlined into Commit, a small writer would keep Commit itself from inlining.
	x.declare().Comment("//go:noinline").Line().Func().Params(jen.Id("e").Op("*").Id(x.name)).Id("commit").Params().Block(body...)
}

func (x eventEmitter) accessors() {
	if x.event.Context {
		x.method("SetContext", "sets the trace id and span id to those that the application's extractor finds.").
			Params(jen.Id("ctx").Qual("context", "Context")).
			Block(jen.List(x.field(x.event.Fields[0]), x.field(x.event.Fields[1])).Op("=").Add(runtime("TraceOf")).Call(jen.Id("ctx")))
	}
	for _, f := range x.event.Fields {
		assign := func(value, isSet jen.Code) jen.Code {
			return jen.List(x.field(f), x.isSet(f)).Op("=").List(value, isSet)
		}
		set := jen.Code(x.field(f).Op("=").Id("v"))
		if f.Optional {
			set = assign(jen.Id("v"), jen.True())
		}
		x.method("Set"+FieldName(f), describe("sets "+f.Name, f.Decl, unitRemark(f))).Params(jen.Id("v").Add(goType(f))).Custom(oneLine, set)
		x.method("Get"+FieldName(f), "returns "+f.Name+".").Params().Add(goType(f)).Custom(oneLine, jen.Return(x.field(f)))
		if f.Optional {
			x.method("Has"+FieldName(f), "reports whether "+f.Name+" is set.").Params().Bool().Custom(oneLine, jen.Return(x.isSet(f)))
			x.method("Clear"+FieldName(f), "makes "+f.Name+" absent again.").Params().Block(
				jen.Var().Id("zero").Add(goType(f)), assign(jen.Id("zero"), jen.False()))
		}
	}
}

// times emits the accessors of the implicit fields.
func (x eventEmitter) times() {
	setter := func(name, doc string) {
		x.method(name, doc).Params(jen.Id("t").Qual("time", "Time")).Custom(oneLine, state().Dot(name).Call(jen.Id("t")))
	}
	getter := func(name, doc string, result jen.Code) {
		x.method(name, doc).Params().Add(result).Custom(oneLine, jen.Return(state().Dot(name).Call()))
	}
	setter("SetStartTime", "gives the start in place of the clock.")
	if x.event.Duration {
		setter("SetEndTime", "gives the end in place of the clock.")
	}
	getter("StartTime", "returns the start of an event that was read back or hooked.", jen.Qual("time", "Time"))
	getter("Duration", "returns the duration of an event that was read back or hooked.", jen.Qual("time", "Duration"))
	getter("Goroutine", "returns who committed an event that was read back or hooked, or 0.", jen.Uint64())
	getter("Stack", "returns the stack trace of an event that was read back, or nil.", jen.Index().Add(runtime("Frame")))
}

func (x eventEmitter) loader() {
	body := []jen.Code{jen.Id("r").Op(":=").Id("from").Dot("Record").Call(), state().Op("=").Id("r").Dot("State").Call()}
	body = append(body, x.loadFields(x.event.Fields, x.field)...)
	x.method("Load", "fills the event from a recording. Package flight calls it.").Params(jen.Id("from").Add(runtime("Value"))).Block(body...)
}

func (x eventEmitter) registration() {
	x.declare(hookName(x.event) + " has every commit call hook, in the committing goroutine.").
		Func().Id(hookName(x.event)).Params(jen.Id("hook").Func().Params(jen.Id(x.name))).Params(jen.Id("remove").Func().Params()).
		Block(jen.Return(runtime("Hook").Call(jen.Op("&").Add(x.eventType()), jen.Id("hook"))))
	if !x.event.Periodic {
		return
	}
	name := periodicName(x.event)
	x.declare(name + " adds a callback that commits any number of " + x.name + " when its period comes round.").
		Func().Id(name).Params(jen.Id("emit").Func().Params()).Params(jen.Id("remove").Func().Params()).
		Block(jen.Return(x.eventType().Dot("RegisterPeriodic").Call(jen.Id("emit"))))
}

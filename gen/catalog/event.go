package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
)

func (r *resolver) event(n *node) *Event {
	e := &Event{
		Decl:       r.decl(n),
		Category:   commaList(n.get("category")),
		Thread:     n.flag("thread", false),
		StackTrace: n.flag("stackTrace", false),
		Periodic:   n.has("period"),
		Final:      n.flag("final", false),
		Context:    n.flag("context", false),
		InFlight:   n.flag("inFlight", false),
		Levels:     commaList(n.get("level")),
	}
	e.FullName = r.catalog.Namespace + "." + e.Name
	e.Duration = n.flag("startTime", true) && !e.Periodic || n.flag("cutoff", false)
	if e.FullName == "jdk.ActiveSetting" {
		r.fail(n, n.at("name"), "the recorder itself writes jdk.ActiveSetting")
	}
	if e.Periodic && e.StackTrace {
		r.fail(n, n.at("stackTrace"), "a periodic event cannot have a stack trace, since the recorder is its caller")
	}
	if e.Final && !e.Periodic {
		r.fail(n, n.at("final"), "only a periodic event can be final: give it a period")
	}
	if e.InFlight && (e.Periodic || !e.Duration) {
		r.fail(n, n.at("inFlight"), "only an event with a duration can be in flight, and this one is instant or periodic")
	}

	if e.Context {
		e.Fields = []*Field{
			{Pos: n.at("context"), Name: "traceId", Label: "Trace Id", Base: TraceID},
			{Pos: n.at("context"), Name: "spanId", Label: "Span Id", Base: SpanID},
		}
	}
	for _, f := range r.fields(n) {
		if fault := implicitClash(e, f); fault != "" {
			r.fail(r.fieldNodes[f], r.fieldNodes[f].at("name"), "%s", fault)
			f.Name = ""
		}
		r.checkImplicitNames(e, f)
		e.Fields = append(e.Fields, f)
	}
	r.settings(e, n)
	r.eventNodes[e] = n
	return e
}

// checkTwins guards the names under which an event is listed in flight, and recorded as abandoned.
func (r *resolver) checkTwins(e *Event, events register) {
	for _, suffix := range []string{jfr.InFlightSuffix, jfr.AbandonedSuffix} {
		if other := events[e.Name+suffix]; e.InFlight && e.Name != "" && other != nil {
			r.fail(other, other.at("name"), "%s is inFlight, and so is also recorded as %s: choose another name", e.Name, quote(e.Name+suffix))
		}
	}
}

// implicitClash guards the names by which readers find an event's implicit fields.
func implicitClash(e *Event, f *Field) string {
	refersTo := func(typeName string) bool { return f.Pooled() && !f.Array && f.Type.FullName == typeName }
	switch {
	case f.Name == "startTime":
		return `every event has a field "startTime" of its own: choose another name, such as "startedAt"`
	case f.Name == "duration":
		return `readers take a field "duration" for the event's own, which Begin and End measure: choose another name, such as "elapsed"`
	case f.Name == "eventThread" && (e.Thread || e.InFlight || !refersTo(jfr.ThreadType)):
		return `readers take a field "eventThread" for the goroutine that thread="true" records: choose another name`
	case f.Name == "stackTrace" && (e.StackTrace || !refersTo(jfr.StackTraceType)):
		return `readers take a field "stackTrace" for the one that stackTrace="true" records: choose another name`
	case e.Context && (f.Name == "traceId" || f.Name == "spanId"):
		return `context="true" adds a field of this name already`
	}
	return ""
}

// checkImplicitNames keeps a field from taking over an implicit one, or from hiding one that readers need.
func (r *resolver) checkImplicitNames(e *Event, f *Field) {
	n := r.fieldNodes[f]
	for _, old := range f.Was {
		if jfr.IsImplicit(old) || e.Context && (old == "traceId" || old == "spanId") {
			r.fail(n, near(n.at("was"), old), "was: %s is the name of a field that an event has of itself", quote(old))
		}
	}
	if f.Sensitive && jfr.IsImplicit(f.Name) {
		r.fail(n, n.at("sensitive"), "readers need a field %s as it is: choose another name for a sensitive one", quote(f.Name))
	}
}

func (r *resolver) settings(e *Event, n *node) {
	add := func(name, value string) {
		value, err := setting.Normalize(name, value)
		if err != nil {
			r.fail(n, n.at(name), "%s: %v", name, err)
		}
		e.Settings = append(e.Settings, Setting{name, value})
	}
	add(setting.Enabled, strconv.FormatBool(n.flag("enabled", true)))

	switch cutoff := n.flag("cutoff", false); {
	case e.Duration && !cutoff:
		add(setting.Threshold, cmp.Or(n.get("threshold"), "0 ns"))
	case !n.has("threshold"):
	case cutoff:
		r.fail(n, n.at("threshold"), "an event with a cutoff has no threshold")
	case e.Periodic:
		r.fail(n, n.at("threshold"), "a periodic event has no duration, so it cannot have a threshold")
	default:
		r.fail(n, n.at("threshold"), `an instant event has no duration, so it cannot have a threshold: remove it, or startTime="false"`)
	}
	if n.flag("cutoff", false) {
		add(setting.Cutoff, "infinity")
	}
	if e.Periodic {
		add(setting.Period, n.get("period"))
	} else if e.StackTrace || slices.ContainsFunc(e.Fields, func(f *Field) bool { return f.Name == "stackTrace" }) {
		add(setting.StackTrace, "true")
	}
	switch throttle := n.get("throttle"); throttle {
	case "", "false":
	case "true":
		add(setting.Throttle, "off")
	default:
		add(setting.Throttle, throttle)
	}
	if n.flag("retain", false) {
		add(setting.Retain, "true")
	}
	if len(e.Levels) > 0 {
		add(setting.Level, e.Levels[0])
	}
}

package golang

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/eventgen/eventgen/gen/catalog"
)

// initialisms is frozen: a change would rename methods in users' programs.
var initialisms = func() map[string]string {
	spellings := map[string]string{"ids": "IDs", "urls": "URLs", "cpus": "CPUs"}
	for word := range strings.FieldsSeq(`ACL API ASCII CPU CSS DB DNS EOF GC GID GRPC GUID HTML HTTP HTTPS ID IO IP
		JSON JVM OS PID QPS RAM RPC RSS SLA SMTP SQL SSH TCP TLS TTL UDP UI UID URI URL UTF8 UUID VM XML`) {
		spellings[strings.ToLower(word)] = word
	}
	return spellings
}()

// words splits a name at underscores, and before a capital that follows no other.
func words(name string) []string {
	var list []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		start, afterCapital := 0, true
		for i, r := range part {
			if unicode.IsUpper(r) && !afterCapital {
				list, start = append(list, part[start:i]), i
			}
			afterCapital = unicode.IsUpper(r)
		}
		list = append(list, part[start:])
	}
	return list
}

func capitalize(word string) string {
	r, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(r)) + word[size:]
}

// declName returns the Go name of an event, type or value, which keeps the
// catalog's spelling but for underscores.
func declName(d catalog.Decl) string {
	var name strings.Builder
	for _, word := range words(d.Name) {
		name.WriteString(capitalize(word))
	}
	return cmp.Or(d.GoName, name.String())
}

// FieldName returns the exported name of a field, which also ends the names of
// its setter and getter: GCID for gcId.
func FieldName(f *catalog.Field) string {
	var name strings.Builder
	for _, word := range words(f.Name) {
		name.WriteString(cmp.Or(initialisms[strings.ToLower(word)], capitalize(word)))
	}
	return cmp.Or(f.GoName, name.String())
}

// EventName returns the name of an event's struct.
func EventName(e *catalog.Event) string { return "Event" + declName(e.Decl) }

// TypeName returns the name of a struct or enum.
func TypeName(t *catalog.Type) string { return declName(t.Decl) }

// ValueName returns the name of an enum's constant.
func ValueName(t *catalog.Type, v *catalog.Value) string { return TypeName(t) + declName(v.Decl) }

// CounterName returns the name of a counter's variable.
func CounterName(c *catalog.Counter) string { return "Counter" + FieldName(c.Field) }

func periodicName(e *catalog.Event) string  { return "Register" + declName(e.Decl) + "Periodic" }
func hookName(e *catalog.Event) string      { return "Hook" + declName(e.Decl) }
func templateName(e *catalog.Event) string  { return "Verbose" + declName(e.Decl) }
func probeVariable(e *catalog.Event) string { return "probeOf" + EventName(e) }
func discloserName(e *catalog.Event) string { return "disclose" + EventName(e) }
func serializerName(t *catalog.Type) string { return "Register" + TypeName(t) + "Serializer" }
func typeVariable(e *catalog.Event) string  { return "typeOf" + EventName(e) }

func poolVariable(t *catalog.Type) string {
	if t.IsEnum() {
		return "enumOf" + TypeName(t)
	}
	return "poolOf" + TypeName(t)
}

// An event's struct opens with one of the three states, and ends with a flag for each
// optional field. Hooks, the runtime's reader and package eventslog rely on that.
const stateField, timedStateField, inFlightStateField, presenceField = "EventState", "TimedEventState", "InFlightEventState", "has"

// privateNames returns the names of the fields in an event's struct. Nobody else
// sees them, so a clash is simply avoided.
func privateNames(e *catalog.Event) map[*catalog.Field]string {
	names, taken := map[*catalog.Field]string{}, map[string]bool{presenceField: true, "commit": true, "begin": e.InFlight}
	for _, f := range e.Fields {
		r, size := utf8.DecodeRuneInString(f.Name)
		name := string(unicode.ToLower(r)) + f.Name[size:]
		if token.IsExported(name) { // a capital with no small letter
			name = "_" + name
		}
		for taken[name] || token.IsKeyword(name) {
			name += "_"
		}
		names[f], taken[name] = name, true
	}
	return names
}

// A namespace finds clashes among the Go names in one scope.
type namespace struct {
	faults *catalog.Faults
	owners map[string]owner
}

// An owner is what a name was made for.
type owner struct {
	what string
	pos  catalog.Pos
}

func (o owner) String() string {
	if o.pos.File == nil {
		return o.what
	}
	return o.what + " at " + o.pos.String()
}

// claim takes names for a declaration, unless that has a fault already.
func (n namespace) claim(what string, d catalog.Decl, names ...string) {
	if d.Name == "" {
		return
	}
	for _, name := range names {
		if first, taken := n.owners[name]; taken {
			n.faults.Addf(d.Pos, `%s: its Go name %s clashes with %v; choose another with goName="..."`, what, name, first)
			return
		}
	}
	for _, name := range names {
		n.owners[name] = owner{what, d.Pos}
	}
}

func (n namespace) needExported(what string, d catalog.Decl, name string) {
	if d.Name != "" && (!token.IsExported(name) || !token.IsIdentifier(name)) {
		n.faults.Addf(d.Pos, `%s: %s cannot be exported from Go, which takes a capital letter; give it one with goName="..."`, what, name)
	}
}

func selectors(typeName string, methods ...string) []string {
	list := make([]string, len(methods))
	for i, method := range methods {
		list[i] = typeName + "." + method
	}
	return list
}

// eventMethods returns the names that hand-written methods of an event cannot have.
func eventMethods(e *catalog.Event) []string {
	methods := strings.Fields("Type Enabled Begin End ShouldCommit Keep Commit commit SetStartTime SetEndTime SetContext StartTime Duration Goroutine Stack " + stateField + " " + timedStateField)
	if e.InFlight {
		methods = append(methods, "Close", "begin", inFlightStateField)
	}
	for _, f := range e.Fields {
		methods = append(methods, Accessors(f)...)
	}
	return methods
}

// CheckNames returns the clashes among the Go names of a catalog, and between
// those and the package's own. The catalog may have other faults.
func CheckNames(c *catalog.Catalog, options Options) catalog.Faults {
	const ownMethod = "the event's own method"
	var faults catalog.Faults
	top := namespace{&faults, map[string]owner{}}
	for name, place := range options.Declared {
		top.owners[name] = owner{what: "the declaration at " + place}
	}
	for _, e := range c.Events {
		what := "event " + e.Name
		names := append(EventNames(e), typeVariable(e), probeVariable(e), discloserName(e))
		top.claim(what, e.Decl, append(names, selectors(EventName(e), eventMethods(e)...)...)...)

		methods := namespace{&faults, map[string]owner{}}
		for name, has := range map[string]bool{"SetStartTime": true, "SetEndTime": e.Duration, "SetContext": e.Context} {
			if has {
				methods.owners[name] = owner{ownMethod, e.Pos}
			}
		}
		for _, f := range e.Fields {
			if f.Counter == nil {
				methods.claim(what+", field "+f.Name, f.Decl, "Set"+FieldName(f))
			} else if name := "Set" + FieldName(f); methods.owners[name].what == ownMethod {
				methods.claim("counter "+f.Counter.Name, f.Decl, name)
			} else {
				top.claim("counter "+f.Counter.Name, f.Decl, CounterName(f.Counter))
			}
		}
	}
	for _, t := range c.Types {
		what, name := "type "+t.Name, TypeName(t)
		top.needExported(what, t.Decl, name)
		if t.IsEnum() {
			top.claim(what, t.Decl, name, poolVariable(t), name+".String")
			for _, v := range t.Values {
				if t.Name != "" {
					top.claim(what+", value "+v.Name, v.Decl, ValueName(t, v))
				}
			}
			continue
		}
		top.claim(what, t.Decl, slices.Concat(TypeNames(t), []string{poolVariable(t)}, selectors(name, "write", "clone"))...)
		fields := namespace{&faults, map[string]owner{}}
		for _, f := range t.Fields {
			fields.needExported(what+", field "+f.Name, f.Decl, FieldName(f))
			fields.claim(what+", field "+f.Name, f.Decl, FieldName(f))
		}
	}
	return faults
}

package catalog

import "slices"

// An elementSpec describes an element of the catalog language. The parser and
// the XSD both come from these.
type elementSpec struct {
	name       string
	help       string
	children   []string
	attributes []attributeSpec
}

type attributeSpec struct {
	name     string
	kind     valueKind
	required bool
	help     string
}

type valueKind int

const (
	text valueKind = iota
	flag
	typeName
	contentTypeName
	period
	transition
	cycle
	units
	variability
)

// choices holds the values of the kinds that allow no others.
var choices = map[valueKind][]string{
	transition:  {"from", "to"},
	cycle:       {"alone", "join", "end"},
	units:       {"none", "bytes", "ticks", "events", "hertz"},
	variability: {"constant", "monotonic", "variable"},
}

var (
	label        = attributeSpec{"label", text, false, "A short title for people."}
	description  = attributeSpec{"description", text, false, "What it means, for the docs and the recording."}
	experimental = attributeSpec{"experimental", flag, false, "Marks it as liable to change."}
	goName       = attributeSpec{"goName", text, false, "The Go name to use in place of one made from name."}
	was          = attributeSpec{"was", text, false, "Earlier names, with commas, under which old recordings are found."}
	internal     = attributeSpec{"internal", flag, false, "Accepted for the JDK's catalogs, and ignored."}
)

const (
	root = "Metadata"
	// template is the element whose contents are not the language's.
	template = "Verbose"
)

var language = []elementSpec{
	{root, "A catalog of events and types.", []string{"Event", "Type", "Relation", "Counter", "Include", "XmlType", "XmlContentType"}, []attributeSpec{
		{"namespace", text, false, "The prefix of the recorded names, such as shop."},
		description,
	}},
	{"Event", "An event type.", []string{"Field", template}, []attributeSpec{
		{"name", text, true, "Recorded as namespace.Name; the Go struct is EventName."},
		label, description,
		{"category", text, false, "A path with commas, such as \"Shop, HTTP\"."},
		{"startTime", flag, false, "false makes an instant event, which has no duration. The default is true."},
		{"thread", flag, false, "Records the goroutine."},
		{"stackTrace", flag, false, "Records the stack trace."},
		{"context", flag, false, "Adds a trace id and a span id, which SetContext fills."},
		{"enabled", flag, false, "false leaves the event off until a recording's settings turn it on."},
		{"threshold", text, false, "Shorter events are not recorded, as in \"10 ms\"."},
		{"throttle", text, false, "The most events to record, as in \"100/s\"."},
		{"retain", flag, false, "Keeps a flood of other events from pushing this one out of a ring or a folder."},
		{"inFlight", flag, false, "Lists the event in dumps and after a crash from Begin until it is committed or refused, and gives it Close."},
		{"period", period, false, "Makes the event periodic: beginChunk, endChunk, everyChunk, or an interval such as \"1 s\"."},
		{"final", flag, false, "Has an event with an interval also come at the end of each chunk, so that no dump lacks the last stretch."},
		{"cutoff", flag, false, "Gives the event a cutoff setting in place of a threshold."},
		{"level", text, false, "The choices for a level setting, with commas; the first is the default."},
		{"probe", text, false, "Fires a USDT probe of this name, or provider:name. The provider defaults to the namespace."},
		{"probeArgs", text, false, "The probe's arguments, as paths with commas. The default is the event's fields."},
		experimental, goName, was, internal,
		{"commitState", text, false, "Accepted for the JDK's catalogs, and ignored."},
	}},
	{"Type", "A struct, or with Value elements an enum.", []string{"Field", "Value"}, []attributeSpec{
		{"name", text, true, "Recorded as namespace.types.Name."},
		label, description, experimental, goName, was,
	}},
	{"Field", "A field of an event or type.", nil, []attributeSpec{
		{"name", text, true, "The recorded name, such as bytesRead."},
		{"type", typeName, true, "A primitive, a built-in type or a Type of this catalog."},
		label, description,
		{"contentType", contentTypeName, false, "The unit of a number."},
		{"array", flag, false, "Makes the field a slice."},
		{"struct", flag, false, "Writes the type's fields in place, and not as a reference."},
		{"optional", flag, false, "Makes an event's field absent until it is set."},
		{"sensitive", flag, false, "Leaves the value out of every output, unless a recording asks for its hash or its value."},
		{"relation", text, false, "The Relation that this field takes part in."},
		{"transition", transition, false, "Marks a thread that the event hands work from or to."},
		experimental, goName, was, internal,
	}},
	{"Value", "A value of an enum.", nil, []attributeSpec{
		{"name", text, true, "The Go constant is TypeName."},
		{"label", text, false, "What the recording shows, in place of the name."},
		description,
		{"value", text, false, "Its number. The default is one more than the value before, and 1 for the first."},
		goName, was,
	}},
	{"Relation", "Ties together fields that hold the same kind of id.", nil, []attributeSpec{
		{"name", text, true, "What fields give as their relation."},
		label, description,
	}},
	{template, "How a verbose log shows the event: a line, or the XML inside this element.", nil, []attributeSpec{
		{"line", text, false, "One line of text, with fields in braces, as in \"loaded {class.name}\"."},
		{"cycle", cycle, false, "alone (the default) is written at once; join waits in the chain for an end."},
		description,
	}},
	{"Counter", "A number that the program keeps up to date.", nil, []attributeSpec{
		{"name", text, true, "Published as namespace.name, or as it stands if it has a dot."},
		{"units", units, false, "none (the default), bytes, events, hertz, or ticks for a duration."},
		{"variability", variability, false, "monotonic (the default), variable or constant."},
		label, description, goName,
	}},
	{"Include", "Adds the declarations of another file.", nil, []attributeSpec{
		{"href", text, true, "A local path, relative to this file."},
		description,
	}},
	{"XmlType", "Names a primitive, as the JDK's catalogs do.", nil, []attributeSpec{
		{"name", text, true, "What fields give as their type."},
		{"javaType", text, false, "The recorded type."},
		{"unsigned", flag, false, "Marks an integer as unsigned."},
		{"contentType", contentTypeName, false, "The unit of fields that give none."},
		{"parameterType", text, false, "Accepted for the JDK's catalogs, and ignored."},
		{"fieldType", text, false, "Accepted for the JDK's catalogs, and ignored."},
		description,
	}},
	{"XmlContentType", "Names a unit, as the JDK's catalogs do.", nil, []attributeSpec{
		{"name", text, true, "What fields give as their contentType."},
		{"annotation", text, true, "Annotations with commas, such as jdk.jfr.DataAmount(BYTES)."},
		description,
	}},
}

func specOf(element string) *elementSpec {
	if i := slices.IndexFunc(language, func(s elementSpec) bool { return s.name == element }); i >= 0 {
		return &language[i]
	}
	return nil
}

func (s *elementSpec) attribute(name string) *attributeSpec {
	if i := slices.IndexFunc(s.attributes, func(a attributeSpec) bool { return a.name == name }); i >= 0 {
		return &s.attributes[i]
	}
	return nil
}

func (s *elementSpec) attributeNames(yield func(string) bool) {
	for _, a := range s.attributes {
		if !yield(a.name) {
			return
		}
	}
}

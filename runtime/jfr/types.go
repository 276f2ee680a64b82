package jfr

import (
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// Values of [Type.Super].
const (
	SuperEvent      = "jdk.jfr.Event"
	SuperAnnotation = "java.lang.annotation.Annotation"
	SuperSetting    = "jdk.jfr.SettingControl"
)

// A Type describes an event, a struct, a primitive or an annotation.
type Type struct {
	ID    uint64
	Name  string
	Super string
	// Simple marks a struct of one field, which is read as that field.
	Simple      bool
	Fields      []Field
	Settings    []Setting
	Annotations Annotations

	// The reader fills in the rest; its types belong to one chunk.

	// Index is the type's place in the chunk's Types.
	Index int

	wire        encoding
	wires       []encoding // of its fields
	depth       int
	hasDuration bool
	shrinks     bool // Chunk.Scrub has removed a field from it, or from an inline struct within it
	constants   *constants
	whole       Field // stands for an event of this type
}

// A Field is a member of a type.
type Field struct {
	Name  string
	Type  *Type
	Array bool
	// Pooled says that the field holds a key into the pool of its type.
	Pooled      bool
	Annotations Annotations

	chunk            *Chunk
	wire             encoding // of the whole field
	withheld, hashed bool
	removed          bool // by Chunk.Scrub
	// The rest is of one element.
	kind       Kind
	optional   bool
	mask, sign uint64        // an integer's bits, and the one for its sign if it has that
	unit       time.Duration // of a time or duration; 0 stands for ticks
}

// ElementKind returns the kind of the field's value, or of each of its elements,
// where that is not null.
func (f *Field) ElementKind() Kind {
	for range MaxNesting {
		if f.kind != Struct || !f.Type.Simple {
			break
		}
		f = &f.Type.Fields[0]
	}
	return f.kind
}

// Meaning returns the value of the annotation that gives the field a unit or a
// sign, by its short name, such as "DataAmount". On an array, eventgen records
// these in its own namespace, since the JDK's tools would apply them to the whole.
func (f *Field) Meaning(name string) (value string, ok bool) {
	for _, a := range f.Annotations {
		if space, found := strings.CutSuffix(a.Type.Name, name); found && (space == "jdk.jfr." || space == ElementSpace) {
			if len(a.Values) > 0 {
				value = a.Values[0]
			}
			return value, true
		}
	}
	return "", false
}

const (
	// ElementSpace opens the name of an annotation that applies to each element.
	ElementSpace = "eventgen.element."
	// EnumAnnotation lists the values of an enum, each as its EnumValue.String.
	EnumAnnotation = "eventgen.Enum"
	// OptionalAnnotation marks a field that may hold one of the absent numbers.
	OptionalAnnotation = "eventgen.Optional"
	// NullElementAnnotation marks an array of references that may hold NullElementKey.
	NullElementAnnotation = ElementSpace + "Optional"
	// NullElementKey means null there. Other readers find a zero value under it.
	NullElementKey = wire.NullElementKey
	// CatalogTypeAnnotation names a field's type in the catalog, where its recorded type does not.
	CatalogTypeAnnotation = "eventgen.CatalogType"
	// DeclaredAnnotation marks event types that several packages of a program declare under one name. It
	// lists that name and the package. All but the first are recorded under another name.
	DeclaredAnnotation = "eventgen.Declared"
	// NoteAnnotation marks the JDK's event types in which the recorder speaks of itself.
	NoteAnnotation = "eventgen.Note"
	// SensitiveAnnotation marks a field that the catalog calls sensitive.
	SensitiveAnnotation = "eventgen.Sensitive"
	// WithheldAnnotation marks a field whose value was left out. It reads as null, and
	// may be a string whatever its type was.
	WithheldAnnotation = "eventgen.Withheld"
	// HashedAnnotation marks a field that is recorded as a string with a keyed hash of its value.
	HashedAnnotation = "eventgen.Hashed"
	// WasAnnotation lists the earlier names of an event, a type or a field.
	WasAnnotation = "eventgen.Was"
	// ValuesWereAnnotation lists the renamed values of an enum, each as its name, a space and its EnumValue.Was.
	ValuesWereAnnotation = "eventgen.ValuesWere"
	// InFlightAnnotation marks the type under which an event is listed between its Begin and its commit. It gives the event's name.
	InFlightAnnotation = "eventgen.InFlight"
	// InFlightSuffix follows that in the name of the type.
	InFlightSuffix = "InFlight"
	// AbandonedAnnotation marks the type of an event that was closed without a commit. It gives the event's name.
	AbandonedAnnotation = "eventgen.Abandoned"
	// AbandonedSuffix follows that in the name of the type.
	AbandonedSuffix = "Abandoned"
	// LevelAnnotation lists the choices for an event's level.
	LevelAnnotation = "jdk.jfr.internal.Level"
)

// WithheldMark is what outputs show in place of a value that was left out.
const WithheldMark = "@withheld"

// IsWithheld reports whether the recording left out the values of the field, which then all read as Null.
// A nil field is not withheld.
func (f *Field) IsWithheld() bool { return f != nil && f.withheld }

// IsHashed reports whether the recording has only hashes of the field's values.
func (f *Field) IsHashed() bool { return f.hashed }

// DescribesValue reports whether an annotation, given by its name, says how to read a field's value. One
// that is withheld or hashed has no such annotation.
func DescribesValue(annotation string) bool {
	switch annotation {
	case "jdk.jfr.Label", "jdk.jfr.Description", "jdk.jfr.Experimental", SensitiveAnnotation, WasAnnotation:
		return false
	}
	return true
}

// IsImplicit reports whether readers take an event's field of this name for its time, goroutine or stack.
func IsImplicit(field string) bool {
	return field == "startTime" || field == "duration" || field == "eventThread" || field == "stackTrace"
}

// The bits that stand for no value in an optional field. The JDK shows them as N/A.
// A time or duration is always optional.
const (
	AbsentLong   = wire.AbsentLong
	AbsentFloat  = wire.AbsentFloat
	AbsentDouble = wire.AbsentDouble
)

// A Setting describes a setting that an event type has.
type Setting struct {
	Name    string
	Type    *Type
	Default string
}

// An Annotation is a label, unit or other fact about a type or field.
type Annotation struct {
	Type   *Type
	Values []string
}

// Annotations is a list of annotations, in declared order.
type Annotations []Annotation

// Find returns the values of the annotation with the given full name.
func (list Annotations) Find(name string) (values []string, ok bool) {
	for _, a := range list {
		if a.Type.Name == name {
			return a.Values, true
		}
	}
	return nil, false
}

// Has reports whether the list holds the annotation with the given full name.
func (list Annotations) Has(name string) bool {
	_, ok := list.Find(name)
	return ok
}

// Was returns the earlier names of what the list annotates.
func (list Annotations) Was() []string {
	names, _ := list.Find(WasAnnotation)
	return names
}

// Text returns the first value of the named annotation, or "".
func (list Annotations) Text(name string) string {
	if values, _ := list.Find(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// IsEvent reports whether t describes an event.
func (t *Type) IsEvent() bool { return t.Super == SuperEvent }

// NamesOfOriginal returns the name and the earlier ones of the event that t lists in flight or records as abandoned, and otherwise nil.
func (t *Type) NamesOfOriginal() (names []string) {
	for annotation, suffix := range map[string]string{InFlightAnnotation: InFlightSuffix, AbandonedAnnotation: AbandonedSuffix} {
		if name := t.Annotations.Text(annotation); name != "" {
			names = []string{name}
			for _, earlier := range t.Annotations.Was() {
				names = append(names, strings.TrimSuffix(earlier, suffix))
			}
		}
	}
	return names
}

// HasDuration reports whether events of type t last for a time.
func (t *Type) HasDuration() bool { return len(t.Fields) > 1 && t.Fields[1].Name == "duration" }

// Category returns the category path of an event type, outermost first.
func (t *Type) Category() []string {
	path, _ := t.Annotations.Find("jdk.jfr.Category")
	return path
}

// An EnumValue is a value of one of eventgen's enums, with its Number, its Name, the Text
// that is recorded for it, and its EarlierNames.
type EnumValue = wire.EnumValue

// UnknownText returns what is recorded for a number that none of an enum's values
// has: "unknown", in as many brackets as it takes to differ from their names and texts.
func UnknownText(values []EnumValue) string { return wire.UnknownText(values) }

// EnumValues returns the values of an enum, and nil for any other type.
func (t *Type) EnumValues() []EnumValue {
	var values []EnumValue
	renamed, _ := t.Annotations.Find(ValuesWereAnnotation)
	was := map[string]string{}
	for _, item := range renamed {
		name, earlier, _ := strings.Cut(item, " ")
		was[name] = earlier
	}
	listed, _ := t.Annotations.Find(EnumAnnotation)
	for _, item := range listed {
		if parts := strings.SplitN(item, " ", 3); len(parts) == 3 {
			number, _ := strconv.ParseInt(parts[0], 10, 32)
			values = append(values, EnumValue{Number: int32(number), Name: parts[1], Text: parts[2], Was: was[parts[1]]})
		}
	}
	return values
}

// Field returns the field with the given name, or nil.
func (t *Type) Field(name string) *Field {
	if i := t.FieldIndex(name); i >= 0 {
		return &t.Fields[i]
	}
	return nil
}

// FieldIndex returns the place of the field with the given name, or -1.
func (t *Type) FieldIndex(name string) int {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

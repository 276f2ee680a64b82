// Package layout describes the catalogs' types as a recording's metadata has them, and gives
// them their ids.
//
// The JDK's reader carries the pooled values of one chunk into the next, by type
// id, even where two files were joined, and prefers them to new values under the
// same key. So every type but an event has an id that is random in each process,
// and one whose values may change gets a new id in each chunk. Those ids appear
// only in metadata and checkpoints, which lets keys be small.
package layout

import (
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
)

// Ids stay below 1<<31, where some readers stop. Events count up from 2, lasting
// ids start in the second of these ranges, and passing ones lie in the last two.
const idRange = 1 << 29

var (
	firstLasting, firstPassing = rand.Uint64N(idRange / 2), rand.Uint64()
	lasting, passing           atomic.Uint64
)

// NewType returns a type with an id of its own.
func NewType(name string) *jfr.Type {
	return &jfr.Type{ID: idRange + firstLasting + lasting.Add(1), Name: name}
}

// PassingID returns an id for a type to have in one chunk.
func PassingID() uint64 { return 2*idRange + (firstPassing+passing.Add(1))%(2*idRange) }

// shared holds the types that all catalogs have in common, by name.
var shared sync.Map

func share(name string, define func(*jfr.Type)) *jfr.Type {
	t, ok := shared.Load(name)
	if !ok {
		fresh := NewType(name)
		define(fresh)
		t, _ = shared.LoadOrStore(name, fresh)
	}
	return t.(*jfr.Type)
}

// Primitive returns a type without fields, such as "long" or "java.lang.String".
func Primitive(name string) *jfr.Type { return share(name, func(*jfr.Type) {}) }

// String returns the type of strings.
func String() *jfr.Type { return Primitive("java.lang.String") }

var holdsList = map[string]bool{
	"jdk.jfr.Category": true, jfr.LevelAnnotation: true, jfr.EnumAnnotation: true, jfr.DeclaredAnnotation: true,
	jfr.WasAnnotation: true, jfr.ValuesWereAnnotation: true,
}

// Annotate returns an annotation with no value, with one, or if it holds a list
// with several. One that is neither the JDK's nor eventgen's is a relation.
func Annotate(name string, values ...string) jfr.Annotation {
	t := share(name, func(t *jfr.Type) {
		t.Super = jfr.SuperAnnotation
		if len(values) > 0 {
			t.Fields = []jfr.Field{{Name: "value", Type: String(), Array: holdsList[name]}}
		}
		switch short, standard := strings.CutPrefix(name, "jdk.jfr."); {
		case !standard && !strings.HasPrefix(name, "eventgen."):
			t.Annotations = jfr.Annotations{Annotate("jdk.jfr.Relational")}
		case contentTypes[short]:
			t.Annotations = jfr.Annotations{Annotate("jdk.jfr.ContentType")}
		}
	})
	return jfr.Annotation{Type: t, Values: values}
}

var contentTypes = map[string]bool{
	"DataAmount": true, "Timespan": true, "Timestamp": true, "Percentage": true,
	"MemoryAddress": true, "Frequency": true, "Unsigned": true,
}

// Describe returns the annotations for a label and a description, where given.
func Describe(label, description string, experimental bool) jfr.Annotations {
	var list jfr.Annotations
	if label != "" {
		list = append(list, Annotate("jdk.jfr.Label", label))
	}
	if experimental {
		list = append(list, Annotate("jdk.jfr.Experimental"))
	}
	if description != "" {
		list = append(list, Annotate("jdk.jfr.Description", description))
	}
	return list
}

// Setting describes a setting of an event.
func Setting(name, defaultValue string) jfr.Setting {
	title := strings.ToUpper(name[:1]) + name[1:]
	t := share("jdk.settings."+title, func(t *jfr.Type) {
		t.Super = jfr.SuperSetting
		if name == setting.StackTrace {
			title = "Stack Trace"
		}
		t.Annotations = Describe(title, "", false)
	})
	return jfr.Setting{Name: name, Type: t, Default: defaultValue}
}

// StartTime returns the field that opens every event.
func StartTime() jfr.Field { return ticks("startTime", "Start Time", "jdk.jfr.Timestamp") }

// Duration returns the second field of an event that lasts.
func Duration() jfr.Field { return ticks("duration", "Duration", "jdk.jfr.Timespan") }

func ticks(name, label, unit string) jfr.Field {
	return jfr.Field{Name: name, Type: Primitive("long"), Annotations: append(Describe(label, "", false), Annotate(unit, "TICKS"))}
}

package chunk

import (
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// The type ids of the notes.
const (
	recordingNote = iota + 2
	labelNote
	settingNote
	lossNote
	throttleNote
	activeRecordingNote
	dataLossNote
	shutdownNote
	seriesNote
	crashNote
	unlistedNote
	traceNote = jfr.TraceSeries
)

// IsTally reports whether events of a type are notes that count losses or refusals.
func IsTally(typeID uint64) bool { return typeID == lossNote || typeID == throttleNote }

// Tallies returns how many of those the part has.
func (p *Part) Tallies() (n uint64) {
	jfr.SelectRecords(p.Notes, func(typeID uint64, _, _ int64) bool {
		if IsTally(typeID) {
			n++
		}
		return false
	}, nil)
	return n
}

// noteTypes returns those of the notes. The JDK's tools look for the ones in its namespace, by their names
// and fields. A catalog that declares such a name keeps it, and the recorder then does without that note.
var noteTypes = sync.OnceValue(func() []*jfr.Type {
	field := func(t *jfr.Type, name, label string, unit ...jfr.Annotation) jfr.Field {
		return jfr.Field{Name: name, Type: t, Annotations: append(layout.Describe(label, "", false), unit...)}
	}
	text := func(name, label string) jfr.Field { return field(layout.String(), name, label) }
	number := func(name, label string, unit ...jfr.Annotation) jfr.Field {
		return field(layout.Primitive("long"), name, label, unit...)
	}
	noteType := func(id uint64, name, label, description string, fields ...jfr.Field) *jfr.Type {
		annotations := append(layout.Describe(label, description, false), layout.Annotate("jdk.jfr.Category", "Flight Recorder"))
		if id >= activeRecordingNote && id <= seriesNote {
			annotations = append(annotations, layout.Annotate(jfr.NoteAnnotation))
		}
		fields = append([]jfr.Field{layout.StartTime()}, fields...)
		return &jfr.Type{ID: id, Name: name, Super: jfr.SuperEvent, Fields: fields, Annotations: annotations}
	}
	bytes, millis := layout.Annotate("jdk.jfr.DataAmount", "BYTES"), layout.Annotate("jdk.jfr.Timespan", "MILLISECONDS")
	declared := layout.All()
	return slices.DeleteFunc([]*jfr.Type{
		noteType(recordingNote, "eventgen.Recording", "Recording", "The recording that this chunk belongs to", text("id", "Id"), text("name", "Name"), text("kind", "Kind"), text("portable", "Jobs Done the Portable Way"),
			text("buffers", "Where Events Waited"), text("bufferDir", "Folder of the Buffers")),
		noteType(crashNote, "eventgen.Crash", "Crash", "The process ended without stopping the recording, soon after this time", text("message", "Message"), text("traceback", "Traceback")),
		noteType(unlistedNote, "eventgen.InFlightOverflow", "In Flight Overflow", "Events that have found no slot so far, and were never listed as in flight", number("count", "Count")),
		noteType(registry.GoroutinesID, "eventgen.Goroutines", "Goroutines", "What all goroutines were doing", text("traceback", "Traceback")),
		noteType(traceNote, jfr.TraceType, "Trace", "A part of what eventgen explain reads; its bytes follow the last field", layout.Duration(),
			text("kind", "Kind"), number("number", "Number"), number("offset", "Offset of the Part"), number("length", "Length of the Part", bytes), number("size", "Size of the Whole", bytes)),
		noteType(labelNote, "eventgen.Label", "Label", "A fact about who wrote the recording", text("key", "Key"), text("value", "Value")),
		noteType(settingNote, "jdk.ActiveSetting", "Setting", "A setting of an event type, from this time on", number("id", "Event Id"), text("name", "Setting Name"), text("value", "Setting Value")),
		noteType(lossNote, "eventgen.EventLoss", "Event Loss", "Events that were committed and are not in the recording", number("count", "Count"), text("cause", "Cause")),
		noteType(throttleNote, "eventgen.EventsThrottled", "Events Throttled", "Events that a throttle refused", number("count", "Count"), text("event", "Event"), number("pending", "Not in Any Weight")),
		noteType(seriesNote, "eventgen.RetainedSeries", "Retained Series", "An event type of which the recording has written files of their own", number("id", "Event Id")),
		noteType(activeRecordingNote, "jdk.ActiveRecording", "Recording's Options", "Where the recording goes, and how much it keeps",
			number("id", "Id"), text("name", "Name"), text("destination", "Destination"), field(layout.Primitive("boolean"), "disk", "On Disk"),
			number("maxAge", "Max Age", millis), number("flushInterval", "Flush Interval", millis), number("maxSize", "Max Size", bytes),
			number("recordingStart", "Began", layout.Annotate("jdk.jfr.Timestamp", "MILLISECONDS_SINCE_EPOCH")), number("recordingDuration", "Planned Length", millis)),
		noteType(dataLossNote, "jdk.DataLoss", "Data Loss", "The room in the buffer of events that never reached the recording; eventgen.EventLoss counts them",
			number("amount", "Amount", bytes), number("total", "Total", bytes)),
		noteType(shutdownNote, "jdk.Shutdown", "Shutdown", "Never written: the JDK's view of a recording only needs it to be declared", text("reason", "Reason")),
	}, func(t *jfr.Type) bool { return t.Annotations.Has(jfr.NoteAnnotation) && declared.Has(t.Name) })
})

func hasNote(id uint64) bool {
	return slices.ContainsFunc(noteTypes(), func(t *jfr.Type) bool { return t.ID == id })
}

// threadState has no values. Grafana's parser refuses a file that does not declare it.
var threadState = sync.OnceValue(func() *jfr.Type {
	t := layout.NewType("jdk.types.ThreadState")
	t.Simple, t.Fields, t.Annotations = true, []jfr.Field{{Name: "name", Type: layout.String()}}, jfr.Annotations{layout.Annotate(jfr.NoteAnnotation)}
	return t
})

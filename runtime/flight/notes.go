package flight

import (
	"maps"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Notes are the events that a recording writes about itself. They do not pass
// through the buffer, so they cannot be lost, overwritten or switched off.
const (
	recordingNote = iota + 2
	labelNote
	settingNote
	lossNote
	throttleNote
)

var noteTypes = sync.OnceValue(func() []*jfr.Type {
	text := func(name, label string) jfr.Field {
		return jfr.Field{Name: name, Type: layout.String(), Annotations: layout.Describe(label, "", false)}
	}
	number := func(name, label string) jfr.Field {
		return jfr.Field{Name: name, Type: layout.Primitive("long"), Annotations: layout.Describe(label, "", false)}
	}
	note := func(id uint64, name, label, description string, fields ...jfr.Field) *jfr.Type {
		annotations := append(layout.Describe(label, description, false), layout.Annotate("jdk.jfr.Category", "Flight Recorder"))
		fields = append([]jfr.Field{layout.StartTime()}, fields...)
		return &jfr.Type{ID: id, Name: name, Super: jfr.SuperEvent, Fields: fields, Annotations: annotations}
	}
	return []*jfr.Type{
		note(recordingNote, "eventgen.Recording", "Recording", "The recording that this chunk belongs to", text("id", "Id"), text("name", "Name"), text("kind", "Kind")),
		note(labelNote, "eventgen.Label", "Label", "A fact about who wrote the recording", text("key", "Key"), text("value", "Value")),
		// The JDK's tools look for settings under this name and these fields.
		note(settingNote, "jdk.ActiveSetting", "Setting", "A setting of an event type, from this time on", number("id", "Event Id"), text("name", "Setting Name"), text("value", "Setting Value")),
		note(lossNote, "eventgen.EventLoss", "Event Loss", "Events that were committed and are not in the recording", number("count", "Count"), text("cause", "Cause")),
		note(throttleNote, "eventgen.EventsThrottled", "Events Throttled", "Events that a throttle refused", number("count", "Count"), text("event", "Event"), number("pending", "Not in Any Weight")),
	}
})

// A noted says how much a file has been told.
type noted struct {
	change  int
	lost    map[Cause]uint64
	refused map[*registry.Event]settings.Refusals
}

// appendIntroduction appends the notes that open a chunk. Readers look for them
// before any other event.
func (r *Recording) appendIntroduction(b []byte, now int64) []byte {
	b = buffer.AppendEvent(b, recordingNote, now, buffer.String(r.id), buffer.String(r.options.Name), buffer.String(r.options.Kind()))
	for _, key := range slices.Sorted(maps.Keys(r.options.Labels)) {
		b = buffer.AppendEvent(b, labelNote, now, buffer.String(key), buffer.String(r.options.Labels[key]))
	}
	return b
}

// appendSettings appends the settings that have held since a time and that came
// after the given change. It returns the last change.
func (r *Recording) appendSettings(b []byte, since int64, after int) ([]byte, int) {
	values, last := r.config.Values(since, after)
	for _, v := range values {
		b = buffer.AppendEvent(b, settingNote, max(since, v.Since), buffer.Varint(v.TypeID), buffer.String(v.Name), buffer.String(v.Value))
	}
	return b, last
}

// appendCounts appends the losses and refusals beyond those in told, and returns
// told with them added.
func (r *Recording) appendCounts(b []byte, now int64, told noted) ([]byte, noted) {
	next := noted{told.change, map[Cause]uint64{}, map[*registry.Event]settings.Refusals{}}
	for _, loss := range r.losses() {
		if next.lost[loss.Cause] = loss.Count; loss.Count > told.lost[loss.Cause] {
			b = buffer.AppendEvent(b, lossNote, now, buffer.Varint(loss.Count-told.lost[loss.Cause]), buffer.String(string(loss.Cause)))
		}
	}
	for _, refused := range r.config.Refusals() {
		known := told.refused[refused.Event]
		refused.Count = max(refused.Count, known.Count) // a refusal may have been taken back
		if next.refused[refused.Event] = refused; refused.Count > known.Count || refused.Pending != known.Pending {
			b = buffer.AppendEvent(b, throttleNote, now, buffer.Varint(refused.Count-known.Count), buffer.String(refused.Event.Layout.Name), buffer.Varint(refused.Pending))
		}
	}
	return b, next
}

// forNewChunk forgets what each chunk must be told anew: the settings, and the refusals
// that are pending, which readers look for in the last chunk.
func (n *noted) forNewChunk() {
	n.change = 0
	for event, refused := range n.refused {
		refused.Pending = 0
		n.refused[event] = refused
	}
}

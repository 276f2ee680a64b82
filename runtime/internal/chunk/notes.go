package chunk

import (
	"cmp"
	"hash/crc32"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/internal/pool"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/settings"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/internal/wire"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
)

// Notes writes the events that a recording has about itself. They do not pass through
// the buffer, so they cannot be lost, overwritten or switched off.
type Notes struct {
	jfr.Recording
	// These are from the recording's options. MaxSize and MaxAge are 0 for no limit.
	Destination           string
	MaxSize               int64
	MaxAge, FlushInterval time.Duration
	// Process tells this process from all others, which its pid does not across containers.
	Process string
	// Began is when the recording started, in Unix nanoseconds.
	Began    int64
	Settings *settings.Config
	// Redactor gives the recording's form of sensitive fields.
	Redactor *pool.Redactor
	// BufferState returns the text for Buffers, which can change.
	BufferState func() string
	// Losses returns the counts of lost events so far, by the name of their cause.
	Losses iter.Seq2[string, uint64]
	// LostBytes returns the room in the buffer of those that were never written.
	LostBytes func() uint64
	// Retained is nil, or the one event type of a series of chunks. Those tell only its settings, and no counts.
	Retained *registry.Event
	// Series lists the retained types that have had files of their own. The ordinary chunks name them,
	// so that a reader misses those files once they are all deleted.
	Series callback.List[registry.Event]

	// These number the dumps of a ring, and the notes in them.
	dumps, streams atomic.Uint64
}

// Manifest returns what the manifests of all the recording's chunks have in common.
func (n *Notes) Manifest() jfr.Manifest {
	m := jfr.Manifest{Process: n.Process, RecordingID: n.ID, Began: n.Began}
	if n.Retained != nil {
		m.Retained = n.Retained.ID()
	}
	for _, refused := range n.Settings.Refusals() {
		if refused.Count > 0 {
			m.Throttled = append(m.Throttled, refused.Event.ID())
		}
	}
	return m
}

// Told says how much a file knows already. The zero value is for a new file.
type Told struct {
	// WithoutCounts leaves losses and refusals to a later chunk.
	WithoutCounts bool

	types     int // in the chunk's metadata
	change    int // the last change of settings that the chunk has
	series    int // of the notes' Series
	lost      map[string]uint64
	lostBytes uint64
	refused   map[*registry.Event]settings.Refusals
}

// ForNewChunk forgets what each chunk must be told anew: the types, the settings, the series, and the
// refusals that are pending, which readers look for in the last chunk.
func (t *Told) ForNewChunk() {
	t.types, t.change, t.series = 0, 0, 0
	for event, refused := range t.refused {
		refused.Pending = 0
		t.refused[event] = refused
	}
}

// Lost returns the losses that have been told, by cause.
func (t *Told) Lost() map[string]uint64 { return t.lost }

// Refused returns the refusals that have been told, by the name of their event type.
func (t *Told) Refused() map[string]uint64 {
	counts := map[string]uint64{}
	for event, refused := range t.refused {
		counts[layout.Of(event).Name] = refused.Count
	}
	return counts
}

// ForNewFile forgets the losses, for a recording whose earlier files are gone.
func (t *Told) ForNewFile() { t.lost, t.lostBytes = nil, 0 }

func note(typeID uint64, at int64) *pool.Encoder { return new(pool.Encoder).Long(typeID).Long(at) }

func appendNote(b []byte, e *pool.Encoder) []byte {
	b, start := wire.Grow(b, wire.MaxVarint+len(e.Data))
	wire.Copy(start, e.Data)
	end, _ := putSize(start, 0, len(e.Data))
	return wire.Until(b, end)
}

// Introduction returns the notes that open a chunk. Readers look for them before any other event.
func (n *Notes) Introduction(at int64) []byte {
	b := appendNote(nil, note(recordingNote, at).String(n.ID).String(n.Name).String(n.Kind).String(strings.Join(sys.Portable(), ", ")).
		String(n.BufferState()).String(n.BufferDir))
	for _, key := range slices.Sorted(maps.Keys(n.Labels)) {
		b = appendNote(b, note(labelNote, at).String(key).String(n.Labels[key]))
	}
	if !hasNote(activeRecordingNote) {
		return b
	}
	const forever = math.MaxInt64
	id := crc32.ChecksumIEEE([]byte(n.ID)) // so that the recordings of joined files stay apart
	return appendNote(b, note(activeRecordingNote, at).Long(uint64(id)).String(n.Name).String(n.Destination).Bool(n.Kind != jfr.InMemory).
		Long(cmp.Or(n.MaxAge.Milliseconds(), forever)).Long(n.FlushInterval.Milliseconds()).Long(n.MaxSize).Long(n.Began/1e6).Long(int64(forever)))
}

// Opening returns the introduction and the settings, for a chunk that another process may have to write.
func (n *Notes) Opening(since int64) []byte {
	notes, _ := n.Append(n.Introduction(since), since, since, Told{WithoutCounts: true})
	return notes
}

// appendSettings gives each value from when it held. The JDK's view shows only those with the very last
// timestamp, so all that hold now come under the time of the last change.
func (n *Notes) appendSettings(b []byte, values []settings.Value, since int64) []byte {
	isForeign := func(v settings.Value) bool { return n.Retained != nil && v.TypeID != n.Retained.ID() }
	if values = slices.DeleteFunc(values, isForeign); len(values) == 0 {
		return b
	}
	current, last := slices.DeleteFunc(n.Settings.Current(), isForeign), since
	for _, v := range current {
		last = max(last, v.Since)
	}
	add := func(v settings.Value, at int64) {
		b = appendNote(b, note(settingNote, at).Long(v.TypeID).String(v.Name).String(v.Value))
	}
	for _, v := range values {
		if at := max(since, v.Since); v.Until != 0 || at < last {
			add(v, at)
		}
	}
	for _, v := range current {
		add(v, last)
	}
	return b
}

// Append appends what a chunk that began at since has not been told: settings, losses and refusals.
// It returns told with those added.
func (n *Notes) Append(b []byte, since, now int64, told Told) ([]byte, Told) {
	if n.Retained != nil { // so that its few settings are not the very last
		since = n.Began
	}
	values, change := n.Settings.Values(since, told.change)
	b = n.appendSettings(b, values, since)
	next := Told{types: told.types, change: change, lost: map[string]uint64{}, refused: map[*registry.Event]settings.Refusals{}}
	if told.WithoutCounts || n.Retained != nil && n.Kind == jfr.InMemory {
		return b, next
	}
	if n.Retained != nil {
		return n.appendRefusals(b, now, told, next), next
	}
	series := n.Series.All()
	for _, e := range series[told.series:] {
		b = appendNote(b, note(seriesNote, now).Long(e.ID()))
	}
	next.series = len(series)
	for cause, count := range n.Losses {
		next.lost[cause] = count
		if count > told.lost[cause] {
			b = appendNote(b, note(lossNote, now).Long(count-told.lost[cause]).String(cause))
		}
	}
	if next.lostBytes = n.LostBytes(); next.lostBytes > told.lostBytes && hasNote(dataLossNote) {
		b = appendNote(b, note(dataLossNote, now).Long(next.lostBytes-told.lostBytes).Long(next.lostBytes))
	}
	return n.appendRefusals(b, now, told, next), next
}

// appendRefusals enters in next what it tells. A series on disk, which may outlast the
// ordinary chunks, repeats what is pending for its own type, and leaves the count to those.
func (n *Notes) appendRefusals(b []byte, now int64, told, next Told) []byte {
	for _, refused := range n.Settings.Refusals() {
		if n.Retained == refused.Event {
			refused.Count = 0
		} else if n.Retained != nil {
			continue
		}
		known := told.refused[refused.Event]
		refused.Count = max(refused.Count, known.Count) // a refusal may have been taken back
		next.refused[refused.Event] = refused
		if refused.Count > known.Count || refused.Pending != known.Pending {
			b = appendNote(b, note(throttleNote, now).Long(refused.Count-known.Count).String(layout.Of(refused.Event).Name).Long(refused.Pending))
		}
	}
	return b
}

// HasNews reports whether there is anything that is worth a chunk with no events. For a series, where that
// chunk takes the room of events, it is only a change of whether its type is retained.
func (n *Notes) HasNews(since, now int64, told Told) bool {
	if n.Retained == nil {
		news, _ := n.Append(nil, since, now, told)
		return len(news) > 0
	}
	changes, _ := n.Settings.Values(n.Began, told.change)
	return slices.ContainsFunc(changes, func(v settings.Value) bool { return v.TypeID == n.Retained.ID() && v.Name == setting.Retain })
}

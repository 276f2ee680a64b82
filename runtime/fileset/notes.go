package fileset

import (
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/setting"
)

// A role tells the program's events from the notes that a recording writes about itself.
type role uint8

const (
	ordinary role = iota
	introduction
	settingNote
	seriesNote
	jvmLossNote
	jvmSampleLossNote
	lossNote
	lossEcho // the same loss, for the JDK's tools
	throttleNote
	crashNote
	traceNote
)

// isTotal reports whether each dump of a ring gives such notes for the ring's whole life.
func (r role) isTotal() bool { return r == lossNote || r == lossEcho || r == throttleNote }

func roleOf(t *jfr.Type) role {
	if t.Annotations.Has(jfr.NoteAnnotation) {
		switch t.Name {
		case "jdk.DataLoss":
			return lossEcho
		case "eventgen.RetainedSeries":
			return seriesNote
		}
		return introduction
	}
	switch t.Name {
	case "eventgen.Recording", "eventgen.Label":
		return introduction
	case "jdk.ActiveSetting":
		return settingNote
	case "jdk.DataLoss":
		return jvmLossNote
	case "jdk.CPUTimeSamplesLost":
		return jvmSampleLossNote
	case "eventgen.EventLoss":
		return lossNote
	case "eventgen.EventsThrottled":
		return throttleNote
	case "eventgen.Crash":
		return crashNote
	case jfr.TraceType:
		return traceNote
	}
	return ordinary
}

// rolesOf returns the roles of a chunk's types, by their Index.
func rolesOf(c *jfr.Chunk) []role {
	roles := make([]role, len(c.Types))
	for i, t := range c.Types {
		roles[i] = roleOf(t)
	}
	return roles
}

// IsBookkeeping reports whether eventgen repeats such events in every chunk, as it does the
// recording's name, labels and settings, or writes them only for the JDK's tools or for the trace.
func (c *Chunk) IsBookkeeping(t *jfr.Type) bool {
	return c.Recording.ID != "" && slices.Contains([]role{introduction, settingNote, seriesNote, lossEcho, traceNote}, roleOf(t))
}

// IsNote reports whether events of a type are about the recording, and not the program.
func IsNote(t *jfr.Type) bool { return roleOf(t) != ordinary }

// CountsMissing reports whether events of a type count those that were lost or refused.
func CountsMissing(t *jfr.Type) bool {
	role := roleOf(t)
	return role == jvmLossNote || role == jvmSampleLossNote || role.isTotal()
}

// Limits are the settings that kept events of a type out of a recording.
type Limits struct {
	Thresholds []string `json:"thresholds,omitempty"`
	Throttles  []string `json:"throttles,omitempty"`
	Refused    uint64   `json:"refusedByThrottle,omitempty"`
	// Unweighted says that a throttle was at work in a recording whose events have no
	// weights: a JVM's, or one of format 1.
	Unweighted bool `json:"unweighted,omitempty"`
}

func (l Limits) union(other Limits) Limits {
	const most = 8
	add := func(list, more []string) []string {
		for _, value := range more {
			if len(list) < most && !slices.Contains(list, value) {
				list = append(list, value)
			}
		}
		return list
	}
	return Limits{add(l.Thresholds, other.Thresholds), add(l.Throttles, other.Throttles), l.Refused + other.Refused, l.Unweighted || other.Unweighted}
}

func (l Limits) highestThreshold() (highest time.Duration) {
	for _, text := range l.Thresholds {
		threshold, _ := setting.ParseTimespan(text) // only those that parse are listed
		highest = max(highest, threshold)
	}
	return highest
}

// notes are what the notes of one chunk say.
type notes struct {
	limits    map[string]Limits    // by event type
	setAt     map[string][]int64   // when settings of each type changed within the chunk
	values    map[[2]string]string // of each type's settings, which a change repeats
	retention map[string]retention // by event type
	lost      map[string]uint64    // events, by cause
	lostBytes uint64               // as a JVM counts
	crash     *Crash
}

// A retention is what a chunk says of one type's setting "retain", and of its series.
type retention struct {
	// isOn is the last value, which has held since a time, or for 0 all along.
	isOn  bool
	since int64
	// wasOff says that any value was false.
	wasOff    bool
	hasSeries bool
}

func (n *notes) add(role role, e jfr.Event) {
	if n.limits == nil {
		*n = notes{limits: map[string]Limits{}, setAt: map[string][]int64{}, values: map[[2]string]string{}, retention: map[string]retention{}, lost: map[string]uint64{}}
	}
	switch role {
	case lossNote:
		n.lost[brief(e.Field("cause"))] += e.Field("count").Uint()
	case crashNote:
		n.crash = &Crash{Time: e.Start(), Message: e.Field("message").Text(), Traceback: e.Field("traceback").Text()}
		if e.Field("message").IsWithheld() {
			n.crash.Message = jfr.WithheldMark
		}
	case jvmLossNote:
		n.lostBytes += e.Field("amount").Uint()
	case jvmSampleLossNote:
		n.lost["CPU samples not taken"] += e.Field("lostSamples").Uint()
	case throttleNote:
		name := throttledType(e)
		n.limits[name] = n.limits[name].union(Limits{Refused: e.Field("count").Uint()})
	case settingNote:
		if t := e.Chunk().Type(e.Field("id").Uint()); t != nil {
			n.addSetting(t.Name, e)
		}
	case seriesNote:
		if t := e.Chunk().Type(e.Field("id").Uint()); t != nil {
			r := n.retention[t.Name]
			r.hasSeries = true
			n.retention[t.Name] = r
		}
	}
}

func (n *notes) addSetting(eventType string, e jfr.Event) {
	name, value := brief(e.Field("name")), brief(e.Field("value"))
	if key := [2]string{eventType, name}; e.Chunk().Recording.ID != "" && n.values[key] != value {
		n.values[key] = value
		if start, _ := e.Interval(); start > e.Chunk().Start().UnixNano() {
			n.setAt[eventType] = append(n.setAt[eventType], start)
		}
	}
	var limit Limits
	switch name {
	case setting.Threshold:
		if threshold, _ := setting.ParseTimespan(value); threshold == 0 {
			return
		}
		limit.Thresholds = []string{value}
	case setting.Retain:
		r, isOn := n.retention[eventType], value == "true"
		if isOn && !r.isOn && r.wasOff {
			r.since = e.Start()
		}
		r.isOn, r.wasOff = isOn, r.wasOff || !isOn
		n.retention[eventType] = r
		return
	case setting.Throttle:
		if value == "off" {
			return
		}
		limit = Limits{Throttles: []string{value}, Unweighted: !hasWeights(e.Chunk())}
	default:
		return
	}
	n.limits[eventType] = n.limits[eventType].union(limit)
}

// throttledType returns the name of the event type whose refusals a note counts.
func throttledType(note jfr.Event) string {
	return note.Chunk().CurrentName(brief(note.Field("event")))
}

// hasWeights asks the metadata, which stays when a tool of the JDK drops the manifest.
func hasWeights(c *jfr.Chunk) bool {
	return slices.ContainsFunc(c.Types, func(t *jfr.Type) bool { return roleOf(t) == throttleNote && t.Field("pending") != nil })
}

func (n *notes) hasTotals() bool {
	for _, limits := range n.limits {
		if limits.Refused > 0 {
			return true
		}
	}
	return len(n.lost) > 0
}

// brief cuts a text that many events may share to a length that is safe to keep.
func brief(v jfr.Value) string {
	const most = 1024
	text := v.Bytes()
	return string(text[:min(len(text), most)])
}

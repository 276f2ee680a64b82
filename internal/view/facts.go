package view

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/internal/setting"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// facts are what recordings say about themselves, whatever the filter selects.
type facts struct {
	mu      sync.Mutex
	indexes map[string]int
	// types holds the last declaration of each event type, without its constants.
	types      map[string]declaration
	recordings map[string]jfr.Recording
	limits     map[string]*limits
	lost       map[string]uint64    // events, by cause
	totals     map[[2]string]uint64 // of rings, by recording and subject
	lostBytes  uint64               // as a JVM counts
}

type declaration struct {
	category []string
	fields   []string
}

// limits are the settings that made the recorded events of a type a sample.
type limits struct {
	Thresholds []string `json:"thresholds,omitempty"`
	Throttles  []string `json:"throttles,omitempty"`
	Refused    uint64   `json:"refusedByThrottle,omitempty"`
}

const (
	settingNote  = "jdk.ActiveSetting"
	lossNote     = "eventgen.EventLoss"
	throttleNote = "eventgen.EventsThrottled"
	jvmLossNote  = "jdk.DataLoss"
)

func isNote(t *jfr.Type) bool {
	return t.Name == settingNote || t.Name == lossNote || t.Name == throttleNote || t.Name == jvmLossNote
}

// isBookkeeping tells the events that eventgen repeats in every chunk. They are
// shown only to those who ask for them.
func isBookkeeping(c *jfr.Chunk, t *jfr.Type) bool {
	return c.Recording.ID != "" && (t.Name == settingNote || t.Name == "eventgen.Recording" || t.Name == "eventgen.Label")
}

func (f *facts) declare(c *jfr.Chunk) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.types == nil {
		f.indexes, f.types, f.recordings = map[string]int{}, map[string]declaration{}, map[string]jfr.Recording{}
		f.limits, f.lost, f.totals = map[string]*limits{}, map[string]uint64{}, map[[2]string]uint64{}
	}
	if c.Recording.ID != "" {
		f.recordings[c.Recording.ID] = c.Recording
	}
	for _, t := range c.Types {
		if !t.IsEvent() {
			continue
		}
		d := declaration{category: t.Category()}
		for _, field := range t.Fields {
			d.fields = append(d.fields, field.Name)
		}
		f.types[t.Name] = d
	}
}

// declared returns the event types, and the keys of all labels.
func (f *facts) declared() (types map[string]declaration, labels []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.recordings {
		labels = slices.AppendSeq(labels, maps.Keys(r.Labels))
	}
	return maps.Clone(f.types), labels
}

func (f *facts) index(name string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, ok := f.indexes[name]; !ok {
		f.indexes[name] = len(f.indexes)
	}
	return f.indexes[name]
}

func (f *facts) note(e jfr.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch e.Type.Name {
	case lossNote:
		f.lost[brief(e.Field("cause"))] += f.news(e, "cause")
	case jvmLossNote:
		f.lostBytes += e.Field("amount").Uint()
	case throttleNote:
		f.limitsOf(brief(e.Field("event"))).Refused += f.news(e, "event")
	case settingNote:
		if t := e.Chunk().Type(e.Field("id").Uint()); t != nil {
			f.noteSetting(t.Name, brief(e.Field("name")), brief(e.Field("value")))
		}
	}
}

// news returns what a note adds to a count. Each dump of a ring gives the total.
func (f *facts) news(e jfr.Event, subject string) uint64 {
	count, from := e.Field("count").Uint(), e.Chunk().Recording
	if from.Kind != jfr.InMemory {
		return count
	}
	key := [2]string{from.ID, brief(e.Field(subject))}
	known := f.totals[key]
	f.totals[key] = max(known, count)
	return f.totals[key] - known
}

// brief cuts a text that many events may share to a length that is safe to keep.
func brief(v jfr.Value) string {
	const most = 1024
	text := v.Bytes()
	return string(text[:min(len(text), most)])
}

func (f *facts) noteSetting(event, name, value string) {
	const most = 8
	var list *[]string
	switch threshold, _ := setting.ParseTimespan(value); {
	case name == setting.Threshold && threshold > 0:
		list = &f.limitsOf(event).Thresholds
	case name == setting.Throttle && value != "off":
		list = &f.limitsOf(event).Throttles
	default:
		return
	}
	if len(*list) < most && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}

func (f *facts) limitsOf(event string) *limits {
	if f.limits[event] == nil {
		f.limits[event] = &limits{}
	}
	return f.limits[event]
}

// Remark says in words how the events were sampled, or returns "".
func (l limits) Remark() string {
	var parts []string
	if len(l.Thresholds) > 0 {
		parts = append(parts, "threshold "+strings.Join(l.Thresholds, ", "))
	}
	if len(l.Throttles) > 0 {
		parts = append(parts, "throttle "+strings.Join(l.Throttles, ", "))
	}
	if l.Refused > 0 {
		parts = append(parts, formatCount(l.Refused)+" refused")
	}
	if len(parts) == 0 {
		return ""
	}
	return "a sample: " + strings.Join(parts, "; ")
}

// title names a recording by its name and labels.
func title(r jfr.Recording) string {
	var parts []string
	if r.Name != "" {
		parts = append(parts, r.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(r.Labels)) {
		parts = append(parts, key+"="+r.Labels[key])
	}
	return strings.Join(parts, " ")
}

package view

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/setting"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// ExportPerfetto writes a timeline in the Trace Event format. A recording is a
// process, and a goroutine a track. Events with no goroutine go on their type's.
func ExportPerfetto(w io.Writer, in *Input) error {
	t := &timeline{notation: jsonNotation{}, in: in, processes: map[string]int{}, tracks: map[trackKey]*track{}}
	if _, err := io.WriteString(w, `{"displayTimeUnit":"ns","traceEvents":[`); err != nil {
		return err
	}
	if err := printEach(w, in, t.appendEvent); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n],\"otherData\":{\"origin\":%q}}\n", formatTime(t.origin))
	return err
}

type timeline struct {
	walker
	// origin is a midnight in UTC. Viewers read times as float64 microseconds,
	// which cannot hold a nanosecond since 1970.
	origin    int64
	records   int
	processes map[string]int
	tracks    map[trackKey]*track
	lanes     int
}

type trackKey struct {
	process int
	class   int // if there is no thread, and else -1
	thread  int64
}

func (t *timeline) appendEvent(b []byte, e *event) []byte {
	if t.records == 0 {
		first := time.Unix(0, min(e.start, e.Chunk().Start().UnixNano()))
		t.origin = first.Add(-time.Hour).Truncate(24 * time.Hour).UnixNano()
	}
	b, process := t.process(b, e.class.chunk)
	b, lane := t.lane(b, e, process)

	l := jsonLayout(e.class)
	if l.closing == nil {
		l.closing = appendJSONString([]byte(`,"name":`), []byte(e.Type.Name))
		l.closing = appendJSONString(append(l.closing, `,"cat":`...), []byte(strings.Join(e.Type.Category(), ",")))
	}
	if e.duration > 0 {
		b = appendMicros(append(t.open(b, "X", process, lane), `,"dur":`...), int64(e.duration))
	} else {
		b = append(t.open(b, "i", process, lane), `,"s":"t"`...)
	}
	b = append(append(t.appendTime(b, e), l.closing...), `,"args":`...)
	args := len(b)
	if b = t.appendFields(b, e, l.names); len(b) == args {
		b = append(b, ',')
	}
	b[args] = '{'
	b = append(b, "}}"...)

	if slices.ContainsFunc(e.Type.Settings, func(s jfr.Setting) bool { return s.Name == setting.Period }) {
		b = t.appendCounters(b, e, process)
	}
	return b
}

// open starts a record.
func (t *timeline) open(b []byte, phase string, process, lane int) []byte {
	if t.records++; t.records > 1 {
		b = append(b, ',')
	}
	b = strconv.AppendInt(append(append(append(b, "\n"+`{"ph":"`...), phase...), `","pid":`...), int64(process), 10)
	return strconv.AppendInt(append(b, `,"tid":`...), int64(lane), 10)
}

func (t *timeline) appendTime(b []byte, e *event) []byte {
	return appendMicros(append(b, `,"ts":`...), e.start-t.origin)
}

func appendMicros(b []byte, nanos int64) []byte {
	size := uint64(nanos)
	if nanos < 0 {
		b, size = append(b, '-'), -size
	}
	b = strconv.AppendUint(b, size/1000, 10)
	return append(b, '.', '0'+byte(size/100%10), '0'+byte(size/10%10), '0'+byte(size%10))
}

func (t *timeline) appendTitle(b []byte, kind string, process, lane int, title string) []byte {
	b = append(append(append(t.open(b, "M", process, lane), `,"name":"`...), kind...), `","args":{"name":`...)
	return append(appendJSONString(b, []byte(title)), "}}"...)
}

func (t *timeline) process(b []byte, c *chunk) ([]byte, int) {
	key := cmp.Or(c.Recording.ID, c.file.path)
	if t.processes[key] == 0 {
		// Viewers take a lane with the number of a process for its main thread.
		t.lanes++
		t.processes[key] = t.lanes
		b = t.appendTitle(b, "process_name", t.lanes, 0, cmp.Or(title(c.Recording), key))
	}
	return b, t.processes[key]
}

func (t *timeline) lane(b []byte, e *event, process int) ([]byte, int) {
	key := trackKey{process: process, class: e.class.index}
	thread := e.Field("eventThread")
	if thread.Kind() == jfr.Struct {
		if key.class, key.thread = -1, thread.Field("javaThreadId").Int(); key.thread == 0 {
			key.thread = -thread.Field("osThreadId").Int()
		}
	}
	if t.tracks[key] == nil {
		t.tracks[key] = &track{nests: key.class < 0}
	}
	lane, place := t.tracks[key].place(e.start, e.start+int64(max(0, e.duration)))
	if lane.id == 0 {
		t.lanes++
		lane.id = t.lanes
		name := e.Type.Name
		if key.class < 0 {
			_, name = thread.Thread()
		}
		if place > 0 {
			name += " (" + strconv.Itoa(place+1) + ")"
		}
		b = t.appendTitle(b, "thread_name", process, lane.id, name)
	}
	return b, lane.id
}

// appendCounters gives each number of a periodic event a counter. The event's
// strings are part of its name, since they tell apart what is measured.
func (t *timeline) appendCounters(b []byte, e *event, process int) []byte {
	series := ""
	for _, v := range e.Fields() {
		if v.Kind() == jfr.String && len(series) < 200 {
			series += " " + brief(v)
		}
	}
	for f, v := range e.Fields() {
		_, isAddress := f.Meaning("MemoryAddress")
		switch kind := v.Kind(); {
		case isAddress || f.Name == "duration" || math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		case kind == jfr.Int || kind == jfr.Uint || kind == jfr.Float || kind == jfr.Duration:
			b = appendJSONString(append(t.appendTime(t.open(b, "C", process, 0), e), `,"name":`...), []byte(e.Type.Name+series))
			b = append(t.appendScalar(t.appendName(append(b, `,"args":{`...), f.Name), v), "}}"...)
		}
	}
	return b
}

package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
	"github.com/eventgen/eventgen/text/setting"
	"github.com/eventgen/eventgen/text/terminal"
)

// Perfetto writes a timeline in the Trace Event format. A goroutine or thread is a
// track of its process. Events with neither go on their type's track.
func Perfetto(w io.Writer, q *query.Query) error {
	t := &timeline{processes: map[[2]string]int{}, tracks: map[trackKey]*track{}, types: map[string]bool{}}
	if _, err := io.WriteString(w, `{"displayTimeUnit":"ns","traceEvents":[`); err != nil {
		return err
	}
	if err := view.PrintAll(w, q, 1, spell.JSON, t.appendEvent); err != nil {
		return err
	}
	if err := t.writeStates(w, q); err != nil {
		return err
	}
	other, err := json.Marshal(struct {
		Origin  string   `json:"origin"`
		Remarks []string `json:"remarks,omitempty"`
	}{spell.Time(t.origin), view.ExportRemarks(new(q.Facts()), t.types)})
	if err == nil {
		_, err = fmt.Fprintf(w, "\n],\"otherData\":%s}\n", terminal.SafeJSON(other))
	}
	return err
}

type timeline struct {
	// origin is a midnight in UTC. Viewers read times as float64 microseconds,
	// which cannot hold a nanosecond since 1970.
	origin    int64
	records   int
	processes map[[2]string]int
	tracks    map[trackKey]*track
	lanes     int
	// types has those that were shown. A timeline estimates nothing, so all are false.
	types map[string]bool
}

// A trackKey has a class, or one of a thread's ids. A JVM's own threads have only the
// system's id, which may equal the Java id of another.
type trackKey struct {
	process, class   int
	javaID, systemID int64
}

func (t *timeline) appendEvent(p *view.Printer, b []byte, e jfr.Event) []byte {
	start, duration := e.Interval()
	if t.records == 0 {
		t.setOrigin(min(start, e.Chunk().Start().UnixNano()))
	}
	b, process := t.process(b, p)
	b, lane := t.lane(b, e, trackKey{process: process, class: p.Chunk.ClassOf(e).Number})

	l := p.LayoutOf(e.Type, t.layout)
	if duration > 0 {
		b = appendMicros(append(t.open(b, "X", process, lane), `,"dur":`...), int64(duration))
	} else {
		b = append(t.open(b, "i", process, lane), `,"s":"t"`...)
	}
	b = append(append(t.appendTime(b, start), l.Closing...), `,"args":`...)
	args := len(b)
	b = p.AppendFields(view.AppendJSONWeight(b, e), e, l.Names)
	if len(b) == args {
		b = append(b, ',')
	}
	b[args] = '{'
	b = append(b, "}}"...)

	if slices.ContainsFunc(e.Type.Settings, func(s jfr.Setting) bool { return s.Name == setting.Period }) {
		b = t.appendCounters(p, b, e, process)
	}
	return b
}

func (t *timeline) setOrigin(first int64) {
	t.origin = time.Unix(0, first).Add(-time.Hour).Truncate(24 * time.Hour).UnixNano()
}

func (t *timeline) layout(of *jfr.Type, r jfr.Recording) *view.Layout {
	t.types[of.Name] = false
	l := view.JSONLayout(of, r)
	l.Closing = spell.AppendJSONString([]byte(`,"name":`), []byte(of.Name))
	l.Closing = spell.AppendJSONString(append(l.Closing, `,"cat":`...), []byte(strings.Join(of.Category(), ",")))
	return l
}

// open starts a record.
func (t *timeline) open(b []byte, phase string, process, lane int) []byte {
	t.records++
	if t.records > 1 {
		b = append(b, ',')
	}
	b = strconv.AppendInt(append(append(append(b, "\n"+`{"ph":"`...), phase...), `","pid":`...), int64(process), 10)
	return strconv.AppendInt(append(b, `,"tid":`...), int64(lane), 10)
}

func (t *timeline) appendTime(b []byte, nanos int64) []byte {
	return appendMicros(append(b, `,"ts":`...), nanos-t.origin)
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
	return append(spell.AppendJSONString(b, []byte(title)), "}}"...)
}

// process numbers the process of a printer's chunk. Recordings that have other names or
// labels stand apart, since their titles do.
func (t *timeline) process(b []byte, p *view.Printer) ([]byte, int) {
	if p.Process != 0 {
		return b, p.Process
	}
	b, p.Process = t.numberOf(b, p.Chunk.Process, p.Chunk.Recording, p.Chunk.File)
	return b, p.Process
}

func (t *timeline) numberOf(b []byte, process string, recording jfr.Recording, file string) ([]byte, int) {
	title := spell.Title(recording)
	key := [2]string{process, title}
	if t.processes[key] == 0 {
		// Viewers take a lane with the number of a process for its main thread.
		t.lanes++
		t.processes[key] = t.lanes
		b = t.appendTitle(b, "process_name", t.lanes, 0, cmp.Or(title, process+" ("+filepath.Base(file)+")"))
	}
	return b, t.processes[key]
}

// lane takes the key of the event's type, which serves if it has no thread.
func (t *timeline) lane(b []byte, e jfr.Event, key trackKey) ([]byte, int) {
	thread := query.ThreadOf(e)
	hasThread := thread.Kind() == jfr.Struct
	if hasThread {
		key.class, key.javaID = -1, thread.Field("javaThreadId").Int()
		if key.javaID == 0 {
			key.systemID = thread.Field("osThreadId").Int()
		}
	}
	onto := t.tracks[key]
	if onto == nil {
		onto = &track{nests: hasThread}
		t.tracks[key] = onto
	}
	start, duration := e.Interval()
	lane, place := onto.place(start, start+int64(max(0, duration)))
	if lane.id == 0 {
		t.lanes++
		lane.id = t.lanes
		name := e.Type.Name
		if hasThread {
			name = spell.ThreadName(thread.Thread())
		}
		if place > 0 {
			name += " (" + strconv.Itoa(place+1) + ")"
		}
		b = t.appendTitle(b, "thread_name", key.process, lane.id, name)
	}
	return b, lane.id
}

package export

import (
	"fmt"
	"hash/crc32"
	"math"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// appendCounters gives each number of a periodic event a counter on the timeline.
func (t *timeline) appendCounters(p *view.Printer, b []byte, e jfr.Event, process int) []byte {
	name := counterName(p, e)
	for f, v := range e.Fields() {
		_, isAddress := f.Meaning("MemoryAddress")
		switch kind := v.Kind(); {
		case isAddress || f.Name == "duration" || math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		case kind == jfr.Int || kind == jfr.Uint || kind == jfr.Float || kind == jfr.Duration:
			b = spell.AppendJSONString(append(t.appendTime(t.open(b, "C", process, 0), e.Start()), `,"name":`...), name)
			b = append(p.Append(spell.AppendJSONName(append(b, `,"args":{`...), f.Name), e, v), "}}"...)
		}
	}
	return b
}

// counterName has the event's strings and references, such as a thread, since they tell
// apart what is measured. The goroutine of eventgen's periodic events only ran the callback.
func counterName(p *view.Printer, e jfr.Event) []byte {
	if p.Exact == nil {
		p.Exact = spell.New(spell.Exact, p.Chunk.Chunk)
	}
	name := []byte(e.Type.Name)
	for f, v := range e.Fields() {
		switch {
		case f.Name == query.StackField || f.Name == "eventThread" && p.Chunk.Recording.ID != "":
		case v.Kind() == jfr.String:
			name = append(append(name, ' '), v.Bytes()...)
		case v.Kind() == jfr.Struct && v.Descriptor().Pooled:
			name = p.Exact.Append(append(name, ' '), e, v)
		}
	}
	if most := len(e.Type.Name) + 200; len(name) > most {
		return fmt.Appendf(nil, "%s %08x", view.Shorten(string(name), most), crc32.ChecksumIEEE(name))
	}
	return name
}

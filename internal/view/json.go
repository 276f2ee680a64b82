package view

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/query/spell"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// PrintJSON writes the events as JSON Lines, in order of time.
func PrintJSON(w io.Writer, q *query.Query) error {
	return printAll(w, q, fileset.Workers(), spell.JSON, (*printer).appendJSON)
}

func (p *printer) appendJSON(b []byte, e jfr.Event) []byte {
	l := p.layoutOf(e.Type, jsonLayout)
	start, duration := e.Interval()
	b = p.starts.Append(append(b, l.opening...), start)
	b = spell.AppendInt(append(b, `","duration":`...), int64(duration))
	return append(p.AppendFields(appendJSONWeight(b, e), e, l.names), "}\n"...)
}

func appendJSONWeight(b []byte, e jfr.Event) []byte {
	if !e.IsSampled() {
		return b
	}
	weight, _ := e.Weight()
	return strconv.AppendUint(append(b, `,"@weight":`...), weight, 10)
}

func jsonLayout(t *jfr.Type, r jfr.Recording) *layout {
	b := append(spell.AppendJSONString([]byte(`{"@type":`), []byte(t.Name)), `,"@labels":{`...)
	for i, key := range slices.Sorted(maps.Keys(r.Labels)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = spell.AppendJSONString(spell.AppendJSONName(b, key), []byte(r.Labels[key]))
	}
	l := &layout{opening: append(b, `},"startTime":"`...), names: make([][]byte, len(t.Fields))}

	// A catalog cannot give a field one of these names, but another writer could.
	taken := map[string]bool{"@type": true, query.LabelsKey: true, "@weight": true, "startTime": true, "duration": true}
	for i := implicitFields(t); i < len(t.Fields); i++ {
		name := t.Fields[i].Name
		if taken[name] {
			name += "@" + strconv.Itoa(i)
		}
		taken[name], l.names[i] = true, spell.AppendJSONName([]byte(","), name)
	}
	return l
}

package view

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/runtime/jfr/spell"
)

// PrintJSON writes the events as JSON Lines, in order of time.
func PrintJSON(w io.Writer, q *query.Query) error {
	return PrintAll(w, q, fileset.Workers(), spell.JSON, (*Printer).appendJSON)
}

func (p *Printer) appendJSON(b []byte, e jfr.Event) []byte {
	l := p.LayoutOf(e.Type, JSONLayout)
	start, duration := e.Interval()
	b = p.starts.Append(append(b, l.opening...), start)
	b = spell.AppendInt(append(b, `","duration":`...), int64(duration))
	return append(p.AppendFields(AppendJSONWeight(b, e), e, l.Names), "}\n"...)
}

// AppendJSONWeight appends the member "@weight" if the event is part of a sample.
func AppendJSONWeight(b []byte, e jfr.Event) []byte {
	if !e.IsSampled() {
		return b
	}
	weight, _ := e.Weight()
	return strconv.AppendUint(append(b, `,"@weight":`...), weight, 10)
}

// JSONLayout returns the layout of a type's events as JSON objects.
func JSONLayout(t *jfr.Type, r jfr.Recording) *Layout {
	b := append(spell.AppendJSONString([]byte(`{"@type":`), []byte(t.Name)), `,"@labels":{`...)
	for i, key := range slices.Sorted(maps.Keys(r.Labels)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = spell.AppendJSONString(spell.AppendJSONName(b, key), []byte(r.Labels[key]))
	}
	l := &Layout{opening: append(b, `},"startTime":"`...), Names: make([][]byte, len(t.Fields))}

	// A catalog cannot give a field one of these names, but another writer could.
	taken := map[string]bool{"@type": true, query.LabelsKey: true, "@weight": true, "startTime": true, "duration": true}
	for i := implicitFields(t); i < len(t.Fields); i++ {
		name := t.Fields[i].Name
		if taken[name] {
			name += "@" + strconv.Itoa(i)
		}
		taken[name], l.Names[i] = true, spell.AppendJSONName([]byte(","), name)
	}
	return l
}

package docs

import (
	"fmt"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A size is the bytes that an event takes in a file. Small numbers take fewer.
// Pooled values, which a chunk holds once, are not counted, and sensitive fields count as withheld.
type size struct {
	Min int `json:"min"`
	Max int `json:"max"`
	// PlusContents says that the bytes of strings and arrays come on top.
	PlusContents bool `json:"plusContents"`
}

func (s size) String() string {
	text := fmt.Sprintf("%d to %d bytes", s.Min, s.Max)
	if s.PlusContents {
		text += ", plus strings and arrays"
	}
	return text
}

func (s *size) add(other size) {
	*s = size{s.Min + other.Min, s.Max + other.Max, s.PlusContents || other.PlusContents}
}

// key allows for 2^34 pooled values or goroutines.
var key = size{Min: 1, Max: 5}

var baseSizes = map[string]size{
	"boolean": {Min: 1, Max: 1}, "byte": {Min: 1, Max: 1}, "char": {Min: 1, Max: 3}, "short": {Min: 1, Max: 3}, "int": {Min: 1, Max: 5},
	"long": {Min: 1, Max: 9}, "float": {Min: 4, Max: 4}, "double": {Min: 8, Max: 8}, "java.lang.String": {1, 5, true},
}

func sizeOfEvent(e *catalog.Event) size {
	total := size{Min: 1 + 1 + 9, Max: 4 + 2 + 9} // its own size, its type and its start
	if e.Duration {
		total.add(baseSizes["long"])
	}
	for _, has := range []bool{e.Thread, e.StackTrace} {
		if has {
			total.add(key)
		}
	}
	total.add(sizeOfFields(e.Fields, map[*catalog.Type]size{}, 0))
	return total
}

func sizeOfFields(fields []*catalog.Field, known map[*catalog.Type]size, depth int) (total size) {
	for _, f := range fields {
		switch {
		case f.Sensitive: // by default it is withheld
			total.add(size{Min: 1, Max: 1})
		case f.Array:
			total.add(size{1, 4, true})
		case f.Inline && depth < jfr.MaxNesting:
			if _, ok := known[f.Type]; !ok {
				known[f.Type] = sizeOfFields(f.Type.Fields, known, depth+1)
			}
			total.add(known[f.Type])
		case f.Type != nil:
			total.add(key)
		case f.Base == catalog.TraceID:
			total.add(size{Min: 1, Max: 2 + 32})
		case f.Base == catalog.SpanID:
			total.add(size{Min: 1, Max: 2 + 16})
		default:
			total.add(baseSizes[f.RecordedType()])
		}
	}
	return total
}

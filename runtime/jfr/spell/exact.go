package spell

import (
	"fmt"
	"strconv"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// Exact is [Text] on one line, in which different values never look alike: numbers have no
// unit, which would round them, and threads have their ids.
var Exact Notation = exactNotation{}

type exactNotation struct{ textNotation }

func (n exactNotation) appendScalar(b []byte, v jfr.Value) []byte {
	if kind := v.Kind(); kind == jfr.Int || kind == jfr.Uint || kind == jfr.Float {
		return appendNumber(b, v)
	}
	return n.textNotation.appendScalar(b, v)
}

func (exactNotation) appendThread(b []byte, id int64, name string) []byte {
	return fmt.Appendf(b, "%s (id %d)", ThreadName(id, name), id)
}

func (exactNotation) appendStack(b []byte, frames []jfr.Frame, truncated bool) []byte {
	for i, f := range frames {
		if i > 0 {
			b = append(b, " < "...)
		}
		b = strconv.AppendInt(append(append(b, f.Function...), ':'), int64(f.Line), 10)
	}
	if truncated {
		b = append(b, " < ..."...)
	}
	return b
}

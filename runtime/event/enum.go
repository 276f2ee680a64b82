package event

import (
	"cmp"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/layout"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// An Enum lists the values of an enum type, in order of their numbers.
type Enum []EnumValue

// An EnumValue is a number, its name and the text that is recorded for it.
type EnumValue = jfr.EnumValue

// index returns the place of a number, or -1.
func (e Enum) index(number int32) int {
	if i := uint32(number - e[0].Number); i < uint32(len(e)) && e[i].Number == number {
		return int(i)
	}
	i, ok := slices.BinarySearchFunc(e, number, func(v EnumValue, n int32) int { return cmp.Compare(v.Number, n) })
	if !ok {
		return -1
	}
	return i
}

// Text returns what is recorded for a number.
func (e Enum) Text(number int32) string {
	if i := e.index(number); i >= 0 {
		return e[i].Text
	}
	return jfr.UnknownText(e)
}

// Field returns a number as a field.
func (e Enum) Field(number int32) Field { return buffer.Varint(uint64(e.index(number) + 2)) }

// Load returns the number with the recorded text. For a text that the enum lacks
// it returns 0, or if that is a value, a number that is none.
func (e Enum) Load(v Value) int32 {
	text := v.text()
	if i := slices.IndexFunc(e, func(value EnumValue) bool { return value.Text == string(text) }); i >= 0 {
		return e[i].Number
	}
	number := int32(0)
	for e.index(number) >= 0 {
		number--
	}
	return number
}

// annotation lists the values in the metadata.
func (e Enum) annotation() jfr.Annotation {
	var values []string
	for _, v := range e {
		values = append(values, v.String())
	}
	return layout.Annotate(jfr.EnumAnnotation, values...)
}

// encode returns the pool. Key 1 stands for any number that the enum lacks, and the
// values follow.
func (e Enum) encode() [][]byte {
	values := [][]byte{encodeAlone(String(jfr.UnknownText(e))).Data}
	for _, v := range e {
		values = append(values, encodeAlone(String(v.Text)).Data)
	}
	return values
}

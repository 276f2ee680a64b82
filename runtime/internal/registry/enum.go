package registry

import (
	"cmp"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// An Enum lists the values of an enum type, in order of their numbers.
type Enum []wire.EnumValue

// index returns the place of a number, or -1.
func (e Enum) index(number int32) int {
	if i := uint32(number - e[0].Number); i < uint32(len(e)) && e[i].Number == number {
		return int(i)
	}
	i, ok := slices.BinarySearchFunc(e, number, func(v wire.EnumValue, n int32) int { return cmp.Compare(v.Number, n) })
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
	return wire.UnknownText(e)
}

// Key returns the key under which a number is recorded. It is the place in Texts, from 1.
func (e Enum) Key[T ~int32](number T) uint32 { return uint32(e.index(int32(number)) + 2) }

// Texts returns the text for any number that the enum lacks, and then those of its values.
func (e Enum) Texts() []string {
	texts := []string{wire.UnknownText(e)}
	for _, v := range e {
		texts = append(texts, v.Text)
	}
	return texts
}

// Number returns the number with a recorded text. For a text that the enum lacks it returns
// false with 0, or if that is a value, with a number that is none.
func (e Enum) Number(text []byte) (number int32, isKnown bool) {
	if i := slices.IndexFunc(e, func(value wire.EnumValue) bool { return value.Text == string(text) }); i >= 0 {
		return e[i].Number, true
	}
	for e.index(number) >= 0 {
		number--
	}
	return number, false
}

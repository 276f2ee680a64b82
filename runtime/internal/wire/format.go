package wire

import (
	"slices"
	"strconv"
	"strings"
)

// The bits that stand for no value in an optional field. The JDK shows them as N/A.
const (
	AbsentLong   = 1 << 63
	AbsentFloat  = 0x7fc0ab5e
	AbsentDouble = 0x7ff800000000ab5e
)

// NullElementKey means null in an array of references. Other readers find a zero value under it.
const NullElementKey = 1

// A Frame is one call in a stack trace.
type Frame struct {
	// Function is the full name, as runtime.Frame has it. For Java it is the class
	// and the method.
	Function string
	File     string // empty for Java
	Line     int
}

// An EnumValue is a value of one of eventgen's enums, and the text recorded for it.
type EnumValue struct {
	Number     int32
	Name, Text string
	// Was has the earlier names, with spaces between them.
	Was string
}

// EarlierNames returns those in Was, or nil.
func (v EnumValue) EarlierNames() []string {
	if v.Was == "" {
		return nil
	}
	return strings.Fields(v.Was)
}

func (v EnumValue) String() string { return strconv.Itoa(int(v.Number)) + " " + v.Name + " " + v.Text }

// UnknownText returns what is recorded for a number that none of an enum's values
// has: "unknown", in as many brackets as it takes to differ from their names and texts.
func UnknownText(values []EnumValue) string {
	text := "unknown"
	for slices.ContainsFunc(values, func(v EnumValue) bool { return v.Text == text || v.Name == text }) {
		text = "(" + text + ")"
	}
	return text
}

const (
	// EmptySymbol is "" as a symbol, with TagUTF8: async-profiler's reader knows no other tag.
	EmptySymbol = "\x03\x00"
	// FillerSymbol goes before each EmptySymbol, under the next key, and nothing refers to it. The JDK
	// reads an empty symbol as null if it is the first that it parses.
	FillerSymbol = "\x03\x01 "
)

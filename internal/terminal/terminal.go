// Package terminal keeps other people's text from acting on a terminal.
package terminal

import (
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Safe returns s with its control characters, the marks that reorder text, and
// bytes that are not UTF-8 spelt as Go escapes.
func Safe(s string) string { return string(AppendSafe(nil, s)) }

// AppendSafe appends Safe(s).
func AppendSafe(b []byte, s string) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if Acts(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b = append(b, quoted[1:len(quoted)-1]...)
		} else {
			b = append(b, s[:size]...)
		}
		s = s[size:]
	}
	return b
}

// Acts reports whether a character does something other than show itself.
func Acts(r rune) bool {
	if r < 0x600 {
		return r < ' ' || r >= 0x7f && r <= 0x9f
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == '\ufeff'
}

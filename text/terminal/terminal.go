// Package terminal keeps other people's text from acting on a terminal.
package terminal

import (
	"fmt"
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
		plain := 0
		for plain < len(s) && s[plain]-' ' < 0x7f-' ' {
			plain++
		}
		b, s = append(b, s[:plain]...), s[plain:]
		if s == "" {
			break
		}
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

// AppendSafeXML is AppendSafe for the text of an XML element or attribute. XML has
// references for a tab and a line end, and none for other control characters.
func AppendSafeXML(b []byte, s string) []byte {
	start := 0
	for i, r := range s {
		var escape string
		switch r {
		case '<':
			escape = "&lt;"
		case '>':
			escape = "&gt;"
		case '&':
			escape = "&amp;"
		case '"':
			escape = "&quot;"
		case '\t', '\n', '\r':
			escape = "&#" + strconv.Itoa(int(r)) + ";"
		case 0xfffe, 0xffff:
			escape = `\u` + strconv.FormatInt(int64(r), 16)
		default:
			continue
		}
		b, start = append(AppendSafe(b, s[start:i]), escape...), i+utf8.RuneLen(r)
	}
	return AppendSafe(b, s[start:])
}

// SafeJSON escapes the characters that JSON allows in a string and that act.
func SafeJSON(data []byte) []byte {
	var b []byte
	for _, r := range string(data) {
		if r >= 0x7f && Acts(r) {
			b = fmt.Appendf(b, `\u%04x`, r)
		} else {
			b = utf8.AppendRune(b, r)
		}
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

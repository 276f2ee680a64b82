package sqlevents

import "hash/maphash"

// A memo spares a text that a program repeats the search for literals, and one
// that differs only in those an allocation. It is for one goroutine at a time.
type memo struct {
	dialect
	byText     [32]struct{ text, statement string }
	statements [32]string
}

var seed = maphash.MakeSeed()

func (m *memo) statementOf(text string) string {
	if len(text) > 2*maxStatement { // which a connection should not keep
		return m.search(text)
	}
	entry := &m.byText[maphash.String(seed, text)%uint64(len(m.byText))]
	if entry.text != text {
		entry.text, entry.statement = text, m.search(text)
	}
	return entry.statement
}

func (m *memo) search(text string) string {
	found, differs := m.withoutLiterals(make([]byte, 0, 512), text) // on the stack
	if !differs {
		return text
	}
	known := &m.statements[maphash.Bytes(seed, found)%uint64(len(m.statements))]
	if *known != string(found) {
		*known = string(found)
	}
	return *known
}

package sqlevents

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// A dialect says how far a statement's quotes can be trusted.
type dialect struct {
	// isPostgres says that double quotes hold only names, and that # is an operator. In MySQL
	// and SQLite those quotes may hold a value, and in MySQL # opens a comment.
	isPostgres bool
}

func dialectOf(driverPackage string) dialect {
	return dialect{isPostgres: strings.HasPrefix(driverPackage, "github.com/jackc/pgx") || driverPackage == "github.com/lib/pq"}
}

const maxStatement = 2 << 10

// withoutLiterals returns a statement with ? for each string and number, and without its comments. Where
// databases differ on the end of a literal, it leaves out all the rest. Most statements come back as they are, with no copy.
func (d dialect) withoutLiterals(text string) string {
	out := make([]byte, 0, 512) // on the stack
	// out stands for the text up to copied, and has its first replacement at firstLiteral.
	copied, firstLiteral := 0, math.MaxInt
	for at := 0; at < len(text); {
		if len(out)+at-copied > maxStatement {
			return strings.ToValidUTF8(string(append(out, text[copied:at]...)[:maxStatement]), "") + "…"
		}
		if plain := plainLength(text[at:min(len(text), at+maxStatement)]); plain > 1 { // the last may open a name that has digits
			at += plain - 1
			continue
		}
		size, replacement := d.token(text, at)
		if replacement != keep {
			out, copied = append(out, text[copied:at]...), at+size
			if firstLiteral = min(firstLiteral, len(out)); replacement == unclosed {
				out, replacement = out[:firstLiteral], unsure
			}
			out = append(out, replacement...)
		}
		at += size
	}
	if copied == 0 {
		return text
	}
	return strings.TrimSpace(string(append(out, text[copied:]...)))
}

// A memo spares the statements that a program repeats the search for literals. It is for one goroutine at a time.
type memo struct {
	dialect
	entries [32]struct{ text, statement string }
}

var seed = maphash.MakeSeed()

func (m *memo) statementOf(text string) string {
	if len(text) > 2*maxStatement {
		return m.withoutLiterals(text)
	}
	entry := &m.entries[maphash.String(seed, text)%uint64(len(m.entries))]
	if entry.text != text {
		entry.text, entry.statement = text, m.withoutLiterals(text)
	}
	return entry.statement
}

const (
	keep    = ""
	literal = "?"
	comment = " "
	unsure  = "?…"
	// Before a quote that is unclosed, what seemed to lie between literals may have lain in them.
	unclosed = "unclosed"
)

var isPlain = func() (table [256]bool) {
	for c := range table {
		table[c] = !strings.ContainsRune("'\"`$-/#[0123456789", rune(c))
	}
	return table
}()

func plainLength(text string) int {
	for i := range len(text) {
		if !isPlain[text[i]] {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isInName(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
}

func nameLength(text string) (n int) {
	for n < len(text) && isInName(text[n]) {
		n++
	}
	return n
}

// token returns the length of what opens at a place, and what stands for it.
func (d dialect) token(text string, at int) (size int, replacement string) {
	rest := text[at:]
	until := func(from int, closing, replacement string) (int, string) {
		if i := strings.Index(rest[from:], closing); i >= 0 {
			return from + i + len(closing), replacement
		}
		return len(rest), replacement
	}
	switch c := rest[0]; {
	case c == '\'' && at > 0 && text[at-1]|0x20 == 'q': // Oracle's q'[...]'
		return len(rest), unsure
	case !d.isPostgres && (strings.HasPrefix(rest, "'''") || strings.HasPrefix(rest, `"""`)): // BigQuery's, with plain quotes inside
		return len(rest), unsure
	case !d.isPostgres && (c == '[' && mayHoldQuote(rest) || strings.HasPrefix(rest, "//")): // SQL Server's name, or Snowflake's comment
		return len(rest), unsure
	case c == '\'':
		return quoted(rest, literal)
	case c == '`':
		return quoted(rest, keep)
	case c == '"':
		size, replacement = quoted(rest, literal)
		if replacement == literal && (d.isPostgres || isName(text[:at], rest[size:])) {
			return size, keep
		}
		return size, replacement
	case strings.HasPrefix(rest, "--") || c == '#' && !d.isPostgres:
		// In MySQL 1--1 is a sum, and elsewhere #x a table, so a quote on the line may open a literal.
		if size, _ = until(1, "\n", comment); !d.isPostgres && !strings.HasPrefix(rest, "-- ") && strings.ContainsAny(rest[:size], `'"`) {
			return len(rest), unsure
		}
		return size, comment
	case strings.HasPrefix(rest, "/*"):
		if size, _ = until(2, "*/", comment); strings.Contains(rest[2:size], "/*") { // which only some databases nest
			return len(rest), unsure
		}
		return size, comment
	case c == '$' && len(rest) > 1 && !isDigit(rest[1]) && (at == 0 || !isInName(text[at-1])):
		if tag := 1 + nameLength(rest[1:]); strings.HasPrefix(rest[tag:], "$") {
			return until(tag+1, rest[:tag+1], literal)
		}
	case isDigit(c):
		return numberLength(rest), literal
	case isInName(c):
		return nameLength(rest), keep
	case c == '$' || c == '?' || c == ':' && isPlaceholder(text[:at]):
		return 1 + nameLength(rest[1:]), keep
	}
	return 1, keep
}

// isPlaceholder tells :1 from the end of a slice, as in a[1:2].
func isPlaceholder(before string) bool { return before == "" || !isInName(before[len(before)-1]) }

// numberLength also takes hexadecimal digits, a fraction and an exponent.
func numberLength(text string) int {
	n := nameLength(text)
	for n+1 < len(text) && isDigit(text[n+1]) && (text[n] == '.' || text[n-1]|0x20 == 'e' && (text[n] == '-' || text[n] == '+')) {
		n += 1 + nameLength(text[n+1:])
	}
	return n
}

// quoted finds the end of a text in quotes. A quote after a backslash ends it in some databases, and not in others.
func quoted(text, replacement string) (int, string) {
	quote := text[0]
	for at := 1; at < len(text); at++ {
		next := byte(0)
		if at+1 < len(text) {
			next = text[at+1]
		}
		switch {
		case text[at] == '\\' && next == quote:
			return len(text), unsure
		case next == text[at] && (next == quote || next == '\\'):
			at++
		case text[at] == quote:
			return at + 1, replacement
		}
	}
	return len(text), unclosed
}

// mayHoldQuote is for a name in brackets, in which ]] stands for one.
func mayHoldQuote(text string) bool {
	name, after, _ := strings.Cut(text[:min(len(text), maxStatement)], "]")
	return strings.ContainsAny(name, "'\"`") || strings.HasPrefix(after, "]")
}

// isName reports whether what stands between two parts of a statement cannot be a value.
func isName(before, after string) bool {
	if strings.HasSuffix(before, ".") || len(after) > 1 && after[0] == '.' && !isDigit(after[1]) {
		return true
	}
	before = strings.TrimRight(before, " \t\r\n")
	word := before[strings.LastIndexAny(before, " \t\r\n(")+1:]
	if strings.EqualFold(word, "FROM") { // and not as in TRIM(x FROM "value"), or IS DISTINCT FROM "value"
		earlier := strings.TrimRight(before[:len(before)-len(word)], " \t\r\n")
		return strings.Count(before, "(") == strings.Count(before, ")") && !strings.HasSuffix(strings.ToUpper(earlier), "DISTINCT")
	}
	return slices.ContainsFunc([]string{"JOIN", "INTO", "UPDATE", "TABLE"}, func(keyword string) bool { return strings.EqualFold(word, keyword) })
}

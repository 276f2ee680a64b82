package sqlevents

import (
	"bytes"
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
	// isSQLServer says that $1 is an amount of money.
	isSQLServer bool
}

func dialectOf(driverPackage string) dialect {
	return dialect{
		isPostgres:  strings.HasPrefix(driverPackage, "github.com/jackc/pgx") || driverPackage == "github.com/lib/pq",
		isSQLServer: strings.Contains(driverPackage, "mssql"),
	}
}

const maxStatement = 2 << 10

// withoutLiterals appends to an empty buffer a statement with ? for each string and number, and without its comments. Where
// databases differ on the end of a literal, it leaves out all the rest. It copies nothing if the text can stay as it is.
func (d dialect) withoutLiterals(out []byte, text string) (_ []byte, differs bool) {
	// out stands for the text up to copied, and has its first replacement at firstLiteral.
	copied, firstLiteral := 0, math.MaxInt
	for at := 0; at < len(text) && len(out)+at-copied <= maxStatement; {
		if at += plainLength(text[at:min(len(text), at+maxStatement)]); at == len(text) {
			break
		}
		size, replacement := d.token(text, at)
		if replacement == nameOrLiteral {
			out, copied, replacement = append(out, text[copied:at]...), at, literal
			if isName(out, text[at+size:]) {
				replacement = keep
			}
		}
		if replacement != keep {
			out, copied = append(out, text[copied:at]...), at+size
			if firstLiteral = min(firstLiteral, len(out)); replacement == unclosed {
				out, replacement = out[:firstLiteral], unsure
			}
			out = append(out, replacement...)
		}
		at += size
	}
	if len(out)+len(text)-copied > maxStatement {
		out = append(out, text[copied:min(len(text), copied+maxStatement)]...)
		return append(bytes.ToValidUTF8(out[:maxStatement], nil), "…"...), true
	}
	if firstLiteral == math.MaxInt {
		return nil, false
	}
	return bytes.TrimSpace(append(out, text[copied:]...)), true
}

const (
	keep    = ""
	literal = "?"
	comment = " "
	unsure  = "?…"
	// Before a quote that is unclosed, what seemed to lie between literals may have lain in them.
	unclosed = "unclosed"
	// A word in double quotes is told by what stands around it.
	nameOrLiteral = "name or literal"
)

// mayOpenToken is 1 for the bytes that token has to look at.
var mayOpenToken = func() (table [256]uint8) {
	for _, c := range "'\"`$-/#[0123456789" {
		table[c] = 1
	}
	return table
}()

// plainLength takes eight bytes with one branch, since most of a statement is plain.
func plainLength(text string) int {
	t, rest := &mayOpenToken, text
	for len(rest) >= 8 && t[rest[0]]|t[rest[1]]|t[rest[2]]|t[rest[3]]|t[rest[4]]|t[rest[5]]|t[rest[6]]|t[rest[7]] == 0 {
		rest = rest[8:]
	}
	for len(rest) > 0 && t[rest[0]] == 0 {
		rest = rest[1:]
	}
	return len(text) - len(rest)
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
	rest, previous := text[at:], byte(' ')
	if at > 0 {
		previous = text[at-1]
	}
	switch rest[0] {
	case '\'':
		if previous|0x20 == 'q' || !d.isPostgres && strings.HasPrefix(rest, "'''") { // Oracle's q'[...]', or BigQuery's with plain quotes inside
			return len(rest), unsure
		}
		return quoted(rest, literal)
	case '"':
		if !d.isPostgres && strings.HasPrefix(rest, `"""`) {
			return len(rest), unsure
		}
		if size, replacement = quoted(rest, literal); replacement == literal && d.isPostgres {
			return size, keep
		} else if replacement == literal && nameLength(rest[1:]) == size-2 {
			return size, nameOrLiteral
		}
		return size, replacement
	case '`':
		return quoted(rest, keep)
	case '[':
		if !d.isPostgres && mayHoldQuote(rest) { // SQL Server's name
			return len(rest), unsure
		}
	case '-', '#', '/':
		return d.comment(rest)
	case '$':
		tag := 1 + nameLength(rest[1:])
		if strings.HasPrefix(rest[tag:], "$") && !isDigit(rest[1]) && !isInName(previous) {
			return lengthThrough(rest, tag+1, rest[:tag+1]), literal
		}
		if tag > 1 && isDigit(rest[1]) && !isInName(previous) && !d.isPostgres { // a placeholder, or SQL Server's money
			if size = 1 + numberLength(rest[1:]); size > len("$99") || d.isSQLServer {
				return size, literal
			}
		}
		return tag, keep
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		if isInName(previous) || previous == '?' {
			return nameLength(rest), keep
		}
		return numberLength(rest), literal
	}
	return 1, keep
}

// comment is token for a byte that may open one.
func (d dialect) comment(text string) (size int, replacement string) {
	switch {
	case strings.HasPrefix(text, "/*"):
		// Only some databases nest comments, and MySQL runs what is in /*! */.
		if size = lengthThrough(text, 2, "*/"); strings.Contains(text[2:size], "/*") || strings.HasPrefix(text, "/*!") && strings.ContainsAny(text[:size], `'"`) {
			return len(text), unsure
		}
	case strings.HasPrefix(text, "--") || text[0] == '#' && !d.isPostgres:
		// In MySQL 1--1 is a sum, and elsewhere #x a table. Only some databases end a line at a lone \r. So a quote on the line may open a literal.
		size = lengthThrough(text, 1, "\n")
		_, mayBeCode, _ := strings.Cut(text[:size], "\r")
		if !d.isPostgres && !strings.HasPrefix(text, "-- ") {
			mayBeCode = text[:size]
		}
		if strings.ContainsAny(mayBeCode, `'"$`) || strings.Contains(mayBeCode, "/*") {
			return len(text), unsure
		}
	case strings.HasPrefix(text, "//") && !d.isPostgres: // Snowflake's
		return len(text), unsure
	default:
		return 1, keep
	}
	return size, comment
}

// lengthThrough returns that of a text up to the end of the first closing from a place on, or else of all of it.
func lengthThrough(text string, from int, closing string) int {
	if i := strings.Index(text[from:], closing); i >= 0 {
		return from + i + len(closing)
	}
	return len(text)
}

// numberLength also takes hexadecimal digits, a fraction and an exponent.
func numberLength(text string) int {
	n := nameLength(text)
	for n+1 < len(text) && (text[n] == '.' && isInName(text[n+1]) || isDigit(text[n+1]) && text[n-1]|0x20 == 'e' && (text[n] == '-' || text[n] == '+')) {
		n += 1 + nameLength(text[n+1:])
	}
	return n
}

// quoted finds the end of a text in quotes. A quote after a backslash ends it in some databases, and not in others.
func quoted(text, replacement string) (int, string) {
	quote := text[0]
	for at := 1; at < len(text); at++ {
		if text[at] != quote && text[at] != '\\' {
			continue
		}
		switch next := text[at+1 : min(at+2, len(text))]; {
		case next == text[at:at+1]:
			at++
		case text[at] == quote:
			return at + 1, replacement
		case next == text[:1]:
			return len(text), unsure
		}
	}
	return len(text), unclosed
}

// mayHoldQuote is for a name in brackets, in which ]] stands for one.
func mayHoldQuote(text string) bool {
	name, after, _ := strings.Cut(text[:min(len(text), maxStatement)], "]")
	return strings.ContainsAny(name, "'\"`") || strings.HasPrefix(after, "]")
}

// isName reports whether what stands between two parts of a statement cannot be a value. The first has lost its literals and comments.
func isName(before []byte, after string) bool {
	if bytes.HasSuffix(before, []byte(".")) || len(after) > 1 && after[0] == '.' && !isDigit(after[1]) {
		return true
	}
	before = bytes.TrimSpace(before)
	word := before[bytes.LastIndexAny(before, " \t\r\n(")+1:]
	if bytes.EqualFold(word, []byte("FROM")) { // and not as in TRIM(x FROM "value"), or IS DISTINCT FROM "value"
		earlier := bytes.TrimSpace(before[:len(before)-len(word)])
		isDistinct := bytes.EqualFold(earlier[max(0, len(earlier)-len("DISTINCT")):], []byte("DISTINCT"))
		return bytes.Count(before, []byte("(")) == bytes.Count(before, []byte(")")) && !isDistinct
	}
	return slices.ContainsFunc([]string{"JOIN", "INTO", "UPDATE", "TABLE"}, func(keyword string) bool { return bytes.EqualFold(word, []byte(keyword)) })
}

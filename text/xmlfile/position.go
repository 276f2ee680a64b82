package xmlfile

import (
	"fmt"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/eventgen/eventgen/text/terminal"
)

// A Pos is a place in a file.
type Pos struct {
	File   *File
	Offset int
}

// At returns the place with the given offset in the text.
func (f *File) At(offset int) Pos { return Pos{f, offset} }

// LineColumn returns the line, and the column in bytes, both counting from 1.
func (p Pos) LineColumn() (line, column int) {
	line = sort.Search(len(p.File.lines), func(i int) bool { return int(p.File.lines[i]) > p.Offset })
	return line, p.Offset - int(p.File.lines[line-1]) + 1
}

func (p Pos) String() string {
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}

// SkipSpace returns the first place from p on that holds no white space.
func (p Pos) SkipSpace() Pos {
	return p.File.At(len(p.File.Text) - len(strings.TrimLeft(p.File.Text[p.Offset:], " \t\n")))
}

// AttributePos holds the places of an attribute's name and value.
type AttributePos struct{ Name, Value Pos }

// Attributes returns the places of the attributes of the well-formed start tag at p.
func (p Pos) Attributes() []AttributePos {
	var places []AttributePos
	text := p.File.Text
	for p.Offset += strings.IndexAny(text[p.Offset:], " \t\n/>"); ; {
		p = p.SkipSpace()
		if text[p.Offset] == '/' || text[p.Offset] == '>' {
			return places
		}
		quote := p.Offset + strings.IndexAny(text[p.Offset:], `"'`)
		places = append(places, AttributePos{p, p.File.At(quote + 1)})
		p.Offset = quote + strings.IndexByte(text[quote+1:], text[quote]) + 2
	}
}

// An Error is a fault at a place in a file.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf returns an error at p.
func (p Pos) Errorf(format string, args ...any) *Error {
	return &Error{p, fmt.Sprintf(format, args...)}
}

// Error reads "file:line:col: message".
func (e *Error) Error() string { return terminal.Safe(e.Pos.String() + ": " + e.Message) }

// Excerpt returns the source around p, and a line with a caret under p. It returns
// "" where the line is empty.
func (p Pos) Excerpt() string {
	const context = 100
	_, column := p.LineColumn()
	before := p.File.Text[p.Offset-min(column-1, context) : p.Offset]
	after, _, cut := strings.Cut(p.File.Text[p.Offset:min(p.Offset+context, len(p.File.Text))], "\n")
	show := func(s string) string { return terminal.Safe(strings.ReplaceAll(strings.ToValidUTF8(s, ""), "\t", " ")) }
	before, after = strings.TrimLeft(show(before), " "), show(after)
	if column-1 > context {
		before = "..." + before
	}
	if !cut && p.Offset+context < len(p.File.Text) {
		after += "..."
	}
	if before+after == "" {
		return ""
	}
	cells := 0
	for _, r := range before {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return "    " + before + after + "\n    " + strings.Repeat(" ", cells) + "^\n"
}

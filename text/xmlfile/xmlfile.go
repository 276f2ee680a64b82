// Package xmlfile reads XML files as people save them, and says where they are wrong.
package xmlfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a file.
const (
	MaxSize  = 64 << 20
	MaxDepth = 100
)

// A File is the text of an XML file, in UTF-8 and with LF line ends.
type File struct {
	Name  string
	Text  string
	lines []int32 // the offset of each
}

// Load returns the contents of a file, and no more than it takes to refuse one
// that is too large.
func Load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxSize+1))
}

// Decode converts a file's bytes to text, as its byte-order mark or else its
// declaration says. Its errors are of type *Error.
func Decode(name string, data []byte) (*File, error) {
	fail := func(format string, args ...any) (*File, error) {
		return nil, Pos{File: newFile(name, "")}.Errorf(format, args...)
	}
	if len(data) > MaxSize {
		return fail("the file is larger than the limit of 64 MiB")
	}
	if bytes.HasPrefix(data, []byte("FLR\x00")) {
		return fail(`the file is a recording, not XML: "eventgen print" reads it`)
	}
	declared := encoding.Nop
	declaration := regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']\s*([^"']*?)\s*["']`)
	if match := declaration.FindSubmatch(data[:min(len(data), 1024)]); match != nil {
		e, err := htmlindex.Get(string(match[1]))
		if err != nil {
			return fail("the file declares the unknown encoding %q", match[1])
		}
		switch canonical, _ := htmlindex.Name(e); canonical {
		case "utf-8":
		case "utf-16le", "utf-16be":
			return fail(`the file declares %s but is not saved that way: declare encoding="UTF-8"`, match[1])
		default:
			declared = e
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil {
		return fail("the file cannot be decoded: %v", err)
	}
	f := newFile(name, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if bytes.IndexByte(text[:min(len(text), 4)], 0) >= 0 {
		return fail("the file is binary, UTF-32, or UTF-16 without a byte-order mark: save it as UTF-8")
	}
	for offset, r := range f.Text {
		if r == utf8.RuneError && !strings.HasPrefix(f.Text[offset:], string(r)) {
			return nil, f.At(offset).Errorf(`this is not UTF-8: save the file as UTF-8, or declare its encoding, as in <?xml version="1.0" encoding="ISO-8859-1"?>`)
		}
	}
	return f, nil
}

func newFile(name, text string) *File {
	f := &File{Name: name, Text: text, lines: []int32{0}}
	for i := range len(text) {
		if text[i] == '\n' {
			f.lines = append(f.lines, int32(i+1))
		}
	}
	return f
}

// Decoded is the CharsetReader for a File's text, whatever that still declares.
func Decoded(_ string, input io.Reader) (io.Reader, error) { return input, nil }

// Scan checks that the file is one well-formed element, and passes each start
// tag, end tag and text inside it to visit. It resolves no entity beyond XML's five.
func (f *File) Scan(visit func(xml.Token, Pos) error) error {
	d := xml.NewDecoder(strings.NewReader(f.Text))
	d.CharsetReader = Decoded
	depth, roots := 0, 0
	for {
		pos := f.At(int(d.InputOffset()))
		token, err := d.Token()
		var syntax *xml.SyntaxError
		switch {
		case errors.Is(err, io.EOF) && roots == 0:
			return f.At(0).Errorf("the file is empty: it has no XML element")
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax):
			return f.syntaxError(syntax.Msg, pos, int(d.InputOffset()))
		case err != nil:
			return pos.Errorf("%s", strings.TrimPrefix(err.Error(), "xml: "))
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth == 0 {
				roots++
			}
			depth++
			err = checkStart(token, pos, depth, roots)
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth == 0 && len(bytes.TrimSpace(token)) > 0 {
				return pos.SkipSpace().Errorf("there is text outside the root element")
			}
		default:
			continue
		}
		if err == nil {
			err = visit(token, pos)
		}
		if err != nil {
			return err
		}
	}
}

func (f *File) syntaxError(message string, token Pos, stop int) error {
	at := f.At(max(token.Offset, stop-1))
	switch {
	case strings.Contains(message, "closed by"), strings.HasPrefix(message, "unexpected end element"):
		at = token
	case strings.HasPrefix(message, "invalid character entity"):
		message += `: write "&" as "&amp;"; entities from a DOCTYPE are not read`
	case strings.HasPrefix(message, "unescaped <"):
		message += `: write "<" as "&lt;", or close the quotes`
	case strings.HasPrefix(message, "unquoted or missing attribute value"):
		message += `: put it in plain quotes (")`
	case message == "unexpected EOF":
		message = "the file ends before all its tags are closed"
	}
	return at.Errorf("%s", message)
}

func checkStart(start xml.StartElement, pos Pos, depth, roots int) error {
	if roots > 1 {
		return pos.Errorf("<%s> is a second root element; a file has only one", start.Name.Local)
	}
	if depth > MaxDepth {
		return pos.Errorf("elements nest deeper than the limit of %d", MaxDepth)
	}
	seen := make(map[xml.Name]bool, 8)
	for i, a := range start.Attr {
		if seen[a.Name] {
			return pos.Attributes()[i].Name.Errorf("duplicate attribute %q", a.Name.Local)
		}
		seen[a.Name] = true
	}
	return nil
}

package gen

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/eventgen/eventgen/text/terminal"
)

// maxLicenceSize has room for the GPL in UTF-16, three times over.
const maxLicenceSize = 256 << 10

// A licence is the file that [Config.Header] names. The zero value is none.
type licence struct {
	// text has no comment marks, for the docs.
	text string
	// goComment ends in an empty line, which keeps it from being a package's doc.
	goComment []byte
}

// readLicence returns no licence for an empty path.
func readLicence(path string) (licence, error) {
	if path == "" {
		return licence{}, nil
	}
	data, err := readAtMost(path, maxLicenceSize+1)
	if err != nil {
		return licence{}, fmt.Errorf("the header cannot be read: %w", err)
	}
	l, err := parseLicence(data)
	if err != nil {
		return licence{}, fmt.Errorf("the header %s %w", path, err)
	}
	return l, nil
}

func readAtMost(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// parseLicence takes plain text or Go's comments. Its errors continue a sentence about the file.
func parseLicence(data []byte) (licence, error) {
	if len(data) > maxLicenceSize {
		return licence{}, fmt.Errorf("is larger than the limit of %d KiB", maxLicenceSize>>10)
	}
	data, _, err := transform.Bytes(utf.BOMOverride(encoding.Nop.NewDecoder()), data)
	switch {
	case err != nil || bytes.IndexByte(data, 0) >= 0:
		return licence{}, errors.New("is binary, UTF-32, or UTF-16 without a byte-order mark: save it as UTF-8 text")
	case !utf8.Valid(data):
		return licence{}, errors.New("is not UTF-8: save it as UTF-8 text")
	}
	source := tidy(string(data))
	text, isComment := uncomment(source)
	if !isComment {
		text, source = source, "// "+strings.ReplaceAll(source, "\n", "\n// ")
	}
	if text == "" {
		return licence{}, errors.New("is empty: put the licence in it, or leave out --header")
	}
	// What gofmt would change, such as the margin of a block comment, is changed now.
	const clause = "package p\n"
	formatted, err := format.Source([]byte(disarm(source) + "\n\n" + clause))
	if err != nil {
		return licence{}, fmt.Errorf("does not make a Go comment: %w", err)
	}
	return licence{text, bytes.TrimSuffix(formatted, []byte(clause))}, nil
}

// tidy returns lines that end in LF, with no space at their ends, no empty ones around them,
// and no character but the tab that acts. GNU's licences have form feeds between their pages.
func tidy(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "", "\ufeff", "").Replace(text), "\n")
	for i, line := range lines {
		cells := strings.Split(strings.TrimRightFunc(line, unicode.IsSpace), "\t")
		for j, cell := range cells {
			cells[j] = terminal.Safe(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

var (
	goComment = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/`)
	// blockMarks are the ends of a block comment, and the stars down its side.
	blockMarks = regexp.MustCompile(`\A/\*+ ?|\*+/\z|(?m)^[ \t]*\*+( |$)`)
)

// uncomment returns the words of a source, and whether it has nothing but Go's comments.
func uncomment(source string) (text string, ok bool) {
	if strings.Trim(goComment.ReplaceAllString(source, ""), " \t\n") != "" {
		return "", false
	}
	return tidy(goComment.ReplaceAllStringFunc(source, func(comment string) string {
		if strings.HasPrefix(comment, "//") {
			return strings.TrimPrefix(strings.TrimLeft(comment, "/"), " ")
		}
		return blockMarks.ReplaceAllString(comment, "")
	})), true
}

// directiveOpening also matches at the start of a line within a block comment, where go generate looks too.
var directiveOpening = regexp.MustCompile(`(?m)((?:^|\*/)[ \t]*/[/*])(line |export |extern |[a-z0-9]+:[a-z0-9])`)

// disarm puts a space into all that Go's tools would take for a directive or a build constraint,
// or go vet for a misspelt one.
func disarm(comments string) string {
	spaced := directiveOpening.ReplaceAllString(comments, "$1 $2")
	return strings.NewReplacer("+build", "+ build", "go:build", "go: build").Replace(spaced)
}

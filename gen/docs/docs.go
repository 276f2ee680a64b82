// Package docs describes a catalog for people and for tools: as Markdown, as one
// page of HTML, or as JSON.
package docs

import (
	"encoding/json"
	"fmt"
	"html/template"
	"path/filepath"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/text/terminal"
)

// A Format is a file name's extension.
type Format string

// The formats.
const (
	Markdown Format = ".md"
	HTML     Format = ".html"
	JSON     Format = ".json"
)

// FormatOf returns the format that a path asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(path)))
	if format != Markdown && format != HTML && format != JSON {
		return "", fmt.Errorf("the name of a docs file ends in .md, .html or .json, and %q does not", path)
	}
	return format, nil
}

// Options say how the docs come to be.
type Options struct {
	// Package is the name of the generated package, for the examples. A catalog
	// made from a recording has none.
	Package string
	// ImportPath is that of the package. Without it, the examples have a stand-in.
	ImportPath string
	// Header is a comment that opens the file.
	Header string
	// Licence is plain text for the top of the file, where it is a comment or a JSON member.
	Licence string
}

// LicenceComment returns the licence as a comment of HTML that nothing in it can end, or "".
func (s *schema) LicenceComment() template.HTML {
	if s.Licence == "" {
		return ""
	}
	// In turn, since "<!-->" is both an opening and an end.
	text := strings.ReplaceAll(s.Licence, "<!--", "<! --")
	text = strings.NewReplacer("-->", "-- >", "--!>", "--! >").Replace(text)
	return template.HTML("<!--\n" + text + "\n-->\n")
}

// Render returns the docs of a catalog that has no faults.
func Render(c *catalog.Catalog, format Format, options Options) ([]byte, error) {
	s := describe(c, options)
	switch format {
	case Markdown:
		return renderMarkdown(s), nil
	case JSON:
		data, err := json.MarshalIndent(s, "", "  ")
		return append(terminal.SafeJSON(data), '\n'), err
	}
	return renderHTML(s)
}

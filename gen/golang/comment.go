package golang

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

// comment returns a doc comment of the given paragraphs, each of which must begin
// with the generator's own words. It is the only way for catalog text to reach a
// comment, and leaves nothing in it that a Go tool would act on.
func comment(paragraphs ...string) *jen.Statement {
	const width = 80
	var lines []string
	for _, paragraph := range paragraphs {
		line := "//"
		for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Map(visible, paragraph), "+build", "+ build")) {
			// go vet takes a line that begins with go:build for a misspelt directive.
			if len(line)+1+len(word) > width && line != "//" && !strings.HasPrefix(word, "go:") {
				lines, line = append(lines, line), "//"
			}
			line += " " + word
		}
		if line != "//" {
			lines = append(lines, line, "//")
		}
	}
	if len(lines) == 0 {
		return jen.Null()
	}
	// jennifer passes text that opens with // through as it is.
	return jen.Comment(strings.Join(lines[:len(lines)-1], "\n")).Line()
}

func visible(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Cc, unicode.Cf) && !unicode.Is(unicode.Join_Control, r):
		return -1
	}
	return r
}

// describe continues a sentence with a declaration's label, and then gives its
// description.
func describe(opening string, d catalog.Decl, remark string) string {
	if d.Label != "" && !strings.EqualFold(strings.ReplaceAll(d.Label, " ", ""), d.Name) {
		opening += " (" + d.Label + ")"
	}
	text := opening + remark + "."
	if d.Description != "" {
		text += " " + d.Description
		if strings.TrimRightFunc(d.Description, func(r rune) bool { return unicode.Is(unicode.Sentence_Terminal, r) }) == d.Description {
			text += "."
		}
	}
	if d.Experimental {
		text += " It is experimental."
	}
	if d.Was != nil {
		text += " It was " + strings.Join(d.Was, ", and ") + "."
	}
	return text
}

func describeField(opening string, f *catalog.Field) string {
	if f.Sensitive {
		return describe(opening, f.Decl, unitRemark(f)) + " It is sensitive: by default, no output has its value."
	}
	return describe(opening, f.Decl, unitRemark(f))
}

// unitRemark says in what unit a field is given, or recorded.
func unitRemark(f *catalog.Field) string {
	_, address := f.Content.Find("MemoryAddress")
	_, fraction := f.Content.Find("Percentage")
	switch {
	case f.DurationUnit() > 1 || f.TimeUnit() > 1:
		return ", recorded in whole " + strings.TrimPrefix(f.Unit(), "Unix ")
	case f.Unit() == "" || f.DurationUnit() == 1 || f.TimeUnit() == 1:
		return ""
	case address || fraction:
		return ", a " + f.Unit()
	}
	return ", in " + f.Unit()
}

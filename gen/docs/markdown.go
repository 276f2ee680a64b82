package docs

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/eventgen/eventgen/text/terminal"
)

type markdown struct {
	bytes.Buffer
	*schema
}

// plain keeps text from being read as Markdown or HTML, or as a link by GitHub.
func plain(text string) string {
	text = terminal.Safe(text)
	var out strings.Builder
	opening := true // until a character that is no digit
	for i, r := range text {
		rest := text[i:]
		if strings.ContainsRune("\\`*_[]<>|&~$#@", r) || opening && strings.ContainsRune("-+=.)", r) ||
			strings.HasPrefix(rest, "://") || r == '.' && strings.HasSuffix(strings.ToLower(text[max(0, i-3):i]), "www") {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		opening = opening && (unicode.IsDigit(r) || r == ' ')
	}
	return strings.TrimSpace(out.String())
}

// code takes text that is safe in a code span only if it is a name or a Go type.
func code(text string) string {
	if text == "" || strings.ContainsAny(text, "`|") || terminal.Safe(text) != text {
		return plain(text)
	}
	return "`" + text + "`"
}

// anchor returns an id that differs for names that differ, also where case is ignored.
func anchor(name string) string {
	var id strings.Builder
	for _, r := range name {
		switch {
		case r == '.' || r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			id.WriteRune(r)
		case r >= 'A' && r <= 'Z':
			id.WriteString("-" + string(unicode.ToLower(r)))
		default:
			id.WriteString("_" + strconv.FormatInt(int64(r), 16) + "_")
		}
	}
	return id.String()
}

func link(text, name string) string { return "[" + plain(text) + "](#" + anchor(name) + ")" }

func (m *markdown) paragraph(parts ...string) {
	if text := sentence(parts...); text != "" {
		m.WriteString("\n" + text + "\n")
	}
}

func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (m *markdown) heading(level string, a about) {
	var anchors string
	for _, name := range append([]string{a.Name}, a.Was...) {
		anchors += `<a id="` + anchor(name) + `"></a>`
	}
	m.paragraph(level, anchors+plain(a.Name))
	m.paragraph(explain(a))
}

func explain(a about) string {
	label := plain(a.Label)
	if label != "" {
		label = "**" + label + "**"
	}
	if label != "" && a.Description != "" {
		label += ":"
	}
	if len(a.Was) == 0 {
		return sentence(label, plain(a.Description))
	}
	return sentence(label, plain(a.Description), "(was "+codes(a.Was)+")")
}

func codes(texts []string) string {
	var spans []string
	for _, text := range texts {
		spans = append(spans, code(text))
	}
	return strings.Join(spans, ", ")
}

// tagged lists the words of tags, after any others.
func tagged(tags []tag, words ...string) string {
	for _, t := range tags {
		words = append(words, t.Word)
	}
	return strings.Join(words, ", ")
}

// fact adds an item to a list, unless it has no text.
func (m *markdown) fact(name, text string) {
	if text != "" {
		m.WriteString("- " + name + ": " + text + "\n")
	}
}

// table leaves out the columns that are empty.
func (m *markdown) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var used []int
	for i := range header {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
			used = append(used, i)
		}
	}
	m.WriteString("\n")
	for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		for _, i := range used {
			m.WriteString("| " + row[i] + " ")
		}
		m.WriteString("|\n")
	}
}

func (m *markdown) block(language, text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if text != "" {
		m.paragraph(fence + language + "\n" + text + "\n" + fence)
	}
}

func renderMarkdown(s *schema) []byte {
	m := &markdown{schema: s}
	fmt.Fprintf(m, "%s<!-- %s -->\n\n# %s\n", s.LicenceComment(), s.Comment, plain(s.Title()))
	m.paragraph(plain(s.Description))
	var index [][]string
	for _, e := range s.Events {
		index = append(index, []string{link(s.Short(e.Name), e.Name), plain(strings.Join(e.Category, " / ")), e.Kind, plain(e.Label)})
	}
	m.table([]string{"Event", "Category", "Kind", "Label"}, index)
	for _, c := range s.Categories() {
		m.paragraph("##", plain(c.Title()))
		for _, e := range c.Events {
			m.event(e)
		}
	}
	if len(s.Counters) > 0 {
		m.counters()
	}
	if len(s.Types) > 0 {
		m.paragraph("## Types")
	}
	for _, t := range s.Types {
		m.dataType(t)
	}
	if len(s.Relations) > 0 {
		m.paragraph("## Relations")
	}
	for _, r := range s.Relations {
		m.heading("###", r.about)
		m.uses(r.UsedBy)
	}
	return m.Bytes()
}

func (m *markdown) event(e *event) {
	m.heading("###", e.about)
	m.paragraph("- Kind:", tagged(e.Tags()))
	m.fact("Go type", code(e.GoName))
	m.fact("Default settings", codes(e.Defaults()))
	m.fact("Levels", codes(e.Levels))
	m.fact("Size on disk", e.Size.String())
	m.fact("USDT probe", code(e.Probe))
	m.fields(e.Fields)
	m.block("go", e.Example)
	if e.Verbose != "" {
		m.paragraph("In a verbose log:")
		m.block("", e.Verbose)
	}
}

func (m *markdown) fields(fields []field) {
	var rows [][]string
	for _, f := range fields {
		typeName, relation := plain(f.TypeName), ""
		if f.Linked {
			typeName = link(f.TypeName, f.Type)
		}
		if f.Array {
			typeName = "array of " + typeName
		}
		if f.Relation != "" {
			relation = link(m.Short(f.Relation), f.Relation)
		}
		rows = append(rows, []string{code(f.Name), tagged(f.Tags(), typeName), f.Unit, code(f.GoName), code(f.GoType), relation, explain(f.about)})
	}
	m.table([]string{"Field", "Type", "Unit", "Go name", "Go type", "Relation", "Meaning"}, rows)
}

func (m *markdown) dataType(t *dataType) {
	m.heading("###", t.about)
	m.paragraph("- Kind:", tagged(t.Tags(), t.Kind))
	m.fact("Go type", code(t.GoName))
	m.fields(t.Fields)
	var rows [][]string
	for _, v := range t.Values {
		rows = append(rows, []string{code(v.Name), strconv.Itoa(int(v.Number)), code(v.GoName), explain(v.about)})
	}
	m.table([]string{"Value", "Number", "Go constant", "Meaning"}, rows)
	m.uses(t.UsedBy)
}

func (m *markdown) uses(list []use) {
	var links []string
	for _, u := range list {
		links = append(links, link(m.Short(u.Owner)+"."+u.Field, u.Owner))
	}
	if len(links) > 0 {
		m.paragraph("Used by", strings.Join(links, ", ")+".")
	}
}

func (m *markdown) counters() {
	m.paragraph("## Counter reference")
	var rows [][]string
	for _, c := range m.Counters {
		rows = append(rows, []string{code(c.Name), plain(c.Units), plain(c.Variability), code(c.Example), explain(c.about)})
	}
	m.table([]string{"Counter", "Units", "Variability", "In Go", "Meaning"}, rows)
}

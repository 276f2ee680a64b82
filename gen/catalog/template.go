package catalog

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/terminal"
)

// A Part is a piece of a template. It has a Literal, a Path or Needs.
type Part struct {
	// Literal has been escaped.
	Literal string

	// Path gives a value. The first of Cases that has the value replaces it, or else
	// Otherwise; with neither, it is shown in its Format. Null replaces a value that
	// is not there. A replacement that is given is not nil.
	Path            Path
	Format          Format
	Cases           []Case
	Otherwise, Null []Part

	// Parts are shown only if all the optional fields in Needs are set.
	Needs []*Field
	Parts []Part
}

// A Case is a choice's text for one value: an enum's Value, or else a Literal as Go spells it.
type Case struct {
	Value   *Value
	Literal string
	Parts   []Part
}

func appendPart(parts []Part, part Part) []Part {
	if last := len(parts) - 1; last >= 0 && part.Literal != "" && parts[last].Literal != "" {
		parts[last].Literal += part.Literal
		return parts
	}
	return append(parts, part)
}

// A templateReader reads this grammar. A backslash takes the next character as it is.
//
//	text  = { character | "{" path [ ":" format ] { "|" value "=" text } "}" }
type templateReader struct {
	*composer
	rest  string
	depth int
}

func (c *composer) compile(text string, pos Pos) []Part {
	if len(text) > maxTemplate {
		return nil // which the caller reports
	}
	t := templateReader{composer: c, rest: text}
	parts, err := t.sequence("{}")
	if err == nil && t.rest != "" {
		err = errors.New(`"}" closes nothing: write "\}" for the character`)
	}
	if err != nil {
		c.fail(c.node, near(pos, text[:min(len(text), 200)]), "template: %v", err)
		return nil
	}
	return parts
}

// until returns the text up to one of the stops.
func (t *templateReader) until(stops string) string {
	var text strings.Builder
	for ; t.rest != "" && strings.IndexByte(stops, t.rest[0]) < 0; t.rest = t.rest[1:] {
		if t.rest[0] == '\\' && len(t.rest) > 1 && strings.IndexByte(`{}|=:*\ `, t.rest[1]) >= 0 {
			t.rest = t.rest[1:]
		}
		text.WriteByte(t.rest[0])
	}
	return text.String()
}

func (t *templateReader) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *templateReader) escape(text string) string {
	if t.xml {
		return string(terminal.AppendSafeXML(nil, text))
	}
	pieces := strings.Split(text, "\t") // the author's own tabs stay
	for i, piece := range pieces {
		pieces[i] = terminal.Safe(piece)
	}
	return strings.Join(pieces, "\t")
}

func (t *templateReader) sequence(stops string) ([]Part, error) {
	parts := []Part{}
	for {
		if text := t.until(stops); text != "" {
			parts = append(parts, Part{Literal: t.escape(text)})
		}
		if !t.take("{") {
			return parts, nil
		}
		part, err := t.placeholder()
		if err != nil {
			return nil, err
		}
		if part.Path.IsSensitive() { // with its choices, which would tell the value
			part = Part{Literal: jfr.WithheldMark}
		}
		parts = append(parts, part)
	}
}

func (t *templateReader) placeholder() (part Part, err error) {
	const maxDepth = 16
	t.depth++
	if t.depth > maxDepth {
		return part, fmt.Errorf("choices nest deeper than the limit of %d", maxDepth)
	}
	defer func() { t.depth-- }()
	name, format := t.until(":|}"), ""
	if t.take(":") {
		format = t.until("|}")
	}
	if t.rest == "" {
		return part, errUnclosed
	}
	part.Path, err = t.path(t.event, name)
	if err != nil {
		return part, err
	}
	for t.take("|") {
		if err := t.choice(&part); err != nil {
			return part, err
		}
	}
	if !t.take("}") {
		return part, errUnclosed
	}
	if part.Otherwise == nil {
		if err := part.Path.scalarFault(); err != nil {
			return part, err
		}
	}
	part.Format, err = parseFormat(format, part.Path)
	return part, err
}

var errUnclosed = errors.New(`a "{" is not closed: write "\{" for the character`)

func (t *templateReader) choice(part *Part) error {
	before := t.rest
	value := strings.TrimSpace(t.until("=|}"))
	spelt := strings.TrimSpace(before[:len(before)-len(t.rest)])
	if !t.take("=") {
		return fmt.Errorf("the choice %s needs a text, as in {%s|%s=text}", quote(value), part.Path, value)
	}
	parts, err := t.sequence("{|}")
	if err != nil {
		return err
	}
	if slot := map[string]*[]Part{"*": &part.Otherwise, "null": &part.Null}[spelt]; slot != nil && *slot == nil {
		*slot = parts
		if spelt == "null" && !part.Path.MayBeNull() {
			return fmt.Errorf("%s is never null", part.Path)
		}
		return nil
	}
	c, err := t.caseOf(part.Path, value)
	if spelt == "*" || spelt == "null" || slices.ContainsFunc(part.Cases, func(other Case) bool { return other.Value == c.Value && other.Literal == c.Literal }) {
		return fmt.Errorf("%s has two choices for %s", part.Path, quote(value))
	}
	c.Parts = parts
	part.Cases = append(part.Cases, c)
	return err
}

// MayBeNull reports whether a path can lead to no value.
func (p Path) MayBeNull() bool {
	return p[0].Optional || p.Last().Base == Error || slices.ContainsFunc(p, func(f *Field) bool { return f.IsStruct() && !f.Inline && !f.Array })
}

func (t *templateReader) caseOf(p Path, value string) (Case, error) {
	f := p.Last()
	number, isNumber := new(big.Int).SetString(value, 10)
	switch {
	case f.Array:
	case f.Type != nil && f.Type.IsEnum():
		var known []string
		for _, v := range f.Type.Values {
			known = append(known, v.Name)
			if v.Name == value {
				return Case{Value: v}, nil
			}
		}
		return Case{}, fmt.Errorf("enum %s has no value %s%s", f.Type.Name, quote(value), t.faults.hint(value, slices.Values(known)))
	case f.IsText():
		return Case{Literal: strconv.Quote(value)}, nil
	case f.Base == Boolean && (value == "true" || value == "false"):
		return Case{Literal: value}, nil
	case isNumber && f.Base.Bits() > 0 && f.DurationUnit() == 0 && f.TimeUnit() == 0 && f.holds(number):
		return Case{Literal: number.String()}, nil
	}
	return Case{}, fmt.Errorf("%s is not a value to choose by: %s has type %s, and a choice takes an enum, a boolean, a string or an integer", quote(value), p, f.TypeName())
}

func (f *Field) holds(n *big.Int) bool {
	if f.Unsigned {
		return n.Sign() >= 0 && n.BitLen() <= f.Base.Bits()
	}
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen() < f.Base.Bits()
}

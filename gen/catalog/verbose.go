package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// A Verbose says how a verbose log shows an event.
type Verbose struct {
	// Cycle is alone, join or end.
	Cycle string
	XML   bool
	// Parts is empty for an event that only gives data to others.
	Parts []Part
	// Source is the template as the catalog has it, tidied.
	Source string
}

const maxTemplate = 16 << 10

func (r *resolver) verbose(e *Event) *Verbose {
	var v *Verbose
	for _, n := range r.eventNodes[e].children {
		if n.spec.name != template {
			continue
		}
		if v != nil {
			r.fail(n, n.pos, "an event has only one <%s>", template)
		}
		elements := n.source.ChildElements()
		v = &Verbose{Cycle: cmp.Or(n.get("cycle"), "alone"), XML: len(elements) > 0}
		c := composer{resolver: r, event: e, node: n, places: n.inside}
		switch {
		case v.XML && n.has("line"):
			r.fail(n, n.at("line"), "a template is a line or XML, not both")
		case n.has("line"):
			c.source = unwrap(n.source.SelectAttrValue("line", ""))
			c.parts = c.compile(c.source, n.at("line"))
		case v.Cycle == "alone" && !v.XML:
			r.fail(n, n.pos, `the template is empty: give it a line="..." or XML elements, or cycle="join" if it only gives data to others`)
		}
		c.xml = v.XML
		for i, element := range elements {
			if i > 0 {
				c.markup("\n")
			}
			c.element(element, "")
		}
		if len(c.source) > maxTemplate {
			r.fail(n, n.pos, "the template is longer than the limit of 16 KiB")
		}
		v.Parts, v.Source = c.parts, c.source
	}
	return v
}

var lineBreak = regexp.MustCompile(`[ \t]*\n\s*`)

// unwrap joins the lines of a value that the file has wrapped, and keeps its other spaces.
func unwrap(value string) string { return lineBreak.ReplaceAllString(strings.TrimSpace(value), " ") }

// A composer turns a template's XML into parts, with two spaces to each level.
type composer struct {
	*resolver
	event  *Event
	node   *node
	xml    bool
	places []Pos
	parts  []Part
	source string
}

func (c *composer) markup(text string) {
	if len(c.source) > maxTemplate {
		return
	}
	c.parts, c.source = appendPart(c.parts, Part{Literal: text}), c.source+text
}

func (c *composer) text(text string, pos Pos) {
	if len(c.source) > maxTemplate {
		return
	}
	for _, part := range c.compile(text, pos) {
		c.parts = appendPart(c.parts, part)
	}
	c.source += text
}

func (c *composer) element(e *etree.Element, indent string) {
	if len(c.source) > maxTemplate {
		return
	}
	pos := c.places[0]
	c.places = c.places[1:]
	c.markup(indent + "<" + e.FullTag())
	places := pos.Attributes()
	for i, a := range e.Attr {
		c.attribute(a.FullKey(), unwrap(a.Value), places[i].Value)
	}
	content := slices.DeleteFunc(slices.Clone(e.Child), func(token etree.Token) bool {
		text, isText := token.(*etree.CharData)
		_, isElement := token.(*etree.Element)
		return !isElement && (!isText || unwrap(text.Data) == "")
	})
	if len(content) == 0 {
		c.markup(" />")
		return
	}
	c.markup(">")
	nested := len(e.ChildElements()) > 0
	for _, token := range content {
		if nested {
			c.markup("\n")
		}
		if inner, ok := token.(*etree.Element); ok {
			c.element(inner, indent+"  ")
			continue
		}
		if nested {
			c.markup(indent + "  ")
		}
		c.text(unwrap(token.(*etree.CharData).Data), pos)
	}
	if nested {
		c.markup("\n" + indent)
	}
	c.markup("</" + e.FullTag() + ">")
}

// attribute adds one that is left out while an optional field in it is not set.
func (c *composer) attribute(name, value string, pos Pos) {
	before := c.parts
	c.parts = nil
	c.markup(" " + name + `="`)
	c.text(value, pos)
	c.markup(`"`)
	group := Part{Parts: c.parts}
	for _, part := range c.parts {
		if part.Path != nil && part.Path[0].Optional && part.Null == nil && !slices.Contains(group.Needs, part.Path[0]) {
			group.Needs = append(group.Needs, part.Path[0])
		}
	}
	c.parts = before
	if group.Needs != nil {
		c.parts = append(c.parts, group)
		return
	}
	for _, part := range group.Parts {
		c.parts = appendPart(c.parts, part)
	}
}

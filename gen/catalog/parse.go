package catalog

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/eventgen/eventgen/text/xmlfile"
)

// A node is an element that is in its right place, with the attributes that the
// language knows, their white space tidied.
type node struct {
	spec       *elementSpec
	pos        Pos
	attributes []attribute
	parent     *node
	children   []*node
	// source is kept for a template, with the places of the elements inside it.
	source *etree.Element
	inside []Pos
}

type attribute struct {
	name, value string
	index       int // in the start tag
}

func (n *node) find(name string) *attribute {
	for i := range n.attributes {
		if n.attributes[i].name == name {
			return &n.attributes[i]
		}
	}
	return nil
}

func (n *node) has(name string) bool { return n.get(name) != "" }

func (n *node) get(name string) string {
	if a := n.find(name); a != nil {
		return a.value
	}
	return ""
}

func (n *node) flag(name string, otherwise bool) bool {
	switch n.get(name) {
	case "true", "1":
		return true
	case "false", "0":
		return false
	}
	return otherwise
}

// at returns the place of an attribute's value, or of the element if it has none.
func (n *node) at(name string) Pos {
	if a := n.find(name); a != nil {
		return n.pos.Attributes()[a.index].Value
	}
	return n.pos
}

// subject says what a message is about, as in "event Request, field path: ".
func (n *node) subject() string {
	var parts []string
	for ; n != nil && n.parent != nil; n = n.parent {
		if name := n.get("name"); isIdentifier(name) && len(name) <= maxNameLength {
			kind := n.spec.name
			if !strings.HasPrefix(kind, "Xml") {
				kind = strings.ToLower(kind)
			}
			parts = slices.Insert(parts, 0, kind+" "+name)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + ": "
}

// A parser reads the files of a catalog.
type parser struct {
	faults Faults
	// broken says that a file could not be read, so its declarations are missing.
	broken bool
	size   int
	open   []string // the files that are being included, outermost first
	done   map[string]bool
}

func (p *parser) fail(n *node, pos Pos, format string, args ...any) {
	p.faults.Addf(pos, "%s%s", n.subject(), fmt.Sprintf(format, args...))
}

// file returns the root of a file, with the children of included files in place
// of each Include, or nil if the file is not a catalog.
func (p *parser) file(name string, data []byte) *node {
	top, err := p.tree(name, data)
	if fault := (*Fault)(nil); errors.As(err, &fault) {
		p.faults, p.broken = append(p.faults, fault), true
		return nil
	}
	id := identity(name)
	p.size += len(data)
	p.done[id], p.open = true, append(p.open, id)
	var children []*node
	for _, child := range top.children {
		if child.spec.name != "Include" {
			children = append(children, child)
		} else if included := p.include(child, name); included != nil {
			// An included root stays in the list, for its namespace to be checked.
			children = append(append(children, included), included.children...)
		}
	}
	top.children, p.open = children, p.open[:len(p.open)-1]
	return top
}

func identity(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (p *parser) include(n *node, from string) *node {
	href := n.get("href")
	refuse := func(format string, args ...any) *node {
		p.fail(n, n.at("href"), format, args...)
		p.broken = true
		return nil
	}
	path := filepath.FromSlash(strings.ReplaceAll(href, `\`, "/"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	switch {
	case href == "":
		return nil
	case strings.Contains(href, "://") || strings.HasPrefix(filepath.ToSlash(path), "//"):
		return refuse("%s is not a local file; no URL is ever read", quote(href))
	case slices.Contains(p.open, identity(path)):
		return refuse("including %s makes a cycle: it includes this file", quote(href))
	case p.done[identity(path)]:
		return nil
	case len(p.open) == xmlfile.MaxDepth:
		return refuse("includes nest deeper than the limit of %d", xmlfile.MaxDepth)
	}
	info, err := os.Stat(path)
	var data []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return refuse("cannot include %s: it is not a regular file", quote(href))
	case int64(p.size)+info.Size() > xmlfile.MaxSize:
		return refuse("with %s the catalog is larger than the limit of 64 MiB", quote(href))
	default:
		data, err = xmlfile.Load(path)
	}
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) {
		return refuse("cannot include %s: %v", quote(href), failed.Err)
	}
	return p.file(path, data)
}

// tree reads one file. etree keeps no positions and forgives much, so a scan
// checks the file and notes where each element starts.
func (p *parser) tree(name string, data []byte) (*node, error) {
	file, err := xmlfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	var places []Pos
	inTemplate := 0 // the depth
	err = file.Scan(func(token xml.Token, pos Pos) error {
		switch token := token.(type) {
		case xml.StartElement:
			places = append(places, pos)
			if inTemplate > 0 || token.Name.Local == template {
				inTemplate++
			}
		case xml.EndElement:
			inTemplate = max(0, inTemplate-1)
		case xml.CharData:
			if text := bytes.TrimSpace(token); len(text) > 0 && inTemplate == 1 {
				p.faults.Addf(pos.SkipSpace(), `stray text %s: a template is XML elements, or a line="..."`, quote(string(text)))
			} else if len(text) > 0 && inTemplate == 0 {
				p.faults.Addf(pos.SkipSpace(), "stray text %s: a catalog has only elements, and text belongs in a description", quote(string(text)))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	doc := etree.NewDocument()
	doc.ReadSettings.CharsetReader, doc.ReadSettings.PreserveDuplicateAttrs = xmlfile.Decoded, true
	if err := doc.ReadFromString(file.Text); err != nil {
		return nil, file.At(0).Errorf("%v", err)
	}
	if tag := doc.Root().Tag; tag != root {
		return nil, places[0].Errorf("the root of a catalog is <%s>, not <%s>", root, tag)
	}
	return p.element(doc.Root(), nil, &places), nil
}

// element takes the places of e and all inside it. It returns nil if e does not
// belong in parent.
func (p *parser) element(e *etree.Element, parent *node, places *[]Pos) *node {
	n := &node{spec: specOf(e.Tag), pos: (*places)[0], parent: parent}
	if parent != nil && !slices.Contains(parent.spec.children, e.Tag) {
		p.misplaced(e.Tag, n)
		skip(e, places)
		return nil
	}
	p.attributes(e, n)
	if e.Tag == template {
		n.source, n.inside = e, (*places)[1:]
		skip(e, places)
		return n
	}
	*places = (*places)[1:]
	for _, token := range e.Child {
		if inner, ok := token.(*etree.Element); ok {
			if child := p.element(inner, n, places); child != nil {
				n.children = append(n.children, child)
			}
		}
	}
	return n
}

func skip(e *etree.Element, places *[]Pos) {
	*places = (*places)[1:]
	for _, inner := range e.ChildElements() {
		skip(inner, places)
	}
}

func (p *parser) misplaced(tag string, n *node) {
	allowed := n.parent.spec.children
	help := ", which holds no elements"
	if len(allowed) > 0 {
		help = ", which holds <" + strings.Join(allowed, ">, <") + ">"
	}
	switch hint := p.faults.hint(tag, slices.Values(allowed)); {
	case n.spec != nil:
		p.fail(n.parent, n.pos, "<%s> does not belong in <%s>%s", tag, n.parent.spec.name, help)
	case hint != "":
		p.fail(n.parent, n.pos, "unknown element %s%s", quote(tag), hint)
	case tag == "Enum":
		p.fail(n.parent, n.pos, "unknown element %s: an enum is a <Type> with <Value> elements", quote(tag))
	default:
		p.fail(n.parent, n.pos, "unknown element %s in <%s>%s", quote(tag), n.parent.spec.name, help)
	}
}

// mistakenAttributes are what people write who know other schema languages.
var mistakenAttributes = map[string]string{
	"unit": "contentType", "units": "contentType", "repeated": "array", "list": "array", "inline": "struct",
	"duration": "startTime", "instant": "startTime", "stack": "stackTrace", "goroutine": "thread",
	"secret": "sensitive", "private": "sensitive", "pii": "sensitive", "redact": "sensitive", "redacted": "sensitive",
	"pending": "inFlight", "inProgress": "inFlight", "keep": "retain", "retained": "retain", "alias": "was", "aliases": "was", "oldName": "was", "renamedFrom": "was",
	"desc": "description", "doc": "description", "title": "label", "package": "namespace", "file": "href", "src": "href", "path": "href",
}

func (p *parser) attributes(e *etree.Element, n *node) {
	var unknown []int
	for i, a := range e.Attr {
		switch {
		case a.Space != "" || a.Key == "xmlns": // for other tools, such as xsi:schemaLocation
		case n.spec.attribute(a.Key) == nil:
			unknown = append(unknown, i)
		default:
			n.attributes = append(n.attributes, attribute{a.Key, tidy(a.Value), i})
		}
	}
	var hints strings.Builder
	var places []xmlfile.AttributePos
	if len(unknown) > 0 {
		places = n.pos.Attributes()
	}
	for _, i := range unknown {
		key := e.Attr[i].Key
		hint := p.faults.hint(key, n.spec.attributeNames)
		if meant := mistakenAttributes[key]; n.spec.attribute(meant) != nil {
			hint = fmt.Sprintf(": did you mean %q?", meant)
		}
		if key == "sensitive" && n.spec.name != "Field" {
			hint = ": only a <Field> can be sensitive"
		}
		hints.WriteString(hint)
		p.fail(n, places[i].Name, "unknown attribute %s of <%s>%s", quote(key), e.Tag, hint)
	}
	for _, spec := range n.spec.attributes {
		switch value := n.get(spec.name); {
		case spec.required && value == "" && !strings.Contains(hints.String(), quote(spec.name)):
			p.fail(n, n.at(spec.name), "<%s> needs a %s", e.Tag, spec.name)
		case spec.kind == flag && n.find(spec.name) != nil && n.flag(spec.name, true) != n.flag(spec.name, false):
			p.fail(n, n.at(spec.name), `%s is %s; it must be "true" or "false"`, spec.name, quote(value))
		case value != "" && choices[spec.kind] != nil && !slices.Contains(choices[spec.kind], value):
			p.fail(n, n.at(spec.name), `%s is %s; it must be "%s"`, spec.name, quote(value), strings.Join(choices[spec.kind], `" or "`))
		}
	}
}

// tidy makes one space of each run of XML's white space, and trims any kind.
func tidy(value string) string {
	isSpace := func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' || r == '\r' }
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(value, isSpace), " "))
}

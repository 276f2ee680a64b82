package settings

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/setting"
	"github.com/eventgen/eventgen/text/xmlfile"
)

// Load reads a .jfc file, the JDK's format for settings. Such a file is shared between programs, so it
// is strict only about this one's events: what it says of others is no error, as it is none for the JDK.
func Load(path string) (Settings, error) {
	data, err := xmlfile.Load(path)
	if err != nil {
		return nil, err
	}
	return ParseJFC(path, data)
}

// ParseJFC is Load for the contents of a file.
func ParseJFC(name string, data []byte) (Settings, error) {
	file, err := xmlfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	p := jfcParser{events: registry.All().Events}
	if err := errors.Join(append([]error{file.Scan(p.visit)}, p.errs...)...); err != nil {
		return nil, err
	}
	return p.list, nil
}

type jfcParser struct {
	events []*registry.Event
	path   []string // the open elements, in lower case as the JDK takes them

	// Of the <event> that is open, at this depth or 0. own are the program's events that it selects.
	depth int
	own   []*registry.Event

	current Setting
	pos     xmlfile.Pos
	value   strings.Builder
	list    Settings
	errs    []error
}

func (p *jfcParser) inSetting() bool {
	return p.depth > 0 && len(p.path) == p.depth+1 && p.path[p.depth] == "setting"
}

func (p *jfcParser) visit(token xml.Token, pos xmlfile.Pos) error {
	switch token := token.(type) {
	case xml.StartElement:
		p.path = append(p.path, strings.ToLower(token.Name.Local))
		return p.start(token, pos)
	case xml.CharData:
		if p.inSetting() {
			p.value.Write(token)
		}
	case xml.EndElement:
		if p.inSetting() {
			p.endSetting()
		}
		if len(p.path) == p.depth {
			p.depth, p.own = 0, nil
		}
		p.path = p.path[:len(p.path)-1]
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (p *jfcParser) start(element xml.StartElement, pos xmlfile.Pos) error {
	tag, name := p.path[len(p.path)-1], attribute(element, "name")
	switch {
	case len(p.path) == 1 && tag != "configuration":
		return pos.Errorf("the root of a .jfc file is <configuration>, not <%s>", element.Name.Local)
	case len(p.path) == 1:
		if version := attribute(element, "version"); version == "" {
			return pos.Errorf(`<%s> needs a version, as in version="2.0"`, element.Name.Local)
		} else if !strings.HasPrefix(version, "2.") {
			return pos.Errorf(`the file has version %q; only "2.0" and its successors can be read`, version)
		}
	case slices.Contains(p.path, "control"): // which is for the JDK's editors
	case name == "" && (tag == "event" || p.inSetting()):
		p.errs = append(p.errs, pos.Errorf("<%s> needs a name", element.Name.Local))
		p.current.Name = ""
	case tag == "event" && p.depth == 0:
		p.startEvent(element, name, pos)
	case p.inSetting():
		p.current.Name, p.pos = name, pos
		p.value.Reset()
	// Any other element, such as <category>, only groups events, unless it stands where one of the program's is meant.
	case p.own != nil || tag == "event" || p.depth == 0 && (tag == "setting" || p.selects(name) != nil && tag != "category"):
		hint := names.Hint(element.Name.Local, slices.Values([]string{"event", "setting"}))
		if tag == "event" || tag == "setting" {
			hint = ""
		}
		p.errs = append(p.errs, pos.Errorf("<%s> does not belong in <%s>%s", element.Name.Local, p.path[len(p.path)-2], hint))
	}
	return nil
}

func (p *jfcParser) selects(pattern string) (own []*registry.Event) {
	for _, e := range p.events {
		if pattern == e.Schema.Name || pattern == names.Short(e.Schema.Name) || (names.IsGlob(pattern) || e.Schema.Was != nil) && Selects(pattern, e) {
			own = append(own, e)
		}
	}
	return own
}

func (p *jfcParser) startEvent(element xml.StartElement, name string, pos xmlfile.Pos) {
	p.depth, p.own, p.current = len(p.path), p.selects(name), Setting{Event: name, Optional: true}
	// The JVM has many events whose names are a letter apart.
	if p.own == nil && !strings.HasPrefix(name, "jdk.") && len(name) <= maxLength {
		if meant := namesOf(p.events, func(e *registry.Event) bool {
			return names.IsSlip(name, e.Schema.Name) || names.IsSlip(name, names.Short(e.Schema.Name))
		}); meant != nil {
			p.errs = append(p.errs, pos.Errorf("there is no event %q: did you mean %q? If it is another program's, write %q", name, meant[0], name+"*"))
		}
	}
	for _, a := range element.Attr {
		if p.own != nil && slices.Contains(setting.Names, a.Name.Local) {
			p.errs = append(p.errs, pos.Errorf("in a .jfc file a setting is an element: write <setting name=%q>...</setting> inside the <event>", a.Name.Local))
		}
	}
}

func resemblesSetting(name string) bool {
	nearest, distance := names.Nearest(name, slices.Values(setting.Names))
	return name != "" && (2*distance < len(name) || strings.HasPrefix(nearest, name))
}

func (p *jfcParser) endSetting() {
	p.current.Value = p.value.String()
	s, err := p.current.normalize()
	switch {
	case err == nil && s.Name == setting.Level && slices.ContainsFunc(p.own, func(e *registry.Event) bool { return e.Schema.Levels != nil }):
		err = s.checkUse(p.own)
	// Java events have settings of their own, but a slip for a known one is not that.
	case err != nil && (p.own == nil || !resemblesSetting(s.Name)):
		return
	}
	p.list = append(p.list, s)
	if err != nil {
		p.errs = append(p.errs, p.pos.Errorf("%s#%s: %v", s.Event, s.Name, err))
	}
}

package settings

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/setting"
	"github.com/eventgen/eventgen/text/xmlfile"
)

// Load reads a .jfc file, the JDK's format for settings. Such a file is
// shared between programs, so it may name events and settings that this one lacks.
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
	var p jfcParser
	if err := errors.Join(append([]error{file.Scan(p.visit)}, p.errs...)...); err != nil {
		return nil, err
	}
	return p.list, nil
}

type jfcParser struct {
	path    []string // the open elements, in lower case as the JDK takes them
	current Setting
	pos     xmlfile.Pos
	value   strings.Builder
	list    Settings
	errs    []error
}

func (p *jfcParser) in(path ...string) bool { return slices.Equal(p.path, path) }

func (p *jfcParser) visit(token xml.Token, pos xmlfile.Pos) error {
	switch token := token.(type) {
	case xml.StartElement:
		p.path = append(p.path, strings.ToLower(token.Name.Local))
		return p.start(token, pos)
	case xml.CharData:
		if p.in("configuration", "event", "setting") {
			p.value.Write(token)
		}
	case xml.EndElement:
		if p.in("configuration", "event", "setting") {
			p.endSetting()
		}
		p.path = p.path[:len(p.path)-1]
	}
	return nil
}

func (p *jfcParser) start(element xml.StartElement, pos xmlfile.Pos) error {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if value := strings.TrimSpace(a.Value); a.Name.Local == name && value != "" {
				return value
			}
		}
		p.errs = append(p.errs, pos.Errorf("<%s> needs a %s", element.Name.Local, name))
		return ""
	}
	switch {
	case p.in("configuration"):
		if version := attribute("version"); version != "" && !strings.HasPrefix(version, "2.") {
			return pos.Errorf(`the file has version %q; only "2.0" and its successors can be read`, version)
		}
	case len(p.path) == 1:
		return pos.Errorf("the root of a .jfc file is <configuration>, not <%s>", element.Name.Local)
	case p.in("configuration", "event"):
		p.current = Setting{Event: attribute("name"), Optional: true}
		for _, a := range element.Attr {
			if slices.Contains(setting.Names, a.Name.Local) {
				p.errs = append(p.errs, pos.Errorf("in a .jfc file a setting is an element: write <setting name=%q>...</setting> inside the <event>", a.Name.Local))
			}
		}
	case p.in("configuration", "event", "setting"):
		p.current.Name, p.pos = attribute("name"), pos
		p.value.Reset()
	case p.path[1] != "control" && (len(p.path) == 2 || p.path[1] == "event"):
		hint := names.Hint(element.Name.Local, slices.Values([]string{"event", "setting", "control"}))
		p.errs = append(p.errs, pos.Errorf("<%s> does not belong in <%s>%s", element.Name.Local, p.path[len(p.path)-2], hint))
	}
	return nil
}

func (p *jfcParser) endSetting() {
	p.current.Value = p.value.String()
	// Java events have settings of their own, but a slip for a known one is not that.
	_, distance := names.Nearest(p.current.Name, slices.Values(setting.Names))
	if p.current.Event == "" || distance > 1 {
		return
	}
	s, err := p.current.normalize()
	p.list = append(p.list, s)
	if err != nil {
		p.errs = append(p.errs, p.pos.Errorf("%s#%s: %v", s.Event, s.Name, err))
	}
}

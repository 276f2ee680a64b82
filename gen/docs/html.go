package docs

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/internal/view/page"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/terminal"
)

var (
	//go:embed schema.html
	schemaHTML string
	//go:embed schema.css
	schemaCSS template.CSS
	//go:embed schema.js
	schemaJS template.JS
)

// A webPage is what the template shows.
type webPage struct {
	*schema
	Style  template.CSS
	Script template.JS
}

func renderHTML(s *schema) ([]byte, error) {
	// html/template drops comments, so the header goes before it.
	out := bytes.NewBufferString("<!doctype html>\n<!-- " + s.Comment + " -->\n")
	funcs := template.FuncMap{"safe": terminal.Safe, "isUsual": isUsual}
	err := page.Parse(schemaHTML, funcs).Execute(out, webPage{s, schemaCSS, schemaJS})
	return out.Bytes(), err
}

// isUsual reports whether a setting is what an event has if its catalog says nothing. A search passes over those.
func isUsual(setting string) bool {
	return slices.Contains([]string{"enabled=true", "threshold=0 ns", "stackTrace=true"}, setting)
}

// Aliases returns the names that a search finds a declaration by, although the page does not show them.
func (a about) Aliases() string {
	return strings.Join(slices.Concat([]string{a.ID}, a.OldIDs, a.GoSpellings), " ")
}

// A branch is a level of the page's table of contents.
type branch struct {
	Title    string
	Open     bool
	Leaves   []leaf
	Branches []*branch
}

// A leaf is a link to a declaration.
type leaf struct{ ID, Text string }

// Contents returns the tree of categories, and then the other declarations.
func (p webPage) Contents() []*branch {
	// A longer list starts folded, or it would take a Tab for each entry to get past it.
	const mostUnfolded = 25
	root := &branch{Open: len(p.Events)+len(p.Counters)+len(p.Types)+len(p.Relations) <= mostUnfolded}
	for _, c := range p.Categories() {
		for _, e := range c.Events {
			root.add(c.Path, leaf{e.ID, names.Short(e.Name)})
		}
	}
	for _, c := range p.Counters {
		root.add([]string{"Counter reference"}, leaf{c.ID, c.Name})
	}
	for _, t := range p.Types {
		root.add([]string{"Types"}, leaf{t.ID, p.Short(t.Name)})
	}
	for _, r := range p.Relations {
		root.add([]string{"Relations"}, leaf{r.ID, p.Short(r.Name)})
	}
	return root.Branches
}

// add takes leaves in the order of their paths.
func (b *branch) add(path []string, l leaf) {
	for _, title := range path {
		if len(b.Branches) == 0 || b.Branches[len(b.Branches)-1].Title != title {
			b.Branches = append(b.Branches, &branch{Title: title, Open: b.Open})
		}
		b = b.Branches[len(b.Branches)-1]
	}
	b.Leaves = append(b.Leaves, l)
}

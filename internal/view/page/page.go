// Package page holds what the HTML pages that eventgen writes have in common.
package page

import (
	_ "embed"
	"html/template"
)

var (
	//go:embed head.html
	head string
	//go:embed page.css
	style template.CSS
)

// Parse returns the template for a page, which calls the template "head" for the
// shared style. That also forbids the page to load anything. Its argument, if any, is
// a comment to follow the charset, which browsers seek only in the first 1024 bytes.
func Parse(text string, funcs template.FuncMap) *template.Template {
	t := template.Must(template.New("page").Funcs(funcs).Parse(text))
	template.Must(t.New("head").Funcs(template.FuncMap{"sharedStyle": func() template.CSS { return style }}).Parse(head))
	return t
}

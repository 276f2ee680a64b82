package control

import (
	"net/http"

	"github.com/eventgen/eventgen/runtime/counter"
	"github.com/eventgen/eventgen/runtime/internal/layout"
)

type eventType struct {
	Name        string            `json:"name"`
	Label       string            `json:"label,omitempty"`
	Description string            `json:"description,omitempty"`
	Category    []string          `json:"category,omitempty"`
	Fields      []string          `json:"fields"`
	Defaults    map[string]string `json:"defaults"`
}

func listEvents(*http.Request) ([]eventType, error) {
	list := []eventType{}
	for _, e := range layout.All().Events {
		t := eventType{
			Name: e.Name, Category: e.Category(), Defaults: map[string]string{},
			Label: e.Annotations.Text("jdk.jfr.Label"), Description: e.Annotations.Text("jdk.jfr.Description"),
		}
		for _, f := range e.Fields {
			t.Fields = append(t.Fields, f.Name)
		}
		for _, s := range e.Settings {
			t.Defaults[s.Name] = s.Default
		}
		list = append(list, t)
	}
	return list, nil
}

type reading struct {
	Name        string `json:"name"`
	Label       string `json:"label,omitempty"`
	Units       string `json:"units"`
	Variability string `json:"variability"`
	Value       int64  `json:"value"`
}

func listCounters(*http.Request) ([]reading, error) {
	list := []reading{}
	for _, c := range counter.All() {
		list = append(list, reading{c.Name, c.Label, c.Units, c.Variability, c.Value()})
	}
	return list, nil
}

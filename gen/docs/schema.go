package docs

import "github.com/eventgen/eventgen/gen/catalog"

// A schema is all that the docs say. It is also their JSON.
type schema struct {
	Comment     string      `json:"comment"`
	Licence     string      `json:"header,omitempty"`
	Namespace   string      `json:"namespace"`
	Namespaces  []string    `json:"namespaces"`
	Description string      `json:"description,omitempty"`
	Events      []*event    `json:"events"`
	Types       []*dataType `json:"types"`
	Relations   []*relation `json:"relations"`
	Counters    []*counter  `json:"counters"`
}

type about struct {
	Name         string `json:"name"`
	GoName       string `json:"goName,omitempty"`
	Label        string `json:"label,omitempty"`
	Description  string `json:"description,omitempty"`
	Experimental bool   `json:"experimental,omitempty"`
	// Was lists the earlier names.
	Was []string `json:"was,omitempty"`

	// ID is the anchor on the page, and OldIDs are those that earlier names had.
	ID     string   `json:"-"`
	OldIDs []string `json:"-"`
	// GoSpellings are the names, as callers write them, of all the Go that is generated for it.
	GoSpellings []string `json:"-"`
}

type event struct {
	about
	Category   []string          `json:"category"`
	Kind       string            `json:"kind"`
	Thread     bool              `json:"thread"`
	StackTrace bool              `json:"stackTrace"`
	Retained   bool              `json:"retained,omitempty"`
	InFlight   bool              `json:"inFlight,omitempty"`
	Levels     []string          `json:"levels,omitempty"`
	Settings   map[string]string `json:"settings"`
	Size       size              `json:"size"`
	Fields     []field           `json:"fields"`
	Probe      string            `json:"probe,omitempty"`
	Verbose    string            `json:"verbose,omitempty"`
	Example    string            `json:"example,omitempty"`

	defaults []catalog.Setting
}

type field struct {
	about
	// Type is the full name of a type that the docs describe, or else a primitive.
	Type       string `json:"type"`
	GoType     string `json:"goType,omitempty"`
	Array      bool   `json:"array,omitempty"`
	Inline     bool   `json:"inline,omitempty"`
	Reference  bool   `json:"reference,omitempty"`
	Optional   bool   `json:"optional,omitempty"`
	Sensitive  bool   `json:"sensitive,omitempty"`
	Concealed  string `json:"concealed,omitempty"`
	Unit       string `json:"unit,omitempty"`
	Relation   string `json:"relation,omitempty"`
	Transition string `json:"transition,omitempty"`

	TypeName string `json:"-"` // as the catalog spells it
	Linked   bool   `json:"-"`
}

type dataType struct {
	about
	Kind   string  `json:"kind"`
	Fields []field `json:"fields,omitempty"`
	Values []value `json:"values,omitempty"`
	UsedBy []use   `json:"usedBy"`
}

type value struct {
	about
	Number int32 `json:"number"`
}

type relation struct {
	about
	UsedBy []use `json:"usedBy"`
}

// A use is a field of an event or type.
type use struct {
	Owner string `json:"owner"`
	Field string `json:"field"`
}

type counter struct {
	about
	Units       string `json:"units"`
	Variability string `json:"variability"`
	Example     string `json:"example,omitempty"`
}

// Defaults returns the settings in the catalog's order.
func (e *event) Defaults() []string {
	var list []string
	for _, s := range e.defaults {
		list = append(list, s.Name+"="+s.Default)
	}
	return list
}

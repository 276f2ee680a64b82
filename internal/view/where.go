package view

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/internal/names"
	"github.com/eventgen/eventgen/internal/setting"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// labelsKey opens the path of a recording's label.
const labelsKey = "@labels"

// A Condition compares a field with a value.
type Condition struct {
	text, operator, value string
	path                  []string

	// bound says that some type could be tested. failure is why another could not.
	bound   atomic.Bool
	failure atomic.Pointer[error]
}

type test func(*event) bool

// ParseCondition reads "field=value". The field may be a path such as tenant.name
// or @labels.pod, and the operator may also be !=, <, <=, > or >=.
func ParseCondition(text string) (*Condition, error) {
	if i := strings.IndexAny(text, "=!<>"); i > 0 {
		for _, operator := range []string{"!=", "<=", ">=", "==", "=", "<", ">"} {
			if value, ok := strings.CutPrefix(text[i:], operator); ok {
				path := splitPath(text[:i])
				return &Condition{text: text, operator: operator, value: strings.TrimSpace(value), path: path}, nil
			}
		}
	}
	return nil, fmt.Errorf(`%q is not a condition such as "path=/cart" or "size>1MiB"`, text)
}

// splitPath also takes the names that JSON gives to the fields of an event's goroutine.
func splitPath(text string) []string {
	text = strings.TrimSpace(text)
	recorded := map[string]string{"eventThread.id": "eventThread.javaThreadId", "eventThread.name": "eventThread.javaName"}
	return strings.Split(cmp.Or(recorded[text], text), ".")
}

func (c *Condition) holds(order int) bool {
	switch c.operator {
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	}
	return order == 0
}

// bind returns the test for a type, or nil if none of its events can pass.
func (c *Condition) bind(chunk *jfr.Chunk, t *jfr.Type) test {
	if c.path[0] == labelsKey {
		if !c.holds(strings.Compare(chunk.Recording.Labels[strings.Join(c.path[1:], ".")], c.value)) {
			return nil
		}
		return func(*event) bool { return true }
	}
	if t.Field(c.path[0]) == nil {
		return nil
	}
	field, err := resolve(t, c.path)
	var compare func(jfr.Value) int
	if err == nil {
		compare, err = c.comparison(field)
	}
	if err != nil {
		c.failure.Store(&err)
		return nil
	}
	c.bound.Store(true)
	var matches func(v jfr.Value) bool
	matches = func(v jfr.Value) bool {
		if v.Kind() == jfr.Array {
			for element := range v.Elements() {
				if matches(element) {
					return true
				}
			}
			return false
		}
		if isNull, wantsNull := v.Kind() == jfr.Null, c.value == "null"; isNull || wantsNull && v.Kind() != jfr.String {
			return isNull == wantsNull && c.holds(0) || isNull != wantsNull && c.operator == "!="
		}
		return c.holds(compare(v))
	}
	return func(e *event) bool { return matches(follow(e.Value(), c.path)) }
}

// misfit reports a condition that suited none of the types that have its field.
func (c *Condition) misfit() error {
	if err := c.failure.Load(); err != nil && !c.bound.Load() {
		return fmt.Errorf("%q: %w", c.text, *err)
	}
	return nil
}

// resolve returns the field at the end of a path.
func resolve(t *jfr.Type, path []string) (*jfr.Field, error) {
	var field *jfr.Field
	for _, name := range path {
		if field != nil && (field.Array || t.Simple || len(t.Fields) == 0) {
			if t.Simple && !field.Array && t.Fields[0].Name == name {
				return field, nil
			}
			return nil, fmt.Errorf("%q has no field %q", field.Name, name)
		}
		if field = t.Field(name); field == nil {
			var known []string
			for _, f := range t.Fields {
				known = append(known, f.Name)
			}
			return nil, fmt.Errorf("%q has no field %q%s", t.Name, name, names.Hint(name, slices.Values(known)))
		}
		t = field.Type
	}
	return field, nil
}

// follow returns the value at the end of a path. A struct of one field is that field.
func follow(v jfr.Value, path []string) jfr.Value {
	for i, name := range path {
		if i == 0 || v.Kind() == jfr.Struct || v.Kind() == jfr.Null || v.Descriptor().Name != name {
			v = v.Field(name)
		}
	}
	return v
}

// comparison reads the condition's value as the field's kind.
func (c *Condition) comparison(field *jfr.Field) (func(jfr.Value) int, error) {
	kind := field.ElementKind()
	switch {
	case kind == jfr.String:
		text, err := enumText(field.Type, c.value)
		return func(v jfr.Value) int { return strings.Compare(string(v.Bytes()), text) }, err
	case c.value == "null":
		return nil, nil
	case kind == jfr.Bool:
		want, err := strconv.ParseBool(c.value)
		if err != nil {
			return nil, fmt.Errorf("%q is neither true nor false", c.value)
		}
		return func(v jfr.Value) int { return strings.Compare(strconv.FormatBool(v.Bool()), strconv.FormatBool(want)) }, nil
	case kind == jfr.Duration:
		want, err := parseDuration(c.value)
		return func(v jfr.Value) int { return cmp.Compare(v.Duration(), want) }, err
	case kind == jfr.Time:
		want, err := ParseTime(c.value, time.Now())
		return func(v jfr.Value) int { return v.Time().Compare(want) }, err
	case kind != jfr.Struct:
		return compareNumber(c.value, field)
	case field.Type.Name == jfr.ThreadType:
		want, err := strconv.ParseInt(c.value, 10, 64)
		return func(v jfr.Value) int {
			id, name := v.Thread()
			if err != nil {
				return strings.Compare(name, c.value)
			}
			return cmp.Compare(id, want)
		}, nil
	}
	return nil, fmt.Errorf("%q is a struct: name one of its fields after a dot", field.Name)
}

// enumText lets an enum's value be given by its name as well as by its label.
func enumText(t *jfr.Type, value string) (string, error) {
	known := []string{"unknown", "null"}
	values := t.EnumValues()
	for _, v := range values {
		if known = append(known, v.Name, v.Text); v.Name == value {
			return v.Text, nil
		}
	}
	if len(values) > 0 && !slices.Contains(known, value) {
		return "", fmt.Errorf("%q has no value %q%s", t.Name, value, names.Hint(value, slices.Values(known)))
	}
	return value, nil
}

func compareNumber(text string, field *jfr.Field) (func(jfr.Value) int, error) {
	_, isPercentage := field.Meaning("Percentage")
	if percent, ok := strings.CutSuffix(text, "%"); ok && isPercentage {
		text = percent + "e-2"
	}
	base := 10
	if strings.Contains(text, "0x") {
		base = 0
	}
	exact, isInteger := new(big.Int).SetString(text, base)
	width := 64
	if field.Type.Name == "float" {
		width = 32
	}
	float, err := strconv.ParseFloat(text, width)
	if isInteger {
		float, _ = exact.Float64()
	} else if _, isAmount := field.Meaning("DataAmount"); err != nil {
		size, err := setting.ParseSize(text)
		if err != nil || !isAmount {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		float = float64(size)
	}
	return func(v jfr.Value) int {
		switch {
		case isInteger && v.Kind() == jfr.Int && exact.IsInt64():
			return cmp.Compare(v.Int(), exact.Int64())
		case isInteger && v.Kind() == jfr.Uint && exact.IsUint64():
			return cmp.Compare(v.Uint(), exact.Uint64())
		}
		return cmp.Compare(v.Float(), float)
	}, nil
}

func parseDuration(s string) (time.Duration, error) {
	if rest, negative := strings.CutPrefix(s, "-"); negative {
		d, err := setting.ParseTimespan(rest)
		return -d, err
	}
	return setting.ParseTimespan(s)
}

package query

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Condition compares a field with a value. With arrays on the way, it holds if it does
// for any element, and "!=" holds if no element is equal.
type Condition struct {
	text, operator, value string
	path                  *Path
	// quoted says that the value is plain text, whatever it looks like.
	quoted bool

	fit fit
	// doubt is what the value may have been meant as. It is an error if no event has the value.
	doubt    string
	occurred atomic.Bool
	// joined holds the fields of further conditions that the value seems to be followed by.
	joined  []string
	misread atomic.Bool
}

var (
	conditionForm = regexp.MustCompile(`(?s)^([^=!<>]+)(!==?|<>|<=|>=|={1,3}|<|>)(.*)$`)
	nextCondition = regexp.MustCompile(`(?i)(?:[,;&|]|\s(?:and|or)\s|\s)\s*(@?[\pL_][\pL\pN_]*)[\pL\pN_.]*\s*(?:[=<>]|!=)`)
)

// ParseCondition reads "field=value". The field may be a path such as tenant.name
// or @labels.pod, the operator may also be !=, <>, <, <=, > or >=, and the value may
// be in quotes.
func ParseCondition(text string) (*Condition, error) {
	parts := conditionForm.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf(`%q is not a condition such as "path=/cart" or "size>1MiB"`, text)
	}
	c := &Condition{text: text, path: newPath(parts[1]), value: strings.TrimSpace(parts[3])}
	c.operator = cmp.Or(map[string]string{"<>": "!=", "!==": "!=", "==": "=", "===": "="}[parts[2]], parts[2])
	if inner, ok := unquote(c.value); ok {
		c.value, c.quoted = inner, true
		return c, nil
	}
	for _, next := range nextCondition.FindAllStringSubmatch(c.value, -1) {
		c.joined = append(c.joined, next[1])
	}
	switch {
	case c.value == "" || c.orders():
	case len(c.joined) > 0:
		c.doubt = errJoined.Error()
	case strings.ContainsAny(parts[3][:1], "=<>~"):
		c.doubt = "the operators are =, !=, <, <=, > and >="
	case strings.ContainsAny(c.value[:1]+c.value[len(c.value)-1:], `"'`):
		c.doubt = "its quotes do not match"
	case strings.ContainsAny(c.value, "“”‘’"):
		c.doubt = "its quotes are curly"
	case strings.ContainsAny(c.value, ",|"):
		c.doubt = "values are not lists"
	case strings.HasPrefix(c.value, "*") || strings.HasSuffix(c.value, "*"):
		c.doubt = "values are not globs"
	}
	return c, nil
}

var errJoined = errors.New("give each condition a --where of its own")

// unquote takes Go's escapes in double quotes, and the text as it stands in single ones.
func unquote(s string) (string, bool) {
	if len(s) < 2 || s[0] != s[len(s)-1] || s[0] != '"' && s[0] != '\'' {
		return "", false
	}
	if text, err := strconv.Unquote(s); err == nil && s[0] == '"' {
		return text, true
	}
	inner := s[1 : len(s)-1]
	return inner, !strings.Contains(inner, s[:1])
}

func (c *Condition) orders() bool    { return c.operator != "=" && c.operator != "!=" }
func (c *Condition) wantsNull() bool { return c.value == "null" && !c.quoted }

// holds says whether an order meets the operator, with "!=" taken for "=". Its callers
// negate the answer for all elements at once.
func (c *Condition) holds(order order) bool {
	switch c.operator {
	case "<":
		return order == less
	case "<=":
		return order == less || order == equal
	case ">":
		return order == greater
	case ">=":
		return order == greater || order == equal
	}
	if order == equal && c.doubt != "" {
		c.occurred.Store(true)
	}
	return order == equal
}

// bind returns the test for a type, or nil if none of its events can pass.
func (c *Condition) bind(chunk *jfr.Chunk, t *jfr.Type) test {
	for _, name := range c.joined {
		if name == LabelsKey || t.Field(name) != nil {
			c.misread.Store(true)
			return nil
		}
	}
	negated := c.operator == "!="
	if key, isLabel := c.path.label(); isLabel {
		c.fit.note(nil)
		label, has := chunk.Recording.Labels[key]
		if matches := has && c.holds(c.textComparison()([]byte(label))) || !has && c.wantsNull() && c.holds(equal); matches == negated {
			return nil
		}
		return func(jfr.Event) bool { return true }
	}
	route := c.path.In(t)
	if route == nil {
		return nil
	}
	compare, err := c.comparison(route)
	// Any value can be ordered beside text, so that is no excuse for one that misfits a number.
	if ordersText := c.orders() && !c.quoted && route.Field.ElementKind() == jfr.String; err != nil || !ordersText {
		c.fit.note(err)
	}
	if err != nil {
		return nil
	}
	matches := func(v jfr.Value) bool {
		if v.Kind() == jfr.Null {
			return c.wantsNull() && c.holds(equal)
		}
		return c.holds(compare(v))
	}
	return func(e jfr.Event) bool { return anyEnd(e.Value(), route.steps, matches) != negated }
}

// misfit reports a condition that cannot mean what it says.
func (c *Condition) misfit() error {
	switch {
	case c.misread.Load():
		return fmt.Errorf("%q: %w, or put the value in quotes", c.text, errJoined)
	case c.fit.err() != nil:
		return fmt.Errorf("%q: %w", c.text, c.fit.err())
	case c.doubt != "" && c.fit.suited.Load() && !c.occurred.Load():
		return fmt.Errorf("%q: no event has the value %q: %s, or put the value in quotes", c.text, c.value, c.doubt)
	}
	return nil
}

package query

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/setting"
)

// An order says how a recorded value stands to a condition's.
type order int

const (
	less order = iota - 1
	equal
	greater
	unordered // as NaN, or a word beside a number
)

func orderOf[T cmp.Ordered](a, b T) order { return order(cmp.Compare(a, b)) }

func sameOrNot(same bool) order {
	if same {
		return equal
	}
	return unordered
}

var hashForm = regexp.MustCompile(`^[0-9a-fA-F]{16}$`)

// A comparison takes a value that is not null.
type comparison func(jfr.Value) order

// comparison reads the condition's value as the kind of the field at a route's end.
func (c *Condition) comparison(r *Route) (comparison, error) {
	switch kind := r.Field.ElementKind(); {
	case r.Field.IsWithheld():
		return nil, fmt.Errorf("%q is withheld: the recording does not have its values", r.Field.Name)
	case r.Field.IsHashed() && !c.wantsNull() && (c.orders() || !hashForm.MatchString(c.value)):
		return nil, fmt.Errorf("%q is recorded as a hash: use = or != with a hash, which is 16 hex digits", r.Field.Name)
	case c.wantsNull() && c.orders():
		return nil, errors.New("null has no order")
	case c.wantsNull() && kind != jfr.String:
		return func(jfr.Value) order { return unordered }, nil
	case kind == jfr.String:
		return c.stringComparison(r)
	case kind == jfr.Bool:
		want, err := strconv.ParseBool(c.value)
		if err != nil || c.orders() {
			return nil, fmt.Errorf("%q is true or false, and has no order", r.Field.Name)
		}
		return func(v jfr.Value) order { return sameOrNot(v.Bool() == want) }, nil
	case kind == jfr.Duration:
		want, err := parseDuration(c.value)
		return func(v jfr.Value) order { return orderOf(v.Duration(), want) }, err
	case kind == jfr.Time:
		want, err := ParseTime(c.value, time.Now())
		return func(v jfr.Value) order { return order(v.Time().Compare(want)) }, err
	case kind != jfr.Struct:
		return compareNumber(c.value, r.Field)
	case r.Field.Type.Name == jfr.ThreadType:
		want, err := strconv.ParseInt(c.value, 10, 64)
		compareName := c.textComparison()
		return func(v jfr.Value) order {
			id, name := v.ThreadFields()
			if err != nil || c.quoted {
				return compareName(name.Bytes())
			}
			return orderOf(id.Int(), want)
		}, nil
	case hasJavaName(r.Field.Type):
		compareName := c.javaNameComparison()
		return func(v jfr.Value) order { return compareName(v.Field("name")) }, nil
	}
	return nil, fmt.Errorf("%q is a struct: name one of its fields after a dot", r.Field.Name)
}

func (c *Condition) stringComparison(r *Route) (comparison, error) {
	digits := map[string]int{"traceid": 32, "spanid": 16}[r.Field.Annotations.Text(jfr.CatalogTypeAnnotation)]
	switch {
	case c.wantsNull():
	case r.Field.IsHashed():
		return func(v jfr.Value) order { return sameOrNot(strings.EqualFold(v.Text(), c.value)) }, nil
	case digits > 0:
		id := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(c.value, "-", "")), "0x")
		if _, err := hex.DecodeString(id); err != nil || len(id) != digits {
			return nil, fmt.Errorf("%q is not an id of %d hex digits", c.value, digits)
		}
		return func(v jfr.Value) order { return orderOf(string(v.Bytes()), id) }, nil
	case r.wrapper != nil && len(r.wrapper.EnumValues()) > 0:
		return c.enumComparison(r.wrapper)
	case hasJavaName(r.owner) && r.owner.Fields[r.steps[len(r.steps)-1]].Name == "name":
		return c.javaNameComparison(), nil
	}
	compare := c.textComparison()
	return func(v jfr.Value) order { return compare(v.Bytes()) }, nil
}

func hasJavaName(t *jfr.Type) bool {
	return t.Name == "java.lang.Class" || t.Name == "jdk.types.Package"
}

// javaNameComparison takes java.lang.String for the java/lang/String that a JVM records.
func (c *Condition) javaNameComparison() comparison {
	dotted := func(name string) string { return strings.ReplaceAll(name, "/", ".") }
	want := dotted(c.value)
	return func(v jfr.Value) order { return orderOf(dotted(v.Text()), want) }
}

// enumComparison takes a value by its label, which is what print shows, or else by its
// name or an earlier one. Values are in the order of their numbers.
func (c *Condition) enumComparison(t *jfr.Type) (comparison, error) {
	values := t.EnumValues()
	known, numbers := []string{jfr.UnknownText(values)}, map[string]int32{}
	for _, v := range values {
		known, numbers[v.Text] = append(known, v.Name, v.Text), v.Number
	}
	want, declared := numbers[c.value]
	if i := slices.IndexFunc(values, func(v jfr.EnumValue) bool { return v.Name == c.value || slices.Contains(v.EarlierNames(), c.value) }); i >= 0 && !declared {
		want, declared = values[i].Number, true
	}
	if !declared && c.value != known[0] {
		return nil, fmt.Errorf("%q has no value %q%s", t.Name, c.value, names.Hint(c.value, slices.Values(known)))
	}
	return func(v jfr.Value) order {
		number, ok := numbers[string(v.Bytes())]
		if !ok || !declared {
			return sameOrNot(ok == declared)
		}
		return orderOf(number, want)
	}, nil
}

func compareNumber(text string, field *jfr.Field) (comparison, error) {
	_, isPercentage := field.Meaning("Percentage")
	if percent, ok := strings.CutSuffix(text, "%"); ok && isPercentage {
		text = strings.TrimSpace(percent) + "e-2"
	}
	base, width := 10, 64
	if strings.Contains(strings.ToLower(text), "0x") {
		base = 0
	}
	if field.Type.Name == "float" {
		width = 32
	}
	exact, isInteger := new(big.Int).SetString(text, base)
	float, err := strconv.ParseFloat(text, width)
	if isInteger {
		float, _ = exact.Float64()
	} else if unit, isAmount := field.Meaning("DataAmount"); err != nil {
		size, err := setting.ParseSize(text)
		if err != nil || !isAmount {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		float = float64(size)
		if unit == "BITS" {
			float *= 8
		}
	}
	return func(v jfr.Value) order {
		switch {
		case isInteger && v.Kind() == jfr.Int && exact.IsInt64():
			return orderOf(v.Int(), exact.Int64())
		case isInteger && v.Kind() == jfr.Uint && exact.IsUint64():
			return orderOf(v.Uint(), exact.Uint64())
		case math.IsNaN(v.Float()) || math.IsNaN(float):
			return sameOrNot(math.IsNaN(v.Float()) && math.IsNaN(float))
		}
		return orderOf(v.Float(), float)
	}, nil
}

func parseDuration(s string) (time.Duration, error) {
	if rest, negative := strings.CutPrefix(s, "-"); negative {
		d, err := setting.ParseTimespan(rest)
		return -d, err
	}
	return setting.ParseTimespan(s)
}

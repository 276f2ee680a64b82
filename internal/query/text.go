package query

import (
	"bytes"
	"cmp"
	"math/big"
	"regexp"

	"github.com/eventgen/eventgen/text/setting"
)

// textComparison compares strings and labels. They are equal only letter for letter.
// Beside a number, a size or a duration they are ordered as such, and those that are none
// have no order. Else they are ordered as people would, with v1.10 after v1.9, and beside
// a value in quotes, by their bytes.
func (c *Condition) textComparison() func([]byte) order {
	want := []byte(c.value)
	if !c.orders() {
		return func(text []byte) order { return sameOrNot(bytes.Equal(text, want)) }
	}
	if c.quoted {
		return func(text []byte) order { return order(bytes.Compare(text, want)) }
	}
	limit, ok := parseQuantity(c.value)
	if !ok {
		return func(text []byte) order { return order(compareNaturally(text, want)) }
	}
	return func(text []byte) order {
		q, ok := parseQuantity(string(text))
		switch {
		case ok && q.isDuration == limit.isDuration:
			return order(q.amount.Cmp(limit.amount))
		case version.Match(text) && version.Match(want):
			return order(compareNaturally(text, want))
		}
		return unordered
	}
}

type quantity struct {
	amount     *big.Rat
	isDuration bool
}

var (
	decimal = regexp.MustCompile(`^[-+]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})([eE][-+]?\d{1,2})?$`)
	version = regexp.MustCompile(`^\d+(\.\d+)*$`)
)

func parseQuantity(s string) (quantity, bool) {
	const maxLength = 90
	if len(s) > maxLength {
		return quantity{}, false
	}
	if decimal.MatchString(s) {
		amount, ok := new(big.Rat).SetString(s)
		return quantity{amount: amount}, ok
	}
	if d, err := parseDuration(s); err == nil {
		return quantity{big.NewRat(int64(d), 1), true}, true
	}
	size, err := setting.ParseSize(s)
	return quantity{amount: big.NewRat(size, 1)}, err == nil
}

// compareNaturally compares runs of digits as numbers, and all else by bytes.
func compareNaturally(a, b []byte) int {
	digits := func(s []byte) (number, rest []byte) {
		rest = bytes.TrimLeft(s, "0123456789")
		return s[:len(s)-len(rest)], rest
	}
	for len(a) > 0 && len(b) > 0 {
		x, afterX := digits(a)
		y, afterY := digits(b)
		difference := cmp.Compare(a[0], b[0])
		if len(x) > 0 && len(y) > 0 {
			x, y = bytes.TrimLeft(x, "0"), bytes.TrimLeft(y, "0")
			difference, a, b = cmp.Or(cmp.Compare(len(x), len(y)), bytes.Compare(x, y)), afterX, afterY
		} else {
			a, b = a[1:], b[1:]
		}
		if difference != 0 {
			return difference
		}
	}
	return cmp.Compare(len(a), len(b))
}

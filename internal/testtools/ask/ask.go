// Package ask puts the questions of tests to recordings.
package ask

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
)

// Open returns a query that is closed when the test ends.
func Open(t *testing.T, filter *query.Filter, paths ...string) *query.Query {
	t.Helper()
	q, err := query.Open(paths, nil, filter)
	tt.Check(t, err)
	t.Cleanup(func() { tt.Check(t, q.Close()) })
	return q
}

// Only selects events by their types, or with none given, all.
func Only(types ...string) *query.Filter { return &query.Filter{Events: types} }

// Where selects events by conditions.
func Where(conditions ...string) *query.Filter {
	f := &query.Filter{}
	for _, text := range conditions {
		f.Where = append(f.Where, tt.Must(query.ParseCondition(text)))
	}
	return f
}

// Render returns what a renderer makes of sound recordings.
func Render(t *testing.T, renderer func(io.Writer, *query.Query) error, q *query.Query) string {
	t.Helper()
	var out strings.Builder
	tt.Check(t, errors.Join(renderer(&out, q), q.Err(), q.Unmatched()))
	return out.String()
}

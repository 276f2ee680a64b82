package query

import (
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

func open(t *testing.T, filter *Filter, paths ...string) *Query {
	t.Helper()
	q, err := Open(paths, nil, filter)
	tt.Check(t, err)
	t.Cleanup(func() { tt.Check(t, q.Close()) })
	return q
}

// where returns a filter for a type, or for all if that is "".
func where(eventType string, conditions ...string) *Filter {
	f := &Filter{}
	if eventType != "" {
		f.Events = []string{eventType}
	}
	for _, text := range conditions {
		f.Where = append(f.Where, tt.Must(ParseCondition(text)))
	}
	return f
}

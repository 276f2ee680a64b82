package view

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/internal/names"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Filter selects events. The zero value selects all.
type Filter struct {
	// Events are globs for full or short names, and Categories for any part of a
	// category path. An event must match one of each list that is not empty.
	Events, Categories []string
	// An event must last until Since, and start before Until.
	Since, Until time.Time
	MinDuration  time.Duration
	Where        []*Condition

	// fields are further paths that some event type must have.
	fields []string
}

// forType returns what events of a type must pass, and false if none can.
func (f *Filter) forType(c *jfr.Chunk, t *jfr.Type) ([]test, bool) {
	if !f.names(t.Name) && (len(f.Events) > 0 || isBookkeeping(c, t)) {
		return nil, false
	}
	if len(f.Categories) > 0 && !slices.ContainsFunc(f.Categories, func(pattern string) bool { return inCategory(pattern, t.Category()) }) {
		return nil, false
	}
	var tests []test
	for _, condition := range f.Where {
		test := condition.bind(c, t)
		if test == nil {
			return nil, false
		}
		tests = append(tests, test)
	}
	return tests, true
}

func (f *Filter) names(event string) bool {
	return slices.ContainsFunc(f.Events, func(pattern string) bool { return names.Matches(pattern, event) })
}

func inCategory(pattern string, category []string) bool {
	return slices.ContainsFunc(category, func(part string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(part))
		return matches || strings.EqualFold(pattern, part)
	})
}

func (f *Filter) passes(e *event) bool {
	if f.MinDuration > 0 && e.duration < f.MinDuration ||
		!f.Since.IsZero() && time.Unix(0, e.start).Add(e.duration).Before(f.Since) ||
		!f.Until.IsZero() && !time.Unix(0, e.start).Before(f.Until) {
		return false
	}
	for _, test := range e.class.tests {
		if !test(e) {
			return false
		}
	}
	return true
}

// unmatched reports the names in the filter that no declared type has. They are
// slips, and silence would pass for an answer.
func (f *Filter) unmatched(types map[string]declaration, labels []string) error {
	all := slices.Sorted(maps.Keys(types))
	var categories, fields []string
	for name, d := range types {
		if categories = append(categories, d.category...); len(f.Events) == 0 || f.names(name) {
			fields = append(fields, d.fields...)
		}
	}
	var errs []error
	for _, pattern := range f.Events {
		if !slices.ContainsFunc(all, func(name string) bool { return names.Matches(pattern, name) }) {
			errs = append(errs, fmt.Errorf("no event type matches %q; the nearest is %q", pattern, names.NearestEvent(pattern, all)))
		}
	}
	for _, pattern := range f.Categories {
		if !inCategory(pattern, categories) {
			errs = append(errs, fmt.Errorf("no category matches %q%s", pattern, names.Hint(pattern, slices.Values(categories))))
		}
	}
	paths := slices.Clone(f.fields)
	for _, c := range f.Where {
		if err := c.misfit(); err != nil {
			errs = append(errs, err)
		} else if !c.bound.Load() {
			paths = append(paths, strings.Join(c.path, "."))
		}
	}
	for _, p := range paths {
		switch first, rest, _ := strings.Cut(p, "."); {
		case first == labelsKey && !slices.Contains(labels, rest):
			errs = append(errs, fmt.Errorf("no recording has a label %q%s", rest, names.Hint(rest, slices.Values(labels))))
		case first != labelsKey && !slices.Contains(fields, first):
			errs = append(errs, fmt.Errorf("none of the event types has a field %q%s", first, names.Hint(first, slices.Values(fields))))
		}
	}
	return errors.Join(errs...)
}

// ParseTime reads a time in RFC 3339, a local date with or without a time of day,
// or a duration, which counts back from now.
func ParseTime(s string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(s, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	if ago, err := parseDuration(s); err == nil {
		return now.Add(-ago.Abs()), nil
	}
	return time.Time{}, fmt.Errorf(`%q is not a time such as "2027-01-02T15:04:05Z" or "2027-01-02 15:04", or an age such as "10m"`, s)
}

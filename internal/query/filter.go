package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
)

// A Filter selects events. The zero value selects all.
type Filter struct {
	// Events are globs for full or short names, and Categories for any part of a
	// category path. An event must match one of each list that is not empty.
	Events, Categories []string
	// WithTwins lets an event's name also select the types under which it is listed in flight and recorded as abandoned.
	WithTwins bool
	// An event must last until Since, and start before Until.
	Since, Until time.Time
	MinDuration  time.Duration
	Where        []*Condition
}

// IsEmpty reports whether the filter selects all.
func (f *Filter) IsEmpty() bool {
	return !f.ChoosesEvents() && !f.limitsTime()
}

// ChoosesEvents reports whether the filter asks for more than a stretch of time.
func (f *Filter) ChoosesEvents() bool {
	return len(f.Events)+len(f.Categories)+len(f.Where) > 0 || f.MinDuration > 0
}

// Overlaps reports whether Since and Until leave some of an interval, in Unix nanoseconds.
func (f *Filter) Overlaps(start, end int64) bool {
	return (f.Since.IsZero() || !time.Unix(0, end).Before(f.Since)) && (f.Until.IsZero() || time.Unix(0, start).Before(f.Until))
}

func (f *Filter) limitsTime() bool {
	return !f.Since.IsZero() || !f.Until.IsZero() || f.MinDuration > 0
}

// A test says whether an event of one type passes a part of the filter.
type test func(jfr.Event) bool

// testsFor returns what events of a type must pass, and false if none can.
func (f *Filter) testsFor(c *fileset.Chunk, t *jfr.Type) ([]test, bool) {
	if !f.Names(t) && (len(f.Events) > 0 || c.IsBookkeeping(t)) {
		return nil, false
	}
	if len(f.Categories) > 0 && !slices.ContainsFunc(f.Categories, func(pattern string) bool { return inCategory(pattern, t.Category()) }) {
		return nil, false
	}
	var tests []test
	if f.limitsTime() {
		tests = append(tests, f.passesTime)
	}
	possible := true
	for _, condition := range f.Where { // each must see the type, to know whether it suits any
		test := condition.bind(c.Chunk, t)
		tests, possible = append(tests, test), possible && test != nil
	}
	return tests, possible
}

// Names reports whether the filter's Events select a type.
func (f *Filter) Names(t *jfr.Type) bool {
	return f.names(t.Name, t.Annotations.Was()) || f.WithTwins && slices.ContainsFunc(f.Events, func(pattern string) bool { return NamesTypeOrOriginal(pattern, t) })
}

// NamesTypeOrOriginal reports whether a pattern fits a type, or the event of which that is a twin.
func NamesTypeOrOriginal(pattern string, t *jfr.Type) bool {
	original := t.NamesOfOriginal()
	return names.Matches(pattern, t.Name, t.Annotations.Was()...) || original != nil && names.Matches(pattern, original[0], original[1:]...)
}

func (f *Filter) names(event string, was []string) bool {
	return slices.ContainsFunc(f.Events, func(pattern string) bool { return names.Matches(pattern, event, was...) })
}

func inCategory(pattern string, category []string) bool {
	return slices.ContainsFunc(category, func(part string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(part))
		return matches || strings.EqualFold(pattern, part)
	})
}

func (f *Filter) passesTime(e jfr.Event) bool {
	nanos, duration := e.Interval()
	start := time.Unix(0, nanos)
	return (f.MinDuration == 0 || duration >= f.MinDuration) &&
		(f.Since.IsZero() || !start.Add(duration).Before(f.Since)) &&
		(f.Until.IsZero() || start.Before(f.Until))
}

// unmatched reports the parts of the filter, and the further paths, that fit nothing that
// is declared. They are slips, and silence would pass for an answer.
func (f *Filter) unmatched(known *declarations, paths []*Path) error {
	all := slices.Sorted(maps.Keys(known.types))
	var categories, fields []string
	for name, d := range known.types {
		categories = append(categories, d.category...)
		if len(f.Events) == 0 || f.names(name, d.was) {
			fields = slices.AppendSeq(fields, maps.Keys(d.fields))
		}
	}
	var errs []error
	for _, pattern := range f.Events {
		if !slices.ContainsFunc(all, func(name string) bool { return names.Matches(pattern, name, known.types[name].was...) }) {
			errs = append(errs, fmt.Errorf("no event type matches %q; the nearest is %q", pattern, names.NearestEvent(pattern, all)))
		}
	}
	for _, pattern := range f.Categories {
		if !inCategory(pattern, categories) {
			errs = append(errs, fmt.Errorf("no category matches %q%s", pattern, names.Hint(pattern, slices.Values(categories))))
		}
	}
	for _, c := range f.Where {
		errs = append(errs, cmp.Or(c.path.unmatched(fields, known.labels), c.misfit()))
	}
	for _, p := range paths {
		errs = append(errs, p.unmatched(fields, known.labels))
	}
	return errors.Join(errs...)
}

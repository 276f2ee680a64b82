// Package flighttest records events inside a test, and gives them back at once.
//
//	rec := flighttest.Record(t)
//	serve("/cart")
//	requests := flighttest.Events[events.EventRequest](rec)
package flighttest

import (
	"bytes"
	"testing"

	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
)

// A Recording lasts until its test ends.
type Recording struct {
	t   testing.TB
	rec *flight.Recording
}

const ringSize = 64 << 20

// Record starts a recording in memory with every event enabled, and with no
// threshold or throttle. It has the values of sensitive fields. Periodic events come only from [Recording.Fire]. The
// settings, as flight.ParseSettings reads them, apply on top of that.
//
// A recording sees the events of the whole process, so a test that records cannot
// be parallel. Record fails one that is, and t.Parallel panics after it.
func Record(t testing.TB, settings ...string) *Recording {
	t.Helper()
	if !forbidParallel(t) {
		t.Fatal("flighttest: a parallel test would see the events of others; remove t.Parallel from this test and its parents")
	}
	options := flight.Options{Name: t.Name(), MaxSize: ringSize, Sensitive: flight.Show}
	for _, s := range [][2]string{{"enabled", "true"}, {"threshold", "0"}, {"throttle", "off"}, {"period", "infinity"}, {"retain", "false"}} {
		options.Settings = append(options.Settings, flight.Setting{Event: "*", Name: s[0], Value: s[1], Optional: true})
	}
	for _, text := range settings {
		more, err := flight.ParseSettings(text)
		check(t, err)
		options.Settings = append(options.Settings, more...)
	}
	rec, err := flight.Start(options)
	check(t, err)
	t.Cleanup(func() {
		if err := rec.Stop(); err != nil {
			t.Error("flighttest:", err)
		}
	})
	return &Recording{t, rec}
}

// forbidParallel borrows the one guard that package testing has for state that a
// whole process shares.
func forbidParallel(t testing.TB) (ok bool) {
	defer func() { ok = recover() == nil }()
	t.Setenv("EVENTGEN_FLIGHTTEST", "1")
	return true
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal("flighttest:", err)
	}
}

// Fire runs the callbacks of the periodic events that a name or a glob selects.
func (r *Recording) Fire(pattern string) {
	r.t.Helper()
	check(r.t, r.rec.Fire(pattern))
}

// Events returns every event of a generated type that has been committed since
// Record, in order of start time. It fails the test if any is missing.
func Events[E any, P event.Loadable[E]](r *Recording) []E {
	r.t.Helper()
	var file bytes.Buffer
	check(r.t, r.rec.Dump(&file))
	if stats := r.rec.Stats(); stats.Overwritten+stats.Lost > 0 {
		r.t.Fatalf("flighttest: %d events did not fit the 64 MiB of the recording, and %d were too large", stats.Overwritten, stats.Lost)
	}
	var events []E
	for e, err := range flight.Read[E, P](&file) {
		check(r.t, err)
		events = append(events, e)
	}
	return events
}

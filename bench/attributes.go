package main

import (
	"os"
	"path/filepath"

	"github.com/eventgen/eventgen/bench/events"
	"github.com/eventgen/eventgen/runtime/flight"
)

func commitSecret(n int) {
	for i := range n {
		var e events.EventSecret
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitVisit(n int) {
	user := events.InternUser(events.User{Email: text})
	for range n {
		var e events.EventVisit
		e.SetUser(user)
		e.Commit()
	}
}

func commitNewVisit(n int) {
	for range n {
		misses++
		var e events.EventVisit
		e.SetUser(events.InternUser(events.User{Email: text, Tier: int32(misses)}))
		e.Commit()
	}
}

// attributeSuite times what sensitive and retain cost, beside the same event without them.
func attributeSuite() {
	with := func(form flight.Disclosure) flight.Options {
		return flight.Options{MaxSize: ring.MaxSize, Sensitive: form}
	}
	retaining := flight.Options{MaxSize: ring.MaxSize, Settings: must(flight.ParseSettings("Secret#retain=true"))}
	header("Work, in a 64 MiB ring", "ns", "Allocations", "ns without the attribute", "Ratio", "Target")
	for _, c := range []struct {
		name        string
		options     flight.Options
		work, plain func(int)
		targets     []float64
	}{
		{"A sensitive string, withheld", with(flight.Omit), commitSecret, commitInstant, []float64{1.05}},
		{"The same, shown", with(flight.Show), commitSecret, commitInstant, nil},
		{"The same, hashed", with(flight.Hash), commitSecret, commitInstant, nil},
		{"A reference to a value with a sensitive string, withheld", with(flight.Omit), commitVisit, commitReference, []float64{1.1}},
		{"The same, shown", with(flight.Show), commitVisit, commitReference, nil},
		{"The same, hashed", with(flight.Hash), commitVisit, commitReference, nil},
		{"Interning a new such value, and a commit, withheld", with(flight.Omit), commitNewVisit, commitInternMiss, nil},
		{"The same, hashed", with(flight.Hash), commitNewVisit, commitInternMiss, nil},
		{"A retained event", retaining, commitSecret, commitInstant, []float64{1.25}},
	} {
		stop := record(c.options)
		costs := race(inGo(c.work), inGo(c.plain))
		stop()
		ratio := costs[0].wall / costs[1].wall
		row(c.name, figure(costs[0].wall), allocations(costs[0]), figure(costs[1].wall), figure(ratio), verdicts(ratio, c.targets))
	}

	header("Ten million events to a folder", "Retained, million/s", "Not retained")
	rate := func(work func(int)) func() float64 {
		return func() float64 {
			retaining.Dir = must(os.MkdirTemp(scratch, ""))
			defer os.RemoveAll(retaining.Dir)
			return 10 / seconds(func() { defer record(retaining)(); work(10_000_000) })
		}
	}
	retained, ordinary := medians(5, rate(commitSecret), rate(commitInstant))
	row("From one goroutine", figure(retained), figure(ordinary))

	header("`scrub`", "Seconds", "JDK 25's `jfr scrub`, which removes only events", "Times as fast", "Target")
	for _, size := range []struct {
		name   string
		events int
	}{{"28,000", 28_000}, {"five million", 5_000_000}} {
		path, _ := makeFile(mixed(size.events))
		out := filepath.Join(scratch, "scrubbed.jfr")
		timeOf := func(program string, args ...string) func() float64 {
			return func() float64 {
				defer os.Remove(out)
				took, _ := execute("", program, args...)
				return took
			}
		}
		theirs := timeOf(filepath.Join(jdk(), "jfr"), "scrub", "--exclude-events", "bench.Traced", path, out)
		for _, what := range [][2]string{{"a type", "--events=Traced"}, {"a field", "--fields=text"}} {
			ours, peer := medians(5, timeOf(eventgen(), "scrub", "--out", out, what[1], path), theirs)
			row("Removing "+what[0]+" from "+size.name+" mixed events", figure(ours), figure(peer), figure(peer/ours), atLeast(peer/ours, 2))
		}
	}
}

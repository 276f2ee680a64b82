package main

import (
	"io"
	"sync/atomic"

	"github.com/eventgen/eventgen/bench/events"
	"github.com/eventgen/eventgen/runtime/counter"
	"github.com/eventgen/eventgen/runtime/verbose"
)

func outputSuite() {
	header("Work", "ns", "Beside", "Ratio", "Target")
	pair := func(name string, work func(int), beside string, other func(int), target float64) {
		c := race(inGo(work), inGo(other))
		ratio, verdict := c[0].wall/c[1].wall, ""
		if target > 0 {
			verdict = atMost(ratio, target)
		}
		row(name, figure(c[0].wall), figure(c[1].wall)+" ns for "+beside, figure(ratio), verdict)
	}
	stop := record(ring)
	events.HookProbed(func(events.EventProbed) {})()
	pair("A commit with an unattached probe, whose hook was removed", commitProbed, "one with neither", commitInstant, 1.05)
	remove := events.HookProbed(func(events.EventProbed) {})
	pair("A commit with an empty hook", commitProbed, "one with none", commitInstant, 0)
	remove()
	stop()

	log := must(verbose.Open(verbose.Options{Agents: []verbose.Agent{verbose.ToWriter(io.Discard)}}, events.VerboseLine()))
	pair("A verbose line: the time and four fields", commitLine, "zerolog", logZerolog, 1)
	check(log.Close())

	hits, plain := new(counter.Monotonic[int64]), new(atomic.Int64)
	pair("A counter's `Add`", func(n int) {
		for range n {
			hits.Add(1)
		}
	}, "an atomic add", func(n int) {
		for range n {
			plain.Add(1)
		}
	}, 0)
}

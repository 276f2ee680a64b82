package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
)

// A shape is a kind of event, with the command for its twin in Peer.java.
type shape struct {
	name    string
	work    func(int)
	command string
}

var comparisonColumns = []string{"Work, in a 64 MiB ring", "ns", "CPU ns", "Allocations", "JFR ns", "JFR CPU ns", "Ratio", "Target"}

func allocations(c cost) string { return fmt.Sprintf("%.1f", c.allocations) }

func compare(s shape, recordings int, targets ...float64) {
	ours, theirs := against(s.work, s.command, recordings)
	ratio := ours.wall / theirs.wall
	row(s.name, figure(ours.wall), figure(ours.cpu), allocations(ours), figure(theirs.wall), figure(theirs.cpu), figure(ratio), verdicts(ratio, targets))
}

func verdicts(v float64, targets []float64) string {
	var list []string
	for _, target := range targets {
		list = append(list, atMost(v, target))
	}
	return strings.Join(list, "; ")
}

func alone(name string, work func(int), targets ...float64) {
	defer record(ring)()
	c := race(inGo(work))[0]
	row(name, figure(c.wall), figure(c.cpu), allocations(c), verdicts(c.wall, targets))
}

var traceID, spanID = [16]byte{1}, [8]byte{2}

func shapeSuite() {
	header(comparisonColumns...)
	for _, s := range []shape{
		{"No field", commitEmpty, "empty"},
		{"40 fields", commitWide, "wide"},
		{"Negative and 64-bit values", commitNegative, "negative"},
		{"Four floats", commitFloats, "floats"},
		{"`Begin`, `ShouldCommit` and four fields", commitAsked, "asked"},
		{"An empty string", commitTexts(0, 1), "text 0 1"},
		{"A string of 200 bytes, among 65,536", commitTexts(200, 1<<16), "text 200 65536"},
		{"A string of 1 KiB, among 65,536", commitTexts(1<<10, 1<<16), "text 1024 65536"},
		{"A string of 1 MiB", commitTexts(1<<20, 64), "text 1048576 64"},
		{"A reference", commitReference, "reference"},
		{"A new goroutine, or virtual thread, for each event", commitInGoroutines, "threads"},
		{"4 frames, one stack", commitStacks(4, 1), "stack 4 1"},
		{"64 frames, one stack", commitStacks(64, 1), "stack 64 1"},
		{"16 frames, 4096 stacks", commitStacks(16, 4096), "stack 16 4096"},
		{"64 frames, 4096 stacks", commitStacks(64, 4096), "stack 64 4096"},
		{"Refused by its threshold", commitSlow, "slow"},
		{"Refused by a throttle of 1/s", commitThrottled, "throttled"},
		{"The same at 1000/s", commitSampled, "sampled"},
	} {
		compare(s, 1, 0.5)
	}
	compare(shape{"Two recordings", commitInstant, "instant"}, 2, 0.5)
	compare(shape{"A `Symbol` of 1 KiB, among 64, which JFR pools as strings", commitSymbols(1<<10, 64), "text 1024 64"}, 1, 1)
	compare(shape{"The same as a `string`", commitTexts(1<<10, 64), "text 1024 64"}, 1)

	header("Work that JFR has no twin for", "ns", "CPU ns", "Allocations", "Target")
	alone("An array of 8 longs", commitArray(8))
	alone("An array of 1000 longs", commitArray(1000))
	alone("Interning, a hit", internHit, 30)
	alone("The same for a type with an array and a float", internHitWithArray, 30)
	alone("Interning, a miss", internMiss, 500)
	alone("A hit, and a commit of the reference", commitInternHit)
	alone("A miss, and a commit of the reference", commitInternMiss)
	event.SetTraceExtractor(func(context.Context) ([16]byte, [8]byte) { return traceID, spanID })
	alone("Four fields and trace ids", commitSpanned)
	check(runSelf("-portable", "purego"))

	header("Call", "ms")
	for _, kind := range []struct {
		name    string
		options flight.Options
	}{{"a ring", flight.Options{}}, {"a file", flight.Options{Path: filepath.Join(scratch, "start.jfr")}}} {
		row("`Start` and `Stop` of "+kind.name, figure(1e3*median(21, func() float64 { return seconds(func() { record(kind.options)() }) })))
	}
	rec := must(flight.Start(flight.Options{MaxSize: 256 << 20}))
	commitInstant(10_000_000)
	row("`Dump` of a full ring of 256 MiB to a file", figure(1e3*median(3, func() float64 {
		file := must(os.Create(filepath.Join(scratch, "dump.jfr")))
		defer file.Close()
		return seconds(func() { check(rec.Dump(file)) })
	})))
	row("The same to `io.Discard`", figure(1e3*median(3, func() float64 { return seconds(func() { check(rec.Dump(io.Discard)) }) })))
	row("`Stop` of that ring", figure(1e3*seconds(func() { check(rec.Stop()) })))
}

func reportOwnShapes() {
	alone("Under `purego`: four fields, no goroutine", commitLine)
	alone("Under `purego`: four fields and the goroutine", commitInstant)
	alone("Under `purego`: 16 frames", commitStacks(16, 1))
}

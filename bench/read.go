package main

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/bench/events"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// makeFile records n events from two goroutines. A tenth have a reference, and one
// in a hundred has a stack.
func makeFile(n int) (path string, megabytes float64) {
	path = filepath.Join(must(os.MkdirTemp(scratch, "")), "read.jfr")
	stop := record(flight.Options{Path: path})
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for i := range n / 200 {
				commitTimed(89)
				commitInternHit(10)
				traced(8, i&63, 1)
			}
		})
	}
	wg.Wait()
	stop()
	return path, float64(must(os.Stat(path)).Size()) / 1e6
}

// decodeAll returns a sum of the values, so that the compiler keeps their decoding.
//
//go:noinline
func decodeAll(path string) (sink int64) {
	file := must(os.Open(path))
	defer file.Close()
	for e, err := range jfr.Events(file) {
		check(err)
		for _, v := range e.Fields() {
			switch v.Kind() {
			case jfr.String:
				sink += int64(len(v.Text()))
			case jfr.Time:
				sink += v.Time().UnixNano()
			case jfr.Duration:
				sink += int64(v.Duration())
			case jfr.Struct:
				sink += int64(v.ID())
			default:
				sink += v.Int()
			}
		}
	}
	return sink
}

func readSuite() {
	path, size := makeFile(5_000_000)
	defer os.Remove(path)
	header("Five million events, "+figure(size)+" MB", "Seconds", "JDK 25's seconds", "Times as fast", "Target")
	speed := func(name string, turns int, target float64, timeOurs, timeTheirs func() float64) {
		ours, theirs := medians(turns, timeOurs, timeTheirs)
		row(name, figure(ours), figure(theirs), figure(theirs/ours), atLeast(theirs/ours, target))
	}
	p := newPeer()
	p.ask("read", path)
	speed("Decoding every field, beside a warm `RecordingFile`", 7, 3,
		func() float64 { return seconds(func() { decodeAll(path) }) },
		func() float64 { c, _ := p.ask("read", path); return c.wall / 1e9 })
	p.close()
	timeOf := func(program string, args ...string) func() float64 {
		return func() float64 { took, _ := execute("", program, append(args, path)...); return took }
	}
	tool := filepath.Join(jdk(), "jfr")
	speed("`print --json`", 3, 10, timeOf(eventgen(), "print", "--json"), timeOf(tool, "print", "--json"))
	speed("`summary`", 7, 1, timeOf(eventgen(), "summary"), timeOf(tool, "summary"))
	row("`flight.ReadFile` into structs", figure(seconds(func() {
		for _, err := range flight.ReadFile[events.EventTimed](path) {
			check(err)
		}
	})), "", "", "")

	large, _ := makeFile(50_000_000)
	defer os.Remove(large)
	header("Most memory", "MiB", "MiB for ten times the events", "Ratio", "Target")
	for _, args := range [][]string{{"print", "--json"}, {"summary", "--json"}} {
		_, once := execute("", eventgen(), append(args, path)...)
		_, tenfold := execute("", eventgen(), append(args, large)...)
		row("`"+args[0]+"`", figure(once), figure(tenfold), figure(tenfold/once), atMost(tenfold/once, 2))
	}
}

func commandSuite() {
	small, smallSize := makeFile(28_000)
	large, largeSize := makeFile(28_000_000)
	defer os.Remove(large)
	header("Command", "Seconds for "+figure(smallSize)+" MB", "Seconds for "+figure(largeSize)+" MB", "MiB for that")
	for _, command := range []string{
		"print", "print --json", "print --where a=77", "summary", "summary --by b", "export --format perfetto --out -",
		"export --format pprof --out -", "report --out -", "repair --out -", "docs --out schema.html", "diff " + small,
	} {
		args := strings.Fields(command)
		quick := median(5, func() float64 { took, _ := execute(scratch, eventgen(), append(args, small)...); return took })
		slow, memory := execute(scratch, eventgen(), append(args, large)...)
		row("`"+strings.TrimSuffix(strings.Replace(command, small, "OLD", 1), " --out -")+"`", figure(quick), figure(slow), figure(memory))
	}
}

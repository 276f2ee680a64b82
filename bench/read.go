package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/bench/events"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// makeFile has two goroutines commit, and returns the recording. A shared disk may
// stall and cost events, so it tries a few times for a recording that has them all.
func makeFile(commit func()) (path string, megabytes float64) {
	path = filepath.Join(must(os.MkdirTemp(scratch, "")), "read.jfr")
	for try := 1; ; try++ {
		rec := must(flight.Start(flight.Options{Path: path}))
		var wg sync.WaitGroup
		wg.Go(commit)
		wg.Go(commit)
		wg.Wait()
		if err := rec.Stop(); err == nil || try == 5 {
			check(err)
			return path, float64(must(os.Stat(path)).Size()) / 1e6
		}
		check(os.Remove(path))
	}
}

// mixed makes n events, of which a tenth have a reference, and one in a hundred a stack.
func mixed(n int) func() {
	return func() {
		for i := range n / 200 {
			commitTimed(89)
			commitInternHit(10)
			traced(8, i&63, 1)
		}
	}
}

// small makes n events of two small fields.
func small(n int) func() {
	return func() {
		for i := range int32(n / 2) {
			var e events.EventSmall
			e.SetA(i & 127)
			e.SetB(i & 7)
			e.Commit()
		}
	}
}

// throttled makes n mixed events, and offers a throttle a tenth as many.
func throttled(n int) func() {
	return func() {
		for range 1000 {
			mixed(n / 1000)()
			for range n / 20_000 {
				new(events.EventThrottled).Commit()
			}
		}
	}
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
	compareReaders[events.EventTimed]("Five million mixed events", mixed(5_000_000))
	compareReaders[events.EventSmall]("Ten million events of two small fields", small(10_000_000))
	compareReaders[events.EventTimed]("The mixed events, and a throttle that refuses others", throttled(5_000_000))

	header("Most memory", "MiB", "MiB for more", "Ratio", "Target")
	compare := func(what string, less, more string, target float64, args ...string) {
		peak := func(path string) float64 {
			return median(3, func() float64 { _, memory := execute("", eventgen(), append(args, path)...); return memory })
		}
		low, high := peak(less), peak(more)
		row("`"+args[0]+"`, "+what, figure(low), figure(high), figure(high/low), atMost(high/low, target))
	}
	path, _ := makeFile(mixed(5_000_000))
	large, _ := makeFile(mixed(50_000_000))
	defer os.Remove(large)
	compare("and ten times the events", path, large, 2, "print", "--json")
	compare("and ten times the events", path, large, 2, "summary", "--json")
	for _, step := range []int{2000, 10_000, 100_000, 300_000} {
		last, all := overlappingDumps(step)
		compare(fmt.Sprintf("one dump of a ring, and 16 that are %d events apart", step), last, all, 2.5, "print", "--json")
	}
}

// overlappingDumps returns the last of 16 dumps of a full ring, and the folder with all.
func overlappingDumps(step int) (last, dir string) {
	dir = must(os.MkdirTemp(scratch, ""))
	rec := must(flight.Start(flight.Options{}))
	commitTimed(1_000_000)
	for i := range 16 {
		commitTimed(step)
		last = filepath.Join(dir, fmt.Sprint(i, ".jfr"))
		file := must(os.Create(last))
		check(errors.Join(rec.Dump(file), file.Close()))
	}
	check(rec.Stop())
	return last, dir
}

func compareReaders[E any, P event.Loadable[E]](title string, commit func()) {
	path, size := makeFile(commit)
	defer os.Remove(path)
	header(title+", "+figure(size)+" MB", "Seconds", "JDK 25's seconds", "Times as fast", "Target")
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
	speed("`print --json`", 3, 15, timeOf(eventgen(), "print", "--json"), timeOf(tool, "print", "--json"))
	speed("`summary`", 11, 2, timeOf(eventgen(), "summary"), timeOf(tool, "summary"))
	row("`flight.ReadFile` into structs, in order of time", figure(median(3, func() float64 {
		return seconds(func() {
			for _, err := range flight.ReadFile[E, P](path) {
				check(err)
			}
		})
	})), "", "", "")
}

func commandSuite() {
	small, smallSize := makeFile(mixed(28_000))
	large, largeSize := makeFile(mixed(28_000_000))
	defer os.Remove(large)
	header("Command", "Seconds for "+figure(smallSize)+" MB", "Seconds for "+figure(largeSize)+" MB", "MiB for that")
	for _, command := range []string{
		"print", "print --json", "print --where a=77", "summary", "summary --by b", "export --format perfetto --out -",
		"export --format pprof --out -", "report --out -", "repair --out -", "scrub --fields text --out -", "docs --out schema.html", "diff " + small,
	} {
		args := strings.Fields(command)
		quick := median(5, func() float64 { took, _ := execute(scratch, eventgen(), append(args, small)...); return took })
		slow, memory := execute(scratch, eventgen(), append(args, large)...)
		row("`"+strings.TrimSuffix(strings.Replace(command, small, "OLD", 1), " --out -")+"`", figure(quick), figure(slow), figure(memory))
	}
}

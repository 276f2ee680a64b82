package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/eventgen/eventgen/bench/events"
	"github.com/eventgen/eventgen/runtime/flight"
)

func commitFlying(n int) {
	for i := range n {
		flyOnce(i)
	}
}

func flyOnce(i int) {
	var e events.EventFlying
	e.SetA(int64(i))
	e.SetB(int64(4096 + i&1023))
	e.SetC(200)
	e.SetText(text)
	e.Begin()
	defer e.Close()
	e.Commit()
}

// crashSuite times what it costs to outlive a crash, and to recover from one.
func crashSuite() {
	buffers := must(os.MkdirTemp("/dev/shm", "eventgen-bench"))
	defer os.RemoveAll(buffers)
	check(os.Setenv("EVENTGEN_BUFFER_DIR", buffers))
	defer os.Unsetenv("EVENTGEN_BUFFER_DIR") //nolint:errcheck // the name is valid
	compareMemories()
	timeWorkInFlight()
	timeStarts(buffers)
	timeRecoveries()
	leaveRuns(buffers)
}

func compareMemories() {
	header("Work", "ns in shared memory", "ns in private memory", "Ratio", "Target")
	for _, c := range []struct {
		name   string
		toFile bool
		work   func(int)
	}{
		{"An instant event, in a 64 MiB ring", false, commitInstant}, {"With a stack of 16 frames", false, commitStacks(16, 1)},
		{"A string of 1 KiB", false, commitTexts(1<<10, 1<<10)}, {"An instant event, to a `Dir`", true, commitInstant},
	} {
		var recordings []*flight.Recording
		in := func(bufferDir string) load {
			o := flight.Options{MaxSize: ring.MaxSize, CrashDir: must(os.MkdirTemp(scratch, "")), BufferDir: bufferDir, Settings: must(flight.ParseSettings("*#enabled=false"))}
			if c.toFile {
				o.Dir, o.CrashDir = o.CrashDir, ""
			}
			rec := must(flight.Start(o))
			if recordings = append(recordings, rec); (rec.Stats().Buffers == "shared") != (bufferDir == "") {
				panic("the buffers are " + rec.Stats().Buffers)
			}
			turn := func(n int) cost {
				check(rec.Configure(must(flight.ParseSettings("*#enabled=default"))))
				defer func() { check(rec.Configure(o.Settings)); check(rec.Flush()) }()
				return inGo(c.work)(n)
			}
			turn(2e6) // private memory gets its pages only as it fills
			return turn
		}
		// The memory that is taken first is up to a tenth slower, be it shared or private. So each kind has an early place and a late one.
		shared, private := medianRound(in(""), in("off"), in("off"), in(""))
		for _, rec := range recordings {
			check(rec.Stop())
		}
		row(c.name, figure(shared), figure(private), figure(shared/private), atMost(shared/private, 1.05))
	}
}

// medianRound returns the nanoseconds of a and of b in the round with the median ratio. A machine's speed drifts by more than
// the 5% that are in question, so only turns that are next to each other are compared.
func medianRound(a, b, otherB, otherA load) (ofA, ofB float64) {
	const turn, trial = 1e7, 1e5
	n := int(turn * trial / a(trial).wall)
	rounds := make([][2]float64, 201)
	for i := range rounds {
		first, second := a(n).wall, b(n).wall+otherB(n).wall
		rounds[i] = [2]float64{(first + otherA(n).wall) / float64(2*n), second / float64(2*n)}
	}
	slices.SortFunc(rounds, func(x, y [2]float64) int { return cmp.Compare(x[0]/x[1], y[0]/y[1]) })
	return rounds[len(rounds)/2][0], rounds[len(rounds)/2][1]
}

func timeWorkInFlight() {
	header(comparisonColumns...)
	compare(shape{"An `inFlight` event from `Begin` through `Close`, beside JFR's plain timed one", commitFlying, "timed"}, 1, 0.75)
	compare(shape{"The same while 3,000 others are in flight", func(n int) {
		others := make([]events.EventFlying, 3000)
		for i := range others {
			others[i].Begin()
		}
		commitFlying(n)
		for i := range others {
			others[i].Commit()
		}
	}, "timed"}, 1, 0.75)
	compare(shape{"The same event without `inFlight`", commitTimed, "timed"}, 1)
	defer record(ring)()
	header("Work in flight", "One goroutine, million/s", "Two", "Ratio")
	c := race(inGo(commitFlying), inGo(func(n int) {
		var both sync.WaitGroup
		both.Go(func() { commitFlying(n / 2) })
		commitFlying(n / 2)
		both.Wait()
	}))
	row("From `Begin` through `Close`", figure(1e3/c[0].wall), figure(1e3/c[1].wall), figure(c[0].wall/c[1].wall))
}

// sharedSize returns the MiB that the files in a folder take.
func sharedSize(dir string) (size float64) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*"))) {
		size += float64(must(os.Stat(path)).Sys().(*syscall.Stat_t).Blocks) / 2048
	}
	return size
}

func timeStarts(buffers string) {
	header("`Start`", "Mapped MiB", "ms, the worst of 11", "Target")
	for _, c := range []struct {
		name    string
		options flight.Options
	}{
		{"A `Path`", flight.Options{Path: filepath.Join(scratch, "started.jfr")}},
		{"A `Dir`", flight.Options{Dir: filepath.Join(scratch, "started")}},
		{"A ring of 64 KiB", flight.Options{CrashDir: scratch, MaxSize: 64 << 10}},
		{"A ring of 256 MiB", flight.Options{CrashDir: scratch, MaxSize: 256 << 20}},
	} {
		var worst, mapped float64
		for range 11 {
			var stop func()
			worst, mapped = max(worst, 1e3*seconds(func() { stop = record(c.options) })), sharedSize(buffers)
			stop()
		}
		row(c.name, figure(mapped), figure(worst), atMost(worst, float64(int(20+1.5*mapped))))
	}
}

// die takes the options of a recording, a load and its size. It never stops the recording.
func die() {
	var options flight.Flag
	check(options.Set(os.Args[2]))
	must(flight.Start(options.Options))
	n := must(strconv.Atoi(os.Args[4]))
	map[string]func(){
		"instant": func() { commitInstant(n) }, "empty": func() { commitEmpty(n) }, "mixed": mixed(n), "values": func() { commitInternMiss(n) },
	}[os.Args[3]]()
}

func runAndDie(options, work string, n int) {
	check(exec.Command(must(os.Executable()), "-die", options, work, strconv.Itoa(n)).Run())
}

func timeRecoveries() {
	header("`eventgen recover` of a full ring of 256 MiB", "Seconds, the worst of 3", "MiB of memory", "MB written", "Target")
	for _, c := range []struct {
		name, work string
		events     int
	}{
		{"Instant events", "instant", 6_000_000}, {"Events with no field", "empty", 20_000_000},
		{"Mixed events, some with stacks", "mixed", 8_000_000}, {"Each with a new pooled value", "values", 5_000_000},
	} {
		var worst, most, written float64
		for range 3 {
			dir := must(os.MkdirTemp(scratch, ""))
			runAndDie("maxsize=256MiB,crashdir="+dir, c.work, c.events)
			took, memory := execute("", eventgen(), "recover", dir)
			worst, most, written = max(worst, took), max(most, memory), float64(must(os.Stat(must(filepath.Glob(dir + "/*.jfr"))[0])).Size())/1e6
			check(os.RemoveAll(dir))
		}
		row(c.name, figure(worst), figure(most), figure(written), atMost(worst, 2))
	}
}

func leaveRuns(buffers string) {
	header("A thousand runs that never call `Stop`, each with a new `Path`", "Files left", "MiB left, at most", "ms for the last run")
	for _, deletes := range []bool{false, true} {
		dir := must(os.MkdirTemp(scratch, ""))
		var most, took float64
		for i := range 1000 {
			path := filepath.Join(dir, fmt.Sprint(i, ".jfr"))
			took = seconds(func() { runAndDie("path="+path, "instant", 100) })
			if most = max(most, sharedSize(buffers)); deletes {
				check(os.Remove(path))
			}
		}
		name := map[bool]string{false: "The files stay", true: "Each file is deleted, so its buffer stays for an hour"}[deletes]
		row(name, strconv.Itoa(len(must(os.ReadDir(buffers)))), figure(most), figure(1e3*took))
	}
}

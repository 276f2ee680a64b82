package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/eventgen/eventgen/runtime/flight"
)

// A cost is in nanoseconds. cpu is that of the whole process, background work included.
type cost struct{ wall, cpu, allocations float64 }

// A load does something n times, and returns what all of that cost.
type load func(n int) cost

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func inGo(work func(n int)) load {
	return func(n int) cost {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		cpu, start := cpuTime(), time.Now()
		work(n)
		c := cost{wall: float64(time.Since(start)), cpu: float64(cpuTime() - cpu)}
		runtime.ReadMemStats(&after)
		c.allocations = float64(after.Mallocs - before.Mallocs)
		return c
	}
}

// race warms the loads up, and lets them take turns of a twentieth of a second. For
// each it returns the cost of one operation in its median turn. A JVM counts CPU time
// too coarsely for one turn, so its share of the wall time is that of all turns.
func race(loads ...load) []cost {
	const turn, warmUps, rounds = 5e7, 16, 21
	sizes, turns := make([]int, len(loads)), make([][]cost, len(loads))
	for i, l := range loads {
		for n, full := 10, 0; full < warmUps; sizes[i] = n {
			wall := l(n).wall
			if wall > turn/2 || n == 1e9 {
				full++
			}
			n = int(max(10, min(1e9, 10*float64(n), float64(n)*turn/wall)))
		}
	}
	for range rounds {
		for i, l := range loads {
			c, n := l(sizes[i]), float64(sizes[i])
			turns[i] = append(turns[i], cost{c.wall / n, c.cpu / n, c.allocations / n})
		}
	}
	medians := make([]cost, len(loads))
	for i := range loads {
		slices.SortFunc(turns[i], func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		var all cost
		for _, c := range turns[i] {
			all.wall, all.cpu = all.wall+c.wall, all.cpu+c.cpu
		}
		medians[i] = turns[i][rounds/2]
		medians[i].cpu = medians[i].wall * all.cpu / all.wall
	}
	return medians
}

func median(times int, measure func() float64) float64 {
	values := make([]float64, times)
	for i := range values {
		values[i] = measure()
	}
	slices.Sort(values)
	return values[times/2]
}

// medians is median for two measures that take turns.
func medians(times int, first, second func() float64) (float64, float64) {
	var seconds []float64
	firsts := median(times, func() float64 {
		seconds = append(seconds, second())
		return first()
	})
	slices.Sort(seconds)
	return firsts, seconds[times/2]
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// record starts a recording. Its stop fails if anything was lost.
func record(options flight.Options) (stop func()) {
	rec := must(flight.Start(options))
	return func() { check(rec.Stop()) }
}

var ring = flight.Options{MaxSize: 64 << 20}

// execute runs a program with its output discarded, and returns its time and the
// most memory that it had, in MiB.
func execute(dir, program string, args ...string) (took, memory float64) {
	// The kernel counts the memory of a parent for its child, so a small one goes between.
	report := filepath.Join(scratch, "memory")
	cmd := exec.Command("time", append([]string{"-f", "%M", "-o", report, program}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	took = seconds(func() {
		if err := cmd.Run(); err != nil {
			panic(fmt.Sprint(cmd, ": ", err, "\n", stderr.String()))
		}
	})
	must(fmt.Sscan(string(must(os.ReadFile(report))), &memory))
	return took, memory / 1024
}

const module = "github.com/eventgen/eventgen"

func build(pkg string, flags ...string) string {
	program := filepath.Join(must(os.MkdirTemp(scratch, "")), "program")
	execute("", "go", slices.Concat([]string{"build", "-o", program}, flags, []string{pkg})...)
	return program
}

var eventgen = sync.OnceValue(func() string { return build(module + "/cmd/eventgen") })

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/bench/events"
	"github.com/eventgen/eventgen/runtime/flight"
)

// soakSuite commits at full rate, to a ring and a folder, with goroutines, stacks
// and interned values that never come again.
func soakSuite() {
	const minutes = 10
	memory, folder := must(flight.Start(ring)), must(flight.Start(flight.Options{Dir: filepath.Join(scratch, "soak")}))
	var done atomic.Bool
	var serial atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for !done.Load() {
				var one sync.WaitGroup
				one.Go(func() {
					var e events.EventReference
					e.SetTenant(events.InternTenant(events.Tenant{Name: strconv.FormatInt(serial.Add(1), 10)}))
					e.Commit()
					traced(40, rand.Int(), 1)
					commitInstant(100)
				})
				one.Wait()
			}
		})
	}

	header("Minute", "Million events", "Live heap, MiB", "Resident, MiB", "Clock's worst error, µs")
	var heaps []float64
	var worst time.Duration
	for minute := range minutes {
		var off time.Duration
		for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
			off = max(off, clockError())
		}
		check(memory.Dump(io.Discard))
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		var pages, resident int
		must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &pages, &resident))
		heaps, worst = append(heaps, float64(stats.HeapAlloc)/(1<<20)), max(worst, off)
		row(strconv.Itoa(minute+1), figure(float64(folder.Stats().Events)/1e6), figure(heaps[minute]), strconv.Itoa(resident*os.Getpagesize()>>20), figure(float64(off)/1e3))
	}
	done.Store(true)
	wg.Wait()
	check(memory.Stop())
	err := folder.Stop()
	stats := folder.Stats()
	lost := 100 * float64(stats.Lost) / float64(stats.Events+stats.Lost)
	growth := (heaps[7] + heaps[8] + heaps[9]) / (heaps[1] + heaps[2] + heaps[3])
	header("Over ten minutes", "Figure", "Target")
	row("Live heap of the last three minutes, over that of minutes 2 to 4", figure(growth), atMost(growth, 1.2))
	row("The clock's worst error, ms", figure(worst.Seconds()*1e3), atMost(worst.Seconds()*1e3, 1))
	row("Events that the folder lost, %", figure(lost), atMost(lost, 0))
	check(err) // a loss fails the run, once its figures are out
}

// clockError returns how far an event's start lies outside two readings of the
// system's clock.
func clockError() time.Duration {
	var e events.EventTimed
	before := time.Now().Round(0)
	e.Begin()
	stamp := e.StartTime()
	return max(0, before.Sub(stamp), stamp.Sub(time.Now().Round(0)))
}

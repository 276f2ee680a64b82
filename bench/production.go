package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func productionSuite() {
	header("Work, to a file", "eventgen", "Beside", "Ratio", "Target")
	path, p := filepath.Join(scratch, "production.jfr"), newPeer()
	ours := func(work func()) {
		stop := record(flight.Options{Path: path})
		work()
		stop()
	}
	// Both times reach from the start until the last event is on disk. JFR then copies
	// its chunks into one file, which is left out.
	theirs := func(command string, n int) (took, result float64) {
		took = seconds(func() {
			p.ask("start disk")
			_, result = p.ask(command, n)
			p.ask("stop")
		})
		p.ask("close", path)
		return took, result
	}
	const n = 30_000_000
	theirs("twice", n)
	takeEvents(path)
	// Each side may drop events when its disk stalls, so only those in the file count.
	leastShare, ourLeastShare := 1.0, 1.0
	sustain := func(commit func()) float64 {
		took := seconds(func() {
			rec := must(flight.Start(flight.Options{Path: path}))
			commit()
			_ = rec.Stop() // any loss shows in the file
		})
		kept := takeEvents(path)
		ourLeastShare = min(ourLeastShare, kept/n)
		return kept / took
	}
	ourRate, theirRate := medians(11, func() float64 {
		return sustain(func() { commitTwice(n) })
	}, func() float64 {
		took, _ := theirs("twice", n)
		kept := takeEvents(path)
		leastShare = min(leastShare, kept/n)
		return kept / took
	})
	rate := func(rate, leastShare float64) string {
		return fmt.Sprintf("%s million/s, up to %s%% lost", figure(rate/1e6), figure(100*(1-leastShare)))
	}
	row("Sustained, from two goroutines", rate(ourRate, ourLeastShare), "JFR: "+rate(theirRate, leastShare),
		figure(ourRate/theirRate), atLeast(ourRate/theirRate, 2)+"; "+atLeast(ourRate/theirRate, 2.5))
	ourLeastShare = 1
	procs := runtime.GOMAXPROCS(64)
	manyRate := median(5, func() float64 { return sustain(func() { commitFrom(64, n) }) })
	runtime.GOMAXPROCS(procs)
	row("The same from 64, with `GOMAXPROCS=64`", rate(manyRate, ourLeastShare), "the row above", figure(manyRate/ourRate), "")

	ourTail, theirTail := medians(5, func() (tail float64) {
		ours(func() { tail = paced(3_000_000) })
		takeEvents(path)
		return tail
	}, func() float64 {
		_, tail := theirs("paced", 3_000_000)
		takeEvents(path)
		return tail
	})
	row("p99.9 at a million events a second, with the clock's own cost", figure(ourTail)+" ns", figure(theirTail)+" ns for JFR", figure(ourTail/theirTail), atMost(ourTail/theirTail, 1))
	p.close()

	self := exec.Command(must(os.Executable()), "-idle", path)
	percent := must(strconv.ParseFloat(string(must(self.Output())), 64))
	row("An idle recording", figure(percent)+"% of a core", "", "", atMost(percent, 0.1))

	shop := build(module + "/examples/shop")
	on, off := medians(21, func() float64 { return shopRate(shop, "path="+path) }, func() float64 { return shopRate(shop, "memory,*#enabled=false") })
	row("`examples/shop`, every request recorded", figure(on)+" requests/s", figure(off)+" with all events off", figure(on/off), "")
}

// takeEvents counts the benchmark's events in a file, and removes it.
func takeEvents(path string) (n float64) {
	file := must(os.Open(path))
	defer file.Close()
	for e, err := range jfr.Events(file) {
		check(err)
		if strings.HasSuffix(e.Type.Name, "Instant") {
			n++
		}
	}
	check(os.Remove(path))
	return n
}

// paced returns the 99.9th percentile of a million commits in each second.
func paced(n int) float64 {
	took, origin := make([]time.Duration, n), time.Now()
	for i := range took {
		start := time.Since(origin)
		for start < time.Duration(i)*time.Microsecond {
			start = time.Since(origin)
		}
		commitInstant(1)
		took[i] = time.Since(origin) - start
	}
	slices.Sort(took)
	return float64(took[n-n/1000])
}

func idle() {
	const period = 20 * time.Second
	defer record(flight.Options{Path: os.Args[2]})()
	time.Sleep(time.Second)
	before := cpuTime()
	time.Sleep(period)
	fmt.Print(100 * float64(cpuTime()-before) / float64(period))
}

// shopRate asks for the shop's emptiest page, which flatters the recorder least.
func shopRate(program, recording string) float64 {
	const clients, period = 4, time.Second
	cmd := exec.Command(program, "-listen", "127.0.0.1:0", "-record", recording)
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	url := strings.Fields(must(out.ReadString('\n')))[3]
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	var served atomic.Int64
	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for start := time.Now(); time.Since(start) < period; served.Add(1) {
				response := must(client.Get(url))
				must(io.Copy(io.Discard, response.Body))
				check(response.Body.Close())
			}
		})
	}
	wg.Wait()
	client.CloseIdleConnections()
	check(cmd.Process.Signal(os.Interrupt))
	check(cmd.Wait())
	return float64(served.Load()) / period.Seconds()
}

// Command hoard tries to make a ring keep much alive, and prints the most memory that the process
// had, in MiB. It runs on Linux. With no argument it lists its loads.
//
//	hoard LOAD RING-MIB DURATION
package main

import (
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

var large = func() string {
	digits := make([]byte, 1<<20)
	for i := range digits {
		digits[i] = byte('0' + rand.IntN(10))
	}
	return string(digits)
}()

// Each load is called with a number that never comes again.
var loads = map[string]func(n int){
	"goroutines-and-symbols": func(n int) {
		var wg sync.WaitGroup
		wg.Go(func() {
			new(events.EventNumbered).Commit()
			commitTexts("", strconv.Itoa(n))
		})
		wg.Wait()
	},
	"long-symbols": func(int) { commitTexts("", longText()) },
	"long-strings": func(int) { commitTexts(longText(), "") },
	"stacks":       func(int) { descend(40, rand.Int()) },
	"nested-values": func(n int) {
		var e events.EventRefs
		e.SetNode(events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: strconv.Itoa(n)}), Tags: []string{"a", "b"}}))
		e.Commit()
	},
	"keys": func(n int) {
		var e events.EventRefs
		e.SetTenant(events.KeyedTenant(uint64(n)))
		e.Commit()
	},
}

// longText returns up to 300 KB that hardly come again. It makes no garbage, which the ring would be blamed for.
func longText() string { return large[rand.IntN(len(large)/2):][:rand.IntN(300_000)>>rand.IntN(10)] }

func commitTexts(text, symbol string) {
	var e events.EventTexts
	e.SetText(text)
	e.SetSymbol(symbol)
	e.Commit()
}

// descend commits under so many frames. Each bit of the path chooses one of two calls.
//
//go:noinline
func descend(frames, path int) {
	switch {
	case frames == 0:
		new(events.EventWork).Commit()
	case path&1 == 0:
		descend(frames-1, path>>1)
	default:
		descend(frames-1, path>>1)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 4 {
		fmt.Println(strings.Join(slices.Sorted(maps.Keys(loads)), " "))
		return
	}
	load, period := loads[os.Args[1]], must(time.ParseDuration(os.Args[3]))

	rec := must(flight.Start(flight.Options{MaxSize: must(strconv.ParseInt(os.Args[2], 10, 64)) << 20}))
	var serial atomic.Int64
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for start := time.Now(); time.Since(start) < period || rec.Stats().Overwritten == 0; {
				for range 100 {
					load(int(serial.Add(1)))
				}
			}
		})
	}
	wg.Wait()
	_, peak, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmHWM:")
	fmt.Println(must(strconv.Atoi(strings.Fields(peak)[0])) >> 10)
}

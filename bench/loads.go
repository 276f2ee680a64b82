package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/bench/events"
)

// These loads have their twins in Peer.java.

var text = "0123456789abcdef"

func commitInstant(n int) {
	for i := range n {
		var e events.EventInstant
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitTimed(n int) {
	for i := range n {
		var e events.EventTimed
		e.Begin()
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitAsked(n int) {
	for i := range n {
		var e events.EventTimed
		e.Begin()
		if e.ShouldCommit() {
			e.SetA(int64(i))
			e.SetB(int64(4096 + i&1023))
			e.SetC(200)
			e.SetText(text)
			e.Commit()
		}
	}
}

func commitDisabled(n int) {
	for i := range n {
		var e events.EventDisabled
		if e.ShouldCommit() {
			e.SetA(int64(i))
			e.SetText(text)
			e.Commit()
		}
	}
}

func commitSlow(n int) {
	for i := range n {
		var e events.EventSlow
		e.Begin()
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitThrottled(n int) {
	for i := range n {
		var e events.EventThrottled
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitSampled(n int) {
	for i := range n {
		var e events.EventSampled
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitProbed(n int) {
	for i := range n {
		var e events.EventProbed
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitLine(n int) {
	for i := range n {
		var e events.EventLine
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitSpanned(n int) {
	ctx := context.Background()
	for i := range n {
		var e events.EventSpanned
		e.SetContext(ctx)
		e.SetA(int64(i))
		e.SetB(int64(4096 + i&1023))
		e.SetC(200)
		e.SetText(text)
		e.Commit()
	}
}

func commitNegative(n int) {
	for i := range n {
		var e events.EventInstant
		e.SetA(int64(-i))
		e.SetB(int64(uint64(i) * 0x9e3779b97f4a7c15))
		e.SetC(-200)
		e.SetText(text)
		e.Commit()
	}
}

// someTexts returns so many strings, a power of two, and makes them when they are first needed.
func someTexts(size, count int) func() []string {
	return sync.OnceValue(func() []string {
		list := make([]string, count)
		for i := range list {
			list[i] = strings.Repeat(fmt.Sprintf("%08d", i), size/8)
		}
		return list
	})
}

func commitSymbols(size, count int) func(int) {
	texts := someTexts(size, count)
	return func(n int) {
		list := texts()
		for i := range n {
			var e events.EventNamed
			e.SetA(int64(i))
			e.SetB(int64(4096 + i&1023))
			e.SetC(200)
			e.SetText(list[i&(count-1)])
			e.Commit()
		}
	}
}

func commitTexts(size, count int) func(int) {
	texts := someTexts(size, count)
	return func(n int) {
		list := texts()
		for i := range n {
			var e events.EventInstant
			e.SetA(int64(i))
			e.SetB(int64(4096 + i&1023))
			e.SetC(200)
			e.SetText(list[i&(count-1)])
			e.Commit()
		}
	}
}

func commitEmpty(n int) {
	for range n {
		var e events.EventEmpty
		e.Commit()
	}
}

func commitFloats(n int) {
	for i := range n {
		var e events.EventFloats
		e.SetA(float64(i))
		e.SetB(0.1)
		e.SetC(float32(i))
		e.SetD(0.1)
		e.Commit()
	}
}

func commitArray(length int) func(int) {
	values := make([]int64, length)
	for i := range values {
		values[i] = int64(i) * 1000
	}
	return func(n int) {
		for range n {
			var e events.EventArray
			e.SetValues(values)
			e.Commit()
		}
	}
}

func commitReference(n int) {
	tenant := events.InternTenant(events.Tenant{Name: text})
	for range n {
		var e events.EventReference
		e.SetTenant(tenant)
		e.Commit()
	}
}

func internHit(n int) {
	for i := range n {
		events.InternTenant(events.Tenant{Name: text, Tier: int32(i & 63)})
	}
}

func internHitWithArray(n int) {
	hops := []string{"edge", "origin"}
	for i := range n {
		events.InternRoute(events.Route{Hops: hops, Cost: float64(i & 63)})
	}
}

func internMiss(n int) {
	for range n {
		misses++
		events.InternTenant(events.Tenant{Name: strconv.Itoa(misses)})
	}
}

func commitInternHit(n int) {
	for i := range n {
		var e events.EventReference
		e.SetTenant(events.InternTenant(events.Tenant{Name: text, Tier: int32(i & 63)}))
		e.Commit()
	}
}

var misses int

func commitInternMiss(n int) {
	for range n {
		misses++
		var e events.EventReference
		e.SetTenant(events.InternTenant(events.Tenant{Name: strconv.Itoa(misses)}))
		e.Commit()
	}
}

// traced commits n events under so many more frames. Each bit of the path chooses
// one of two calls.
//
//go:noinline
func traced(frames, path, n int) {
	switch {
	case frames == 0:
		for i := range n {
			var e events.EventTraced
			e.SetA(int64(i))
			e.SetB(int64(4096 + i&1023))
			e.SetC(200)
			e.SetText(text)
			e.Commit()
		}
	case path&1 == 0:
		traced(frames-1, path>>1, n)
	default:
		traced(frames-1, path>>1, n)
	}
}

// commitStacks has so many frames, with runtime.goexit and the goroutine's function.
func commitStacks(frames, paths int) func(int) {
	return func(n int) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			if paths == 1 {
				traced(frames-3, 0, n)
				return
			}
			for i := range n {
				traced(frames-3, i&(paths-1), 1)
			}
		}()
		<-done
	}
}

func commitInGoroutines(n int) {
	const batch = 100
	var wg sync.WaitGroup
	commit := func() {
		commitInstant(1)
		wg.Done()
	}
	for i := 0; i < n; i += batch {
		wg.Add(batch)
		for range batch {
			go commit()
		}
		wg.Wait()
	}
}

// commitFrom shares the work among so many goroutines.
func commitFrom(goroutines, n int) {
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() { commitInstant(n / goroutines) })
	}
	wg.Wait()
}

func commitTwice(n int) {
	var wg sync.WaitGroup
	wg.Go(func() { commitInstant(n / 2) })
	commitInstant(n / 2)
	wg.Wait()
}

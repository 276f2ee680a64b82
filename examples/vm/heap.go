package main

import (
	"slices"
	"sync"
	"time"

	"github.com/eventgen/eventgen/generated"
	"github.com/eventgen/eventgen/runtime/event"
)

const (
	objectSize = 32
	regionSize = 64 << 10
	heapSize   = 16 * regionSize
	heapStart  = 0x7f00_0000_0000
)

type heap struct {
	mu      sync.Mutex
	objects []*class // from the heap's start, with no gaps
}

func (h *heap) allocate(c *class, count int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.objects = append(h.objects, slices.Repeat([]*class{c}, count)...)
}

func (h *heap) used() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return uint64(len(h.objects)) * objectSize
}

func (h *heap) sweep() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.objects = slices.DeleteFunc(h.objects, (*class).isDead)
}

// takeCensus is use 2: ask first. It walks the heap only if something listens, and
// under the tag eventgen_off the compiler drops the walk.
func (h *heap) takeCensus(gcID uint32) {
	if (generated.EventObjectCountAfterGC{}).Enabled() {
		h.countObjects(gcID)
	}
}

func (h *heap) countObjects(gcID uint32) {
	h.mu.Lock()
	defer h.mu.Unlock()
	counts := map[*class]int64{}
	for _, c := range h.objects {
		counts[c]++
	}
	now := time.Now()
	for c, count := range counts {
		var e generated.EventObjectCountAfterGC
		e.SetStartTime(now)
		e.SetGCID(gcID)
		e.SetObjectClass(c.ref)
		e.SetCount(count)
		e.SetTotalSize(uint64(count) * objectSize)
		e.Commit()
	}
}

// The states of a region, which are also their keys.
const (
	empty = iota
	filling
	full
)

// describeRegions is use 3: a serializer and a periodic event.
func (h *heap) describeRegions() {
	generated.RegisterShenandoahHeapRegionStateSerializer(func(w *event.Serializer[generated.ShenandoahHeapRegionState]) {
		for state, name := range []string{empty: "Empty", filling: "Filling", full: "Full"} {
			w.Write(uint64(state), generated.ShenandoahHeapRegionState{State: name})
		}
	}, event.Cached)
	generated.RegisterShenandoahHeapRegionInformationPeriodic(h.emitRegions)
}

func (h *heap) emitRegions() {
	h.mu.Lock()
	defer h.mu.Unlock()
	left := uint64(len(h.objects)) * objectSize
	for i := range uint64(heapSize / regionSize) {
		used, state := min(left, regionSize), uint64(filling)
		left -= used
		switch used {
		case 0:
			state = empty
		case regionSize:
			state = full
		}
		var e generated.EventShenandoahHeapRegionInformation
		e.SetIndex(uint32(i))
		e.SetState(generated.KeyedShenandoahHeapRegionState(state))
		e.SetStart(heapStart + i*regionSize)
		e.SetUsed(used)
		e.Commit()
	}
}

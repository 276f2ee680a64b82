package goruntime

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// A collectionWatcher learns of each cycle from the cleanup of an object that it
// has dropped, and then reads the pauses of the last 256 from the runtime.
type collectionWatcher struct {
	stopped atomic.Bool
	told    int64
	stats   debug.GCStats
}

func watchCollections() (stop func()) {
	w := &collectionWatcher{told: int64(read(cyclesMetric)[0])}
	w.arm()
	return func() { w.stopped.Store(true) }
}

// arm drops an object that holds a pointer, since tiny ones without are freed in batches.
func (w *collectionWatcher) arm() { runtime.AddCleanup(new(*byte), (*collectionWatcher).collected, w) }

func (w *collectionWatcher) collected() {
	if w.stopped.Load() {
		return
	}
	// A commit may wait for the disk, and a cleanup must not hold up the others.
	go func() {
		defer w.arm()
		w.emit()
	}()
}

func (w *collectionWatcher) emit() {
	values := read(cyclesMetric, "/gc/heap/live:bytes")
	if !(EventGarbageCollection{}).Enabled() {
		w.told = int64(values[0])
		return
	}
	debug.ReadGCStats(&w.stats)
	for age := min(int(w.stats.NumGC-w.told), len(w.stats.Pause)) - 1; age >= 0; age-- {
		var e EventGarbageCollection
		e.SetStartTime(w.stats.PauseEnd[age].Add(-w.stats.Pause[age]))
		e.SetEndTime(w.stats.PauseEnd[age])
		e.SetGCID(uint64(w.stats.NumGC) - uint64(age))
		if e.GetGCID() == values[0] {
			e.SetLiveHeap(values[1])
		}
		e.Commit()
	}
	w.told = w.stats.NumGC
}

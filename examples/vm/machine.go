package main

import (
	"fmt"

	"github.com/eventgen/eventgen/generated"
)

// A machine runs on one goroutine. The recorder's callbacks run on others, and
// look only at the heap, under its lock, and at the counters.
type machine struct {
	heap      heap
	metaspace metaspace
	classes   []*class
	// applications and collections count those so far.
	applications, collections int
}

func newMachine() *machine {
	m := &machine{metaspace: metaspace{limit: 8 << 10}}
	m.heap.describeRegions()
	generated.RegisterClassLoadingStatisticsPeriodic(emitClassTotals)
	return m
}

func (m *machine) boot() {
	for _, name := range []string{"java.lang.Object", "java.lang.String"} {
		m.load(name, nil, 1<<10)
	}
	m.load("java.lang.Everything", nil, 1<<20) // too much for any limit
}

// runApplication loads classes, fills the heap with their objects, and lets go of all.
func (m *machine) runApplication() {
	m.applications++
	app := newLoader(fmt.Sprint("app-", m.applications))
	for i, name := range []string{"com.acme.Order", "com.acme.Invoice", "com.acme.Customer"} {
		if c := m.load(name, app, uint64(i+1)<<11); c != nil {
			m.heap.allocate(c, 1000*(i+1))
		}
	}
	m.kickOff()
	m.collect()
	app.dead = true
}

func (m *machine) collect() {
	m.collections++
	m.unloadDeadClasses()
	m.heap.sweep()
	m.heap.takeCensus(uint32(m.collections))
	m.metaspace.moveLimit(max(8<<10, m.metaspace.used+m.metaspace.used/4), generated.GCThresholdUpdaterCollection)
}

// kickOff is use 5: the event goes through a hook to the verbose log's agents.
func (m *machine) kickOff() {
	var e generated.EventConcurrentKickoff
	if !e.ShouldCommit() {
		return
	}
	used := m.heap.used()
	switch m.applications % 3 {
	case 1:
		e.SetReason(generated.KickoffReasonThreshold)
	case 2:
		e.SetReason(generated.KickoffReasonPercolate)
		e.SetNurseryFreeBytes(0)
	default:
		e.SetReason(generated.KickoffReasonLanguageDefined)
		e.SetLanguageReason(generated.LanguageKickoffReasonUnloadClasses)
	}
	e.SetTenureFreeBytes(heapSize - used)
	e.SetRemainingFree(heapSize - used)
	e.SetTraceTarget(used)
	e.SetKickOffThreshold(heapSize / 4)
	e.Commit()
}

package main

import (
	"slices"
	"time"

	"github.com/eventgen/eventgen/generated"
	"github.com/eventgen/eventgen/runtime/event"
)

// This file is use 4. One commit feeds the recording, the probe and the verbose line.

// A nil loader is the boot loader, whose classes come from the shared archive.
type loader struct {
	ref  event.Ref[event.ClassLoader]
	dead bool
}

func newLoader(name string) *loader {
	kind := event.InternClass(event.Class{Name: "com.acme.AppLoader"})
	return &loader{ref: event.InternClassLoader(event.ClassLoader{Type: kind, Name: name})}
}

func (l *loader) reference() event.Ref[event.ClassLoader] {
	if l == nil {
		return event.Ref[event.ClassLoader]{}
	}
	return l.ref
}

type class struct {
	ref           event.Ref[event.Class]
	loader        *loader
	size, address uint64
}

func (c *class) isDead() bool { return c.loader != nil && c.loader.dead }

// load returns nil if the class does not fit.
func (m *machine) load(name string, l *loader, size uint64) *class {
	const metaspaceStart = 0x7f3a_1c0b_0000
	defer countTime(time.Now())
	var e generated.EventClassLoad
	e.Begin()
	if !m.allocateMetadata(l, size) {
		return nil
	}
	c := &class{event.InternClass(event.Class{ClassLoader: l.reference(), Name: name}), l, size, metaspaceStart + m.metaspace.used - size}
	m.classes = append(m.classes, c)
	if l == nil {
		generated.CounterSharedLoadedClasses.Add(1)
		generated.CounterSharedLoadedBytes.Add(int64(size))
	} else {
		generated.CounterLoadedClasses.Add(1)
		generated.CounterLoadedBytes.Add(int64(size))
	}
	if e.ShouldCommit() {
		e.SetLoadedClass(c.ref)
		e.SetDefiningClassLoader(l.reference())
		e.SetInitiatingClassLoader(l.reference())
		e.SetShared(l == nil)
		e.SetAddress(c.address)
		e.Commit()
	}
	return c
}

func countTime(start time.Time) { generated.CounterClassTime.Add(time.Since(start)) }

func (m *machine) unloadDeadClasses() {
	for _, c := range m.classes {
		if !c.isDead() {
			continue
		}
		m.metaspace.used -= c.size
		generated.CounterUnloadedClasses.Add(1)
		generated.CounterUnloadedBytes.Add(int64(c.size))
		var e generated.EventClassUnload
		if e.ShouldCommit() {
			e.SetUnloadedClass(c.ref)
			e.SetDefiningClassLoader(c.loader.reference())
			e.SetAddress(c.address)
			e.Commit()
		}
	}
	m.classes = slices.DeleteFunc(m.classes, (*class).isDead)
}

func emitClassTotals() {
	var e generated.EventClassLoadingStatistics
	e.SetLoadedClassCount(generated.CounterLoadedClasses.Load() + generated.CounterSharedLoadedClasses.Load())
	e.SetUnloadedClassCount(generated.CounterUnloadedClasses.Load())
	e.Commit()
}

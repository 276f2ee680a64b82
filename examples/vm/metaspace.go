package main

import (
	"github.com/eventgen/eventgen/generated"
	"github.com/eventgen/eventgen/runtime/event"
)

// This file is use 1: gate, set, commit.

// metaspace holds the metadata of classes.
type metaspace struct{ used, limit uint64 }

const maxMetaspace = 64 << 10

func (s *metaspace) moveLimit(limit uint64, updater generated.GCThresholdUpdater) {
	var e generated.EventMetaspaceGCThreshold
	if limit != s.limit && e.ShouldCommit() {
		e.SetOldValue(s.limit)
		e.SetNewValue(limit)
		e.SetUpdater(updater)
		e.Commit()
	}
	s.limit = limit
}

func (m *machine) allocateMetadata(l *loader, size uint64) bool {
	s := &m.metaspace
	if s.used+size > s.limit {
		sendFailure[generated.EventMetaspaceAllocationFailure](l, size)
		m.collect()
	}
	if s.used+size > maxMetaspace {
		sendFailure[generated.EventMetaspaceOOM](l, size)
		return false
	}
	s.used += size
	s.moveLimit(max(s.limit, s.used), generated.GCThresholdUpdaterAllocation)
	return true
}

// A failure is either of the two events that have these fields.
type failure[E any] interface {
	*E
	SetClassLoader(event.Ref[event.ClassLoader])
	SetSize(uint64)
	SetMetadataType(generated.MetadataType)
	SetMetaspaceObjectType(generated.MetaspaceObjectType)
	Commit()
}

// sendFailure asks first, since generic code puts the event on the heap.
func sendFailure[E interface{ Enabled() bool }, P failure[E]](l *loader, size uint64) {
	var gate E
	if !gate.Enabled() {
		return
	}
	e := P(new(E))
	e.SetClassLoader(l.reference())
	e.SetSize(size)
	e.SetMetadataType(generated.MetadataTypeClass)
	e.SetMetaspaceObjectType(generated.MetaspaceObjectTypeClass)
	e.Commit()
}

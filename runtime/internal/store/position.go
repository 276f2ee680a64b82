package store

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/chunk"
)

// This file keeps a writer's blocks and its file in step, so that after a kill each record is in exactly one of them.
// A block is released only once its records are revealed. Just before, the writer tells how many events the chunk
// will then have, and marks the records as due. If it dies there, counting the chunk's events decides.

// A Position says how far a writer has come. Times are in Unix nanoseconds.
type Position struct {
	// These are of its latest chunk, which lies at Base in its file. Until IsUsed, nothing has been revealed in that.
	Serial      uint64
	Start, Base int64
	IsUsed      bool
	// Events is how many that chunk has, with those that are due. The notes of losses and refusals count too,
	// since a flush may have nothing else.
	Events uint64
	// End is no earlier than that of any of its chunks, and WrittenUntil after the commits of their events.
	End, WrittenUntil int64
	// Told has the counts that those chunks give, and Due those that they give once the events that are due are revealed.
	Told, Due Tallies
}

// Tallies has losses by cause, and refusals by event type. Those who are told of them must not keep them.
type Tallies struct{ Lost, Refused map[string]uint64 }

// Given returns the counts that the writer's chunks give, depending on whether they have the events that were due.
func (p Position) Given(revealed bool) Tallies {
	if revealed {
		return p.Due
	}
	return p.Told
}

// Mileposts is told of each writer's position. It may be nil.
type Mileposts func(*chunk.Notes, Position)

func (w *writer) post(due chunk.Told) {
	if w.config.Mileposts != nil {
		w.position.WrittenUntil = w.writtenUntil
		w.position.Told, w.position.Due = Tallies{w.told.Lost(), w.told.Refused()}, Tallies{due.Lost(), due.Refused()}
		w.config.Mileposts(w.notes, w.position)
	}
}

// announce comes just before hidden events are revealed, at the given time, with notes that tell what is due. The chunk
// will then have so many tallies.
func (w *writer) announce(now int64, tallies uint64, due chunk.Told) {
	w.position.IsUsed, w.position.Events, w.position.End = true, w.events+w.hiddenEvents+tallies, max(w.position.End, now)
	w.post(due)
	for _, s := range w.held {
		s.Due()
	}
}

// release lets go of the segments that are held, whose events are now revealed or lost.
func (w *writer) release() {
	for _, s := range w.held {
		s.Gone()
	}
	w.from.Release(w.held...)
	w.held = slices.Delete(w.held, 0, len(w.held))
}

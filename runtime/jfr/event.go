package jfr

import (
	"iter"
	"math"
	"time"
)

// An Event is one event of a chunk. It is small, and decodes fields on demand.
type Event struct {
	Type *Type

	chunk *Chunk
	bounds
}

// bounds are positions in a chunk: of an event's record, of its first field, after its
// last field, and after the record. In a struct of their own, an Event stays in registers.
type bounds struct{ start, body, tail, end int32 }

// A Place is the position of an event in its chunk.
type Place int32

// Place returns the event's position, by which [Chunk.EventAt] finds it again.
func (e Event) Place() Place { return Place(e.start) }

// EventAt returns the event of this chunk that has the given Place.
func (c *Chunk) EventAt(place Place) Event {
	r, _ := c.frame(int(place))
	t, tail := c.eventType(r.id), r.end
	if c.walked.Load() != walkedPlain {
		tail = c.data.skipFields(t.Fields, r.body, r.end)
	}
	return Event{t, c, bounds{int32(r.start), int32(r.body), int32(tail), int32(r.end)}}
}

// IsSampled reports whether eventgen recorded the event under a throttle. Its weight
// then follows its last field, where other readers step over it.
func (e Event) IsSampled() bool { return e.tail < e.end && e.chunk.Recording.ID != "" }

// Weight returns how many events this one stands for: itself, and those that a throttle
// refused since it last admitted one. admitted is false if the event passed no throttle,
// or was let past it by Keep or a trigger.
func (e Event) Weight() (weight uint64, admitted bool) {
	if e.IsSampled() {
		weight, _ = varint(e.chunk.data, int(e.tail))
	}
	return max(1, weight), weight > 0
}

// Chunk returns the chunk that holds the event.
func (e Event) Chunk() *Chunk { return e.chunk }

// Size returns the number of bytes that the event takes in the file.
func (e Event) Size() int { return int(e.end - e.start) }

// Bytes returns the event as it stands in the file. The caller must not change it.
func (e Event) Bytes() []byte { return e.chunk.data[e.start:e.end:e.end] }

// Offset returns the event's place in the input.
func (e Event) Offset() int64 { return e.chunk.offset + int64(e.start) }

// Interval returns the start in Unix nanoseconds, and the duration, which is 0
// for an instant event.
func (e Event) Interval() (start int64, duration time.Duration) {
	ticks, pos := varint(e.chunk.data, int(e.body))
	if e.Type.hasDuration {
		span, _ := varint(e.chunk.data, pos)
		duration = e.chunk.span(int64(span))
	}
	return e.chunk.instant(int64(ticks)), duration
}

// Start returns the start in Unix nanoseconds.
func (e Event) Start() int64 {
	ticks, _ := varint(e.chunk.data, int(e.body))
	return e.chunk.instant(int64(ticks))
}

// StartTime returns the time at which the event began.
func (e Event) StartTime() time.Time { return time.Unix(0, e.Start()) }

// Duration returns how long the event lasted.
func (e Event) Duration() time.Duration {
	_, duration := e.Interval()
	return duration
}

// Value returns the event as a struct.
func (e Event) Value() Value { return Value{&e.Type.whole, 0, e.body, Struct} }

// Field returns the value of the named field, which is Null if there is none.
func (e Event) Field(name string) Value { return e.Value().Field(name) }

// Fields returns every field, the implicit ones first.
func (e Event) Fields() iter.Seq2[*Field, Value] { return e.Value().Fields() }

// FieldsAfterStart is [Event.Fields] without the first, the start time, which is the slowest to decode.
func (e Event) FieldsAfterStart() iter.Seq2[*Field, Value] {
	return e.Value().fieldsFrom(1, skipVarint(e.chunk.data, int(e.body)))
}

func (c *Chunk) instant(ticks int64) int64 {
	return c.header.start + int64(c.span(ticks-c.header.startTicks))
}

func (c *Chunk) span(ticks int64) time.Duration {
	if c.header.ticksPerSecond == 1e9 {
		return time.Duration(ticks)
	}
	nanos := float64(ticks) / (float64(c.header.ticksPerSecond) / 1e9)
	if ticks == math.MaxInt64 || nanos >= math.MaxInt64 {
		return math.MaxInt64
	}
	return time.Duration(max(nanos, math.MinInt64))
}

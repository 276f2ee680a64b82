package flight_test

import (
	"errors"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestASubscriberGetsTypedEventsAfterAFlush(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		options.FlushInterval = time.Hour
		rec := start(t, options)
		var e events.EventRefs
		e.Commit() // too early
		stream := tt.Must(flight.Subscribe[events.EventRefs](rec))
		defer stream.Close()
		for _, name := range []string{"first", "second"} {
			tenant := events.InternTenant(events.Tenant{Name: name})
			e.SetTenant(tenant)
			e.Commit()
			tt.Check(t, rec.Flush())
			for got, err := range stream.All() {
				if tt.Check(t, err); got.GetTenant() != tenant {
					t.Errorf("got %v; want %s", got.GetTenant().OrZero(), name)
				}
				break
			}
		}
	})
}

func TestASlowSubscriberIsToldWhatItMissed(t *testing.T) {
	const n = 50_000
	rec := start(t, flight.Options{BufferSize: 64 << 10})
	stream := tt.Must(flight.Subscribe[events.EventNumbered](rec))
	commitNumbers(0, n) // while nobody reads
	tt.Check(t, rec.Stop())
	var got, missed uint64
	for _, err := range stream.All() {
		if loss, ok := errors.AsType[*flight.LossError](err); ok {
			missed += loss.Count
		} else if tt.Check(t, err); err == nil {
			got++
		}
	}
	if got == 0 || missed == 0 || got+missed != n {
		t.Errorf("the subscriber got %d and missed %d, of %d", got, missed, n)
	}
	tt.Equal(t, "the recording's own events", len(numbers(t, dump(t, rec))), n)
}

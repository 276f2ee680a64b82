package flighttest_test

import (
	"testing"

	"github.com/eventgen/eventgen/examples/shop/events"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

func Example() {
	_ = func(t *testing.T) { // the body of a test
		rec := flighttest.Record(t)

		var e events.EventQuery
		e.SetTable("orders")
		e.Commit()

		if got := flighttest.Events[events.EventQuery](rec); len(got) != 1 {
			t.Errorf("got %d queries", len(got))
		}
	}
}

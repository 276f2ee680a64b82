package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/eventgen/eventgen/examples/shop/events"
	"github.com/eventgen/eventgen/runtime/event"
)

var tenants = map[string]event.Ref[events.Tenant]{
	"acme":   events.InternTenant(events.Tenant{Name: "acme", Tier: 2}),
	"globex": events.InternTenant(events.Tenant{Name: "globex", Tier: 1}),
}

type page func(context.Context) (string, error)

func newShop() http.Handler {
	pages := map[string]page{"/": home, "/products": products, "/checkout": checkout, "/report": report}
	return withTrace(func(w http.ResponseWriter, r *http.Request) {
		var e events.EventRequest
		e.SetContext(r.Context()) // what is set before Begin names a request that hangs
		e.SetPath(r.URL.Path)
		e.SetTenant(tenants[r.Header.Get("Tenant")])
		e.Begin()
		defer e.Close()
		outcome, size := answer(w, r, pages[r.URL.Path])
		if outcome != events.OutcomeServed {
			e.Keep() // whatever threshold an operator has set
		}
		if e.ShouldCommit() {
			e.SetSize(uint64(size))
			e.SetOutcome(outcome)
			e.Commit()
		}
	})
}

func answer(w http.ResponseWriter, r *http.Request, render page) (events.Outcome, int) {
	if render == nil {
		w.WriteHeader(http.StatusNotFound)
		return events.OutcomeNotFound, 0
	}
	body, err := render(r.Context())
	if err != nil {
		w.WriteHeader(http.StatusGatewayTimeout)
		return events.OutcomeTimedOut, 0
	}
	size, _ := io.WriteString(w, body) // the client may have gone
	return events.OutcomeServed, size
}

func home(context.Context) (string, error) { return "Welcome.\n", nil }

func products(ctx context.Context) (string, error) {
	rows, err := query(ctx, "products", time.Millisecond)
	return strings.Repeat("A fine product.\n", rows), err
}

func checkout(ctx context.Context) (string, error) {
	if _, err := query(ctx, "stock", 2*time.Millisecond); err != nil {
		return "", err
	}
	if _, err := query(ctx, "orders", 6*time.Millisecond); err != nil {
		return "", err
	}
	events.CounterOrders.Add(1)
	return "Thank you.\n", nil
}

// report is always slow enough for the trigger.
func report(ctx context.Context) (string, error) {
	time.Sleep(700 * time.Millisecond)
	rows, err := query(ctx, "orders", time.Millisecond)
	return fmt.Sprintln(rows, "orders"), err
}

// query stands in for a database.
func query(ctx context.Context, table string, typical time.Duration) (rows int, err error) {
	const timeout = 25 * time.Millisecond
	var e events.EventQuery
	e.Begin()
	delay := time.Duration(rand.ExpFloat64() * float64(typical))
	time.Sleep(min(delay, timeout))
	if delay > timeout {
		err = errors.New("the database did not answer")
		e.Keep()
	} else {
		rows = 1 + rand.IntN(200)
	}
	if e.ShouldCommit() {
		e.SetContext(ctx)
		e.SetTable(table)
		e.SetRows(uint32(rows))
		e.SetErr(err)
		e.Commit()
	}
	return rows, err
}

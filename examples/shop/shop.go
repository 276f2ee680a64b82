package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/eventgen/eventgen/examples/shop/events"
	"github.com/eventgen/eventgen/instrument/httpevents"
	"github.com/eventgen/eventgen/instrument/sqlevents"
	"github.com/eventgen/eventgen/runtime/event"
)

var tenants = map[string]event.Ref[events.Tenant]{
	"acme":   events.InternTenant(events.Tenant{Name: "acme", Tier: 2}),
	"globex": events.InternTenant(events.Tenant{Name: "globex", Tier: 1}),
}

const poolSize = 4

type shop struct {
	db        *sql.DB
	client    *http.Client
	partner   string
	inventory sync.Mutex
	incident  incident
}

// newShop has one line for each adapter: the database, the client and, in handler, the server.
func newShop(partner string, fault incident) *shop {
	s := &shop{partner: partner, incident: fault}
	s.db = sqlevents.OpenDB(database{})
	s.db.SetMaxOpenConns(poolSize)
	s.client = &http.Client{Transport: httpevents.Transport(nil)}
	return s
}

type page func(context.Context) (string, error)

func (s *shop) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, render := range map[string]page{"GET /{$}": home, "GET /products": s.products, "GET /checkout": s.checkout, "GET /report": s.report, "/": nil} {
		mux.Handle(pattern, render)
	}
	return httpevents.Handler(mux)
}

// ServeHTTP commits an event of the shop's own, with what the adapter cannot know.
func (render page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var e events.EventRequest
	e.SetContext(r.Context()) // what is set before Begin names a request that hangs
	e.SetPath(r.URL.Path)
	e.SetTenant(tenants[r.Header.Get("Tenant")])
	e.Begin()
	defer e.Close()
	outcome, size := answer(w, r, render)
	if outcome != events.OutcomeServed {
		e.Keep() // whatever threshold an operator has set
	}
	if e.ShouldCommit() {
		e.SetSize(uint64(size))
		e.SetOutcome(outcome)
		e.Commit()
	}
}

func answer(w http.ResponseWriter, r *http.Request, render page) (events.Outcome, int) {
	if render == nil {
		w.WriteHeader(http.StatusNotFound)
		return events.OutcomeNotFound, 0
	}
	body, err := render(r.Context())
	if err != nil {
		slog.ErrorContext(r.Context(), "a page has failed", "err", err)
		w.WriteHeader(http.StatusGatewayTimeout)
		return events.OutcomeTimedOut, 0
	}
	size, _ := io.WriteString(w, body) // the client may have gone
	return events.OutcomeServed, size
}

func home(context.Context) (string, error) { return "Welcome.\n", nil }

func (s *shop) products(ctx context.Context) (string, error) {
	rows, err := s.count(ctx, "products")
	return strings.Repeat("A fine product.\n", rows), err
}

func (s *shop) checkout(ctx context.Context) (string, error) {
	s.reserve()
	if step := s.incident.inCheckout; step != nil {
		if err := step(ctx, s); err != nil {
			return "", err
		}
	}
	for _, table := range []string{"stock", "orders"} {
		if _, err := s.count(ctx, table); err != nil {
			return "", err
		}
	}
	return "Thank you.\n", nil
}

func (s *shop) reserve() {
	s.inventory.Lock()
	defer s.inventory.Unlock()
	events.CounterOrders.Add(1)
}

// report is always slow enough for the trigger.
func (s *shop) report(ctx context.Context) (string, error) {
	time.Sleep(700 * time.Millisecond)
	rows, err := s.count(ctx, "orders")
	return fmt.Sprintln(rows, "orders"), err
}

// count commits another event of the shop's own, which has a threshold, a throttle and a stack trace.
func (s *shop) count(ctx context.Context, table string) (count int, err error) {
	var e events.EventQuery
	e.Begin()
	rows, err := s.db.QueryContext(ctx, "SELECT id FROM "+table+" WHERE region = 'north'")
	if err == nil {
		for rows.Next() {
			count++
		}
		err = rows.Err()
	}
	if err != nil {
		e.Keep()
	}
	if e.ShouldCommit() {
		e.SetContext(ctx)
		e.SetTable(table)
		e.SetRows(uint32(count))
		e.SetErr(err)
		e.Commit()
	}
	return count, err
}

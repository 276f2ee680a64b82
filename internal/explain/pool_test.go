//go:build unix

package explain_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"testing"
	"time"

	"github.com/eventgen/eventgen/instrument/sqlevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/runtime/flight"
)

// A database takes time only to reset a session.
type database struct{ driver.Conn }

func (database) Driver() driver.Driver                          { return nil }
func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (database) Close() error                                   { return nil }

func (database) ResetSession(context.Context) error {
	time.Sleep(5 * time.Millisecond)
	return nil
}

func (database) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	return driver.ResultNoRows, nil
}

func TestAQueryHasItsOwnWaitForAConnection(t *testing.T) {
	rec, db := start(t, flight.Options{Trace: new(flight.TraceOptions)}, ""), sqlevents.OpenDB(database{})
	db.SetMaxOpenConns(1)
	var waited time.Duration
	within("request", func() {
		held := tt.Must(db.Conn(t.Context()))
		ctx, cancel := context.WithTimeout(t.Context(), pause/8)
		defer cancel()
		_, err := db.ExecContext(ctx, "gives up")
		tt.Equal(t, "a timeout", errors.Is(err, context.DeadlineExceeded), true)
		tt.Must(held.ExecContext(t.Context(), "has one"))
		time.AfterFunc(pause/4, func() { _ = held.Close() }) // or the test never ends
		before := db.Stats().WaitDuration
		tt.Must(db.Exec("waits"))
		waited = db.Stats().WaitDuration - before
		tt.Must(db.Exec("finds one free"))
	})
	x := explainAll(t, ask.Where("name=request"), 1, dump(t, rec))[0]
	tt.Check(t, db.Close())
	waits := map[string]time.Duration{}
	for _, step := range x.Within {
		if step.ConnectionWait > 0 {
			waits[step.Texts[0]] = step.ConnectionWait
		}
	}
	// database/sql also counts the wait for a processor afterwards.
	if len(waits) != 1 || waits["waits"] > waited+time.Millisecond || waits["waits"] < waited/2 {
		t.Errorf("database/sql has waited %v, and explain gives %v", waited, waits)
	}
	tt.Contains(t, x.text, `sql.Query "waits", after `)
}

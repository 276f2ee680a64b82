package sqlevents

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/eventgen/eventgen/instrument/internal/failure"
)

// A conn has the optional methods whose absence it can play. database/sql uses it, with its statements
// and rows, under one lock.
type conn struct {
	driver.Conn
	memo memo
	// skipped is a query that the driver wants to have prepared first. It stays in flight until that has run.
	skipped *query
	// spare is nil, or one that has ended without rows, to which nothing refers.
	spare *query
	// statements counts those so far.
	statements uint32
}

func (c *conn) unwrap() driver.Conn { return c.Conn }

func (x execer) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	return x.c.begin(ctx, text, "").exec(func() (driver.Result, error) {
		if base, ok := x.c.Conn.(driver.ExecerContext); ok {
			return base.ExecContext(ctx, text, args)
		}
		return withoutContext(ctx, args, func(values []driver.Value) (driver.Result, error) {
			return x.c.Conn.(driver.Execer).Exec(text, values) //nolint:staticcheck // the driver has no other
		})
	})
}

func (q queryer) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	return q.c.begin(ctx, text, "").open(func() (driver.Rows, error) {
		if base, ok := q.c.Conn.(driver.QueryerContext); ok {
			return base.QueryContext(ctx, text, args)
		}
		return withoutContext(ctx, args, func(values []driver.Value) (driver.Rows, error) {
			return q.c.Conn.(driver.Queryer).Query(text, values) //nolint:staticcheck // the driver has no other
		})
	})
}

// withoutContext calls a method from before contexts, after the checks that database/sql makes for those.
func withoutContext[T any](ctx context.Context, args []driver.NamedValue, call func([]driver.Value) (T, error)) (none T, _ error) {
	values := make([]driver.Value, len(args))
	for i, arg := range args {
		if values[i] = arg.Value; arg.Name != "" {
			return none, errors.New("sql: driver does not support the use of Named Parameters")
		}
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	return call(values)
}

func (c *conn) Ping(ctx context.Context) error {
	if base, ok := c.Conn.(driver.Pinger); ok {
		return base.Ping(ctx)
	}
	return nil
}

func (c *conn) CheckNamedValue(v *driver.NamedValue) error {
	if base, ok := c.Conn.(driver.NamedValueChecker); ok {
		return base.CheckNamedValue(v)
	}
	return driver.ErrSkip
}

func (c *conn) Close() error {
	c.endSkipped(errNotRun)
	return c.Conn.Close()
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	t, hasBegun := &transaction{conn: c, before: c.statements}, false
	t.event.SetContext(ctx)
	t.event.Begin()
	defer func() {
		if !hasBegun {
			t.event.Close()
		}
	}()
	var err error
	if t.Tx, err = c.beginTx(ctx, options); err != nil {
		return nil, t.end(func() error { return err }, false)
	}
	hasBegun = true
	return t, nil
}

func (c *conn) beginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	switch base, ok := c.Conn.(driver.ConnBeginTx); {
	case ok:
		return base.BeginTx(ctx, options)
	case options.Isolation != 0:
		return nil, errors.New("sql: driver does not support non-default isolation level")
	case options.ReadOnly:
		return nil, errors.New("sql: driver does not support read-only transactions")
	}
	tx, err := c.Begin() //nolint:staticcheck // the driver has no other
	if err == nil && ctx.Err() != nil {
		_ = tx.Rollback() // the caller gets the first error
		return nil, ctx.Err()
	}
	return tx, err
}

type transaction struct {
	driver.Tx
	event  EventTransaction
	conn   *conn
	before uint32 // the connection's statements
}

func (t *transaction) Commit() error   { return t.end(t.Tx.Commit, true) }
func (t *transaction) Rollback() error { return t.end(t.Tx.Rollback, false) }

func (t *transaction) end(finish func() error, commits bool) error {
	defer t.event.Close()
	err := finish()
	failure.Note(&t.event, err)
	t.event.SetCommitted(commits && err == nil)
	t.event.SetStatements(t.conn.statements - t.before)
	t.event.Commit()
	return err
}

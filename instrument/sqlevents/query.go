package sqlevents

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"reflect"

	"github.com/eventgen/eventgen/instrument/internal/failure"
)

// A query is one run of a statement, and then its rows. It is nil while the event is disabled.
type query struct {
	driver.Rows
	event EventQuery
	conn  *conn
	count uint64
	err   error
}

var errNotRun = errors.New("the statement was prepared and not run, as when its arguments do not fit")

// begin takes the text of a query, or else a statement that has lost its literals already.
func (c *conn) begin(ctx context.Context, text, statement string) *query {
	if q := c.skipped; q != nil && text == "" {
		c.skipped = nil
		return q
	}
	c.endSkipped(errNotRun)
	if c.statements++; !(EventQuery{}).Enabled() {
		return nil
	}
	q := c.spare
	if c.spare = nil; q == nil {
		q = new(query)
	}
	*q = query{conn: c}
	q.event.SetContext(ctx)
	if text != "" {
		statement = c.memo.statementOf(text)
	}
	q.event.SetStatement(statement)
	q.event.Begin()
	return q
}

func (c *conn) endSkipped(err error) {
	if q := c.skipped; q != nil {
		c.skipped = nil
		q.end(err)
	}
}

// run leaves the event open unless the call fails or panics.
func (q *query) run[T any](call func() (T, error)) (T, error) {
	hasReturned := false
	defer func() {
		if !hasReturned {
			q.event.Close()
		}
	}()
	result, err := call()
	if hasReturned = true; err == driver.ErrSkip { //nolint:errorlint // as database/sql compares it
		q.conn.skipped = q
	} else if err != nil {
		q.end(err)
	}
	return result, err
}

func (q *query) exec(call func() (driver.Result, error)) (driver.Result, error) {
	if q == nil {
		return call()
	}
	result, err := q.run(call)
	if err != nil {
		return result, err
	}
	if result != nil {
		if changed, err := result.RowsAffected(); err == nil && changed >= 0 {
			q.event.SetRows(uint64(changed))
		}
	}
	q.end(nil)
	q.conn.spare = q
	return result, nil
}

func (q *query) open(call func() (driver.Rows, error)) (_ driver.Rows, err error) {
	if q == nil {
		return call()
	}
	if q.Rows, err = q.run(call); err != nil {
		return nil, err
	}
	if _, ok := q.Rows.(driver.RowsColumnScanner); ok {
		return scanner{q}, nil
	}
	return q, nil
}

func (q *query) end(err error) {
	failure.Note(&q.event, err)
	q.event.Commit()
}

func (q *query) Close() error {
	defer q.event.Close()
	err := q.Rows.Close()
	q.event.SetRows(q.count)
	q.end(cmp.Or(q.err, err))
	return err
}

func (q *query) note(rows uint64, err error) error {
	if err == nil {
		q.count += rows
	} else if err != io.EOF { //nolint:errorlint // as database/sql compares it
		q.err = err
	}
	return err
}

func (q *query) Next(row []driver.Value) error { return q.note(1, q.Rows.Next(row)) }

// A scanner is for a driver that scans into the program's own variables.
type scanner struct{ *query }

func (s scanner) NextRow() error { return s.note(1, s.Rows.(driver.RowsColumnScanner).NextRow()) }

func (s scanner) ScanColumn(ctx driver.ScanContext, index int, into any) error {
	return s.Rows.(driver.RowsColumnScanner).ScanColumn(ctx, index, into)
}

// The rest give what database/sql takes for rows that lack the method.

func (q *query) HasNextResultSet() bool {
	base, ok := q.Rows.(driver.RowsNextResultSet)
	return ok && base.HasNextResultSet()
}

func (q *query) NextResultSet() error {
	if base, ok := q.Rows.(driver.RowsNextResultSet); ok {
		return q.note(0, base.NextResultSet())
	}
	return io.EOF
}

func (q *query) ColumnTypeScanType(index int) reflect.Type {
	if base, ok := q.Rows.(driver.RowsColumnTypeScanType); ok {
		return base.ColumnTypeScanType(index)
	}
	return reflect.TypeFor[any]()
}

func (q *query) ColumnTypeDatabaseTypeName(index int) string {
	if base, ok := q.Rows.(driver.RowsColumnTypeDatabaseTypeName); ok {
		return base.ColumnTypeDatabaseTypeName(index)
	}
	return ""
}

func (q *query) ColumnTypeLength(index int) (length int64, ok bool) {
	if base, ok := q.Rows.(driver.RowsColumnTypeLength); ok {
		return base.ColumnTypeLength(index)
	}
	return 0, false
}

func (q *query) ColumnTypeNullable(index int) (nullable, ok bool) {
	if base, ok := q.Rows.(driver.RowsColumnTypeNullable); ok {
		return base.ColumnTypeNullable(index)
	}
	return false, false
}

func (q *query) ColumnTypePrecisionScale(index int) (precision, scale int64, ok bool) {
	if base, ok := q.Rows.(driver.RowsColumnTypePrecisionScale); ok {
		return base.ColumnTypePrecisionScale(index)
	}
	return 0, 0, false
}

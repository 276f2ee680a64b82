package sqlevents_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/eventgen/eventgen/instrument/sqlevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

// A diary lists the calls that a driver gets, and what the program gets back.
type diary struct{ lines []string }

func (d *diary) add(parts ...any) { d.lines = append(d.lines, fmt.Sprint(parts...)) }

// old has only what a driver must.
type old struct{ *diary }

func (o old) Prepare(text string) (driver.Stmt, error) {
	if o.add("prepare ", text); text == "wrong" {
		return nil, errors.New("syntax error at secret")
	}
	return statement(o), nil
}
func (o old) Close() error              { o.add("close"); return nil }
func (o old) Begin() (driver.Tx, error) { o.add("begin"); return o, nil }
func (o old) Commit() error             { o.add("commit"); return nil }
func (o old) Rollback() error           { o.add("rollback"); return nil }

type statement struct{ *diary }

func (s statement) Close() error { s.add("close statement"); return nil }
func (statement) NumInput() int  { return -1 }
func (s statement) Exec(args []driver.Value) (driver.Result, error) {
	s.add("exec ", args)
	return driver.RowsAffected(3), nil
}
func (s statement) Query(args []driver.Value) (driver.Rows, error) {
	s.add("query ", args)
	return &rows{left: 2}, nil
}

type rows struct{ left int64 }

func (*rows) Columns() []string { return []string{"n"} }
func (*rows) Close() error      { return nil }
func (r *rows) Next(row []driver.Value) error {
	if r.left--; r.left < 0 {
		return io.EOF
	}
	row[0] = r.left
	return nil
}

// converting has statements that take any argument, which works only while its connection has no Execer.
type converting struct{ old }
type convertingStatement struct{ statement }

func (c converting) Prepare(string) (driver.Stmt, error) {
	return convertingStatement{statement{c.diary}}, nil
}
func (c convertingStatement) ColumnConverter(int) driver.ValueConverter { return c }
func (convertingStatement) ConvertValue(v any) (driver.Value, error)    { return fmt.Sprint(v), nil }

// skipping wants statements with arguments prepared, as MySQL's driver does. It validates, and does not reset.
type skipping struct{ old }

func (s skipping) IsValid() bool { s.add("valid"); return true }
func (s skipping) Exec(text string, args []driver.Value) (driver.Result, error) {
	if s.add("direct ", text); len(args) > 0 {
		return nil, driver.ErrSkip
	}
	return driver.ResultNoRows, nil
}
func (s skipping) Query(string, []driver.Value) (driver.Rows, error) { return nil, driver.ErrSkip }

// modern scans for itself, and has a second set of results.
type modern struct{ skipping }
type scanningRows struct {
	rows
	hasMore bool
}

func (m modern) ResetSession(context.Context) error { m.add("reset"); return nil }
func (m modern) Ping(context.Context) error         { return errors.New("no answer") }
func (modern) CheckNamedValue(*driver.NamedValue) error {
	return nil
}
func (m modern) BeginTx(_ context.Context, options driver.TxOptions) (driver.Tx, error) {
	m.add("begin ", options)
	return m, nil
}
func (modern) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return &scanningRows{rows{1}, true}, nil
}
func (r *scanningRows) NextRow() error { return r.Next(make([]driver.Value, 1)) }
func (*scanningRows) ScanColumn(ctx driver.ScanContext, _ int, into any) error {
	return sql.ConvertAssign(ctx, into, int64(42))
}
func (r *scanningRows) HasNextResultSet() bool { return r.hasMore }
func (r *scanningRows) NextResultSet() error {
	if !r.hasMore {
		return io.EOF
	}
	r.left, r.hasMore = 1, false
	return nil
}
func (*scanningRows) ColumnTypeDatabaseTypeName(int) string { return "BIGINT" }

type connector struct{ conn driver.Conn }

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.conn, nil }
func (connector) Driver() driver.Driver                          { return nil }

func use(d *diary, db *sql.DB) {
	exec := func(text string, args ...any) {
		_, err := db.Exec(text, args...)
		d.add(err)
	}
	d.add(db.Ping())
	exec("UPDATE t SET a = 'secret'")
	exec("DELETE FROM t WHERE a = ?", "secret")
	exec("named", sql.Named("a", 1))
	exec("odd", struct{}{})
	exec("wrong", 1)
	found := tt.Must(db.Query("SELECT n FROM t WHERE a = ?", 1))
	d.add(*tt.Must(found.ColumnTypes())[0])
	for more := true; more; more = found.NextResultSet() {
		for found.Next() {
			var n int
			d.add(found.Scan(&n), n)
		}
	}
	d.add(found.Err(), tt.Must(db.Begin()).Commit())
	tx, err := db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if d.add(err); err == nil {
		d.add(tx.Rollback())
	}
	d.add(db.Close())
}

func TestEachKindOfDriverWorksAsWithoutIt(t *testing.T) {
	for name, connOf := range map[string]func(*diary) driver.Conn{
		"old":        func(d *diary) driver.Conn { return old{d} },
		"converting": func(d *diary) driver.Conn { return converting{old{d}} },
		"skipping":   func(d *diary) driver.Conn { return skipping{old{d}} },
		"modern":     func(d *diary) driver.Conn { return modern{skipping{old{d}}} },
	} {
		t.Run(name, func(t *testing.T) {
			var plain, idle, watched diary
			use(&plain, sql.OpenDB(connector{connOf(&plain)}))
			use(&idle, sqlevents.OpenDB(connector{connOf(&idle)}))
			rec := flighttest.Record(t)
			use(&watched, sqlevents.OpenDB(connector{connOf(&watched)}))
			tt.Equal(t, "calls", watched, plain)
			tt.Equal(t, "calls with no recording", idle, plain)

			queries := map[string][]uint64{}
			for _, e := range flighttest.Events[sqlevents.EventQuery](rec) {
				queries[e.GetStatement()] = append(queries[e.GetStatement()], e.GetRows())
			}
			tt.Equal(t, "rows", [][]uint64{queries["DELETE FROM t WHERE a = ?"], queries["SELECT n FROM t WHERE a = ?"]}, [][]uint64{{3}, {2}})
			tt.Equal(t, "updates", len(queries["UPDATE t SET a = ?"]), 1)
			transactions := flighttest.Events[sqlevents.EventTransaction](rec)
			tt.Equal(t, "commits", []bool{transactions[0].GetCommitted(), transactions[1].GetCommitted()}, []bool{true, false})
		})
	}
}

package main

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// A database stands in for a real one and its driver. It answers any query with some numbers, after a while.
type database struct{}

func (d database) Driver() driver.Driver                        { return d }
func (d database) Open(string) (driver.Conn, error)             { return d, nil }
func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (database) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (database) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (database) Close() error                                   { return nil }

var errTimedOut = errors.New("the database did not answer")

func (database) QueryContext(_ context.Context, text string, _ []driver.NamedValue) (driver.Rows, error) {
	const timeout = 25 * time.Millisecond
	typical := time.Millisecond
	if strings.Contains(text, "orders") {
		typical = 5 * time.Millisecond
	}
	delay := time.Duration(rand.ExpFloat64() * float64(typical))
	if time.Sleep(min(delay, timeout)); delay > timeout {
		return nil, errTimedOut
	}
	return &numbers{1 + rand.Int64N(200)}, nil
}

type numbers struct{ left int64 }

func (*numbers) Columns() []string { return []string{"id"} }
func (*numbers) Close() error      { return nil }

func (n *numbers) Next(row []driver.Value) error {
	if n.left == 0 {
		return io.EOF
	}
	row[0] = n.left
	n.left--
	return nil
}

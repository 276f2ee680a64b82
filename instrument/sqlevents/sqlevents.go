// Package sqlevents records what a program asks of its databases. EVENTS.md in this folder lists the events.
//
//	db, err := sqlevents.Open("pgx", source) // in place of sql.Open
//
// A query has its request's trace id if it is made with the context, as by QueryContext.
package sqlevents

//go:generate go run ../../cmd/eventgen --out . --docs EVENTS.md

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/instrument/internal/failure"
)

// Open is sql.Open for a database whose queries and pool are recorded.
func Open(driverName, source string) (*sql.DB, error) {
	plain, err := sql.Open(driverName, source) // the only way to a driver by its name
	if err != nil {
		return nil, err
	}
	d := plain.Driver()
	if err := plain.Close(); err != nil {
		return nil, err
	}
	var c driver.Connector = sourceConnector{d, source}
	if d, ok := d.(driver.DriverContext); ok {
		if c, err = d.OpenConnector(source); err != nil {
			return nil, err
		}
	}
	return OpenDB(c), nil
}

type sourceConnector struct {
	driver driver.Driver
	source string
}

func (c sourceConnector) Driver() driver.Driver { return c.driver }
func (c sourceConnector) Connect(context.Context) (driver.Conn, error) {
	return c.driver.Open(c.source)
}

var pools atomic.Uint32

// OpenDB is sql.OpenDB for a database whose queries and pool are recorded.
func OpenDB(base driver.Connector) *sql.DB {
	c := newConnector(base)
	db, number := sql.OpenDB(c), pools.Add(1)
	emit := func() {
		var e EventPool
		stats := db.Stats()
		e.SetPool(number)
		e.SetDriver(c.driverPackage)
		e.SetMaxOpen(uint32(stats.MaxOpenConnections))
		e.SetInUse(uint32(stats.InUse))
		e.SetIdle(uint32(stats.Idle))
		e.SetWaits(uint64(stats.WaitCount))
		e.SetWaited(stats.WaitDuration)
		e.Commit()
	}
	remove := RegisterPoolPeriodic(emit)
	c.closing = sync.OnceFunc(func() { remove(); emit() })
	return db
}

// Connector records the queries of base. It cannot see the pool that uses it, so prefer [OpenDB] where you make that yourself.
func Connector(base driver.Connector) driver.Connector { return newConnector(base) }

// Unwrap returns the driver's own connection, given what sql.Conn.Raw passes.
func Unwrap(driverConn any) any {
	if c, ok := driverConn.(interface{ unwrap() driver.Conn }); ok {
		return c.unwrap()
	}
	return driverConn
}

type connector struct {
	driver.Connector
	driverPackage string
	closing       func()
}

func newConnector(base driver.Connector) *connector {
	c, t := &connector{Connector: base, closing: func() {}}, reflect.TypeOf(base.Driver())
	if t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t != nil {
		c.driverPackage = t.PkgPath()
	}
	return c
}

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	var e EventConnect
	e.SetContext(ctx)
	e.Begin()
	defer e.Close()
	base, err := c.Connector.Connect(ctx)
	failure.Note(&e, err)
	if e.Commit(); err != nil {
		return nil, err
	}
	return wrapConn(base, dialectOf(c.driverPackage)), nil
}

// Close is called by sql.DB.Close.
func (c *connector) Close() error {
	c.closing()
	if base, ok := c.Connector.(io.Closer); ok {
		return base.Close()
	}
	return nil
}

package sqlevents

import (
	"context"
	"database/sql/driver"

	"github.com/eventgen/eventgen/instrument/internal/failure"
)

func (c *conn) PrepareContext(ctx context.Context, text string) (driver.Stmt, error) {
	s := &stmt{conn: c, statement: c.memo.statementOf(text)}
	var e EventPrepare
	e.SetContext(ctx)
	e.SetStatement(s.statement)
	e.Begin()
	defer e.Close()
	var err error
	s.Stmt, err = c.prepare(ctx, text)
	failure.Note(&e, err)
	if e.Commit(); err != nil {
		c.endSkipped(err)
		return nil, err
	}
	if base, ok := s.Stmt.(converter); ok {
		return &struct {
			*stmt
			converter
		}{s, base}, nil
	}
	return s, nil
}

type converter = driver.ColumnConverter //nolint:staticcheck // drivers still have it

func (c *conn) prepare(ctx context.Context, text string) (driver.Stmt, error) {
	if base, ok := c.Conn.(driver.ConnPrepareContext); ok {
		return base.PrepareContext(ctx, text)
	}
	s, err := c.Prepare(text)
	if err == nil && ctx.Err() != nil {
		_ = s.Close() // the caller gets the first error
		return nil, ctx.Err()
	}
	return s, err
}

type stmt struct {
	driver.Stmt
	conn      *conn
	statement string
}

func (s *stmt) Close() error {
	s.conn.endSkipped(errNotRun)
	return s.Stmt.Close()
}

// CheckNamedValue asks the connection for a statement that has no such method, as database/sql would.
func (s *stmt) CheckNamedValue(v *driver.NamedValue) error {
	if base, ok := s.Stmt.(driver.NamedValueChecker); ok {
		return base.CheckNamedValue(v)
	}
	return s.conn.CheckNamedValue(v)
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.begin(ctx, "", s.statement).exec(func() (driver.Result, error) {
		if base, ok := s.Stmt.(driver.StmtExecContext); ok {
			return base.ExecContext(ctx, args)
		}
		return withoutContext(ctx, args, s.Exec) //nolint:staticcheck // the driver has no other
	})
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.begin(ctx, "", s.statement).open(func() (driver.Rows, error) {
		if base, ok := s.Stmt.(driver.StmtQueryContext); ok {
			return base.QueryContext(ctx, args)
		}
		return withoutContext(ctx, args, s.Query) //nolint:staticcheck // the driver has no other
	})
}

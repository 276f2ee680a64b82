package sqlevents

import "database/sql/driver"

// These add a method each, by whose presence database/sql decides more than whether to call it.
type (
	execer    struct{ c *conn }
	queryer   struct{ c *conn }
	resetter  = driver.SessionResetter
	validator = driver.Validator
)

// wrapConn returns a connection that has just those of them that base has.
//
//nolint:staticcheck // drivers still have the old interfaces
func wrapConn(base driver.Conn, d dialect) driver.Conn {
	c := &conn{Conn: base, memo: memo{dialect: d}}
	x, q := execer{c}, queryer{c}
	r, resets := base.(resetter)
	v, validates := base.(validator)
	switch [...]bool{is[driver.ExecerContext](base) || is[driver.Execer](base), is[driver.QueryerContext](base) || is[driver.Queryer](base), resets, validates} {
	case [...]bool{true, true, true, true}:
		return &struct {
			*conn
			execer
			queryer
			resetter
			validator
		}{c, x, q, r, v}
	case [...]bool{true, true, true, false}:
		return &struct {
			*conn
			execer
			queryer
			resetter
		}{c, x, q, r}
	case [...]bool{true, true, false, true}:
		return &struct {
			*conn
			execer
			queryer
			validator
		}{c, x, q, v}
	case [...]bool{true, true, false, false}:
		return &struct {
			*conn
			execer
			queryer
		}{c, x, q}
	case [...]bool{true, false, true, true}:
		return &struct {
			*conn
			execer
			resetter
			validator
		}{c, x, r, v}
	case [...]bool{true, false, true, false}:
		return &struct {
			*conn
			execer
			resetter
		}{c, x, r}
	case [...]bool{true, false, false, true}:
		return &struct {
			*conn
			execer
			validator
		}{c, x, v}
	case [...]bool{true, false, false, false}:
		return &struct {
			*conn
			execer
		}{c, x}
	case [...]bool{false, true, true, true}:
		return &struct {
			*conn
			queryer
			resetter
			validator
		}{c, q, r, v}
	case [...]bool{false, true, true, false}:
		return &struct {
			*conn
			queryer
			resetter
		}{c, q, r}
	case [...]bool{false, true, false, true}:
		return &struct {
			*conn
			queryer
			validator
		}{c, q, v}
	case [...]bool{false, true, false, false}:
		return &struct {
			*conn
			queryer
		}{c, q}
	case [...]bool{false, false, true, true}:
		return &struct {
			*conn
			resetter
			validator
		}{c, r, v}
	case [...]bool{false, false, true, false}:
		return &struct {
			*conn
			resetter
		}{c, r}
	case [...]bool{false, false, false, true}:
		return &struct {
			*conn
			validator
		}{c, v}
	}
	return c
}

func is[T any](c driver.Conn) bool {
	_, ok := c.(T)
	return ok
}

// Package failure names errors without their texts, which often repeat a URL, a value or a key.
package failure

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"os"
	"reflect"
	"syscall"
)

// Panic is the kind of a failure that was a panic, or a call of runtime.Goexit.
const Panic = "panic"

var harmless = []error{context.DeadlineExceeded, context.Canceled, os.ErrDeadlineExceeded, io.ErrUnexpectedEOF, io.EOF, net.ErrClosed, driver.ErrBadConn}

type sqlError interface {
	error
	SQLState() string
}

// Kind returns words that hold none of the program's data: a database's code, the text of an error of Go's
// or the system's own, or else the type of the innermost error. It returns "" for nil.
func Kind(err error) (kind string) {
	if err == nil {
		return ""
	}
	defer func() { // as in the methods of a nil pointer, which the program may never call
		if recover() != nil {
			kind = reflect.TypeOf(err).String()
		}
	}()
	if coded, ok := errors.AsType[sqlError](err); ok && len(coded.SQLState()) == 5 {
		return "SQLSTATE " + coded.SQLState()
	}
	for _, known := range harmless {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return number.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "name lookup failed"
	}
	if timed, ok := errors.AsType[net.Error](err); ok && timed.Timeout() {
		return "timeout"
	}
	inner := err
	for next := err; next != nil; next = errors.Unwrap(next) {
		inner = next
	}
	if name := reflect.TypeOf(inner).String(); name != "*errors.errorString" {
		return name
	}
	return "error"
}

// An Event has the fields "error" and "errorText".
type Event interface {
	Keep()
	SetError(kind string)
	SetErrorText(error)
}

// Note puts an error, unless it is nil, in an event, and lets that past threshold and throttle.
func Note(e Event, err error) {
	if err != nil {
		e.Keep()
		e.SetError(Kind(err))
		e.SetErrorText(err)
	}
}

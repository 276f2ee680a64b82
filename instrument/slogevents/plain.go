package slogevents

import (
	"context"
	"log"
	"log/slog"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// isBuiltIn reports whether a handler is the one that slog starts with. That writes to package log, which
// slog.SetDefault turns back to any other handler. Wrapped as it is, it would deadlock at its first record.
func isBuiltIn(h slog.Handler) bool {
	t := reflect.TypeOf(h)
	return t != nil && t.Kind() == reflect.Pointer && t.Elem().PkgPath() == "log/slog" && t.Elem().Name() == "defaultHandler"
}

// A plain handler writes the same lines as that one, and as package log, with the output, prefix and flags that log had when it was made.
type plain struct {
	slog.Handler // a TextHandler, which spells the attributes
	builtIn      slog.Handler
	out          *log.Logger
	hasAttrs     bool
}

func newPlain(builtIn slog.Handler) plain {
	out := log.New(log.Writer(), log.Prefix(), log.Flags()&^(log.Lshortfile|log.Llongfile))
	return plain{slog.NewTextHandler(respeller{out}, nil), builtIn, out, false}
}

func (p plain) Enabled(ctx context.Context, level slog.Level) bool {
	return p.builtIn.Enabled(ctx, level)
}

func (p plain) Handle(ctx context.Context, r slog.Record) error {
	// The standard logger sends its lines at the least level that is enabled.
	if !p.hasAttrs && !p.Enabled(ctx, r.Level-1) && senderOfRecord() == logLogger {
		return p.out.Output(0, strings.TrimPrefix(r.Message, p.out.Prefix()))
	}
	r.Time = time.Time{} // which a TextHandler leaves out
	return p.Handler.Handle(ctx, r)
}

func (p plain) WithAttrs(attrs []slog.Attr) slog.Handler {
	return plain{p.Handler.WithAttrs(attrs), p.builtIn, p.out, true}
}

func (p plain) WithGroup(name string) slog.Handler {
	return plain{p.Handler.WithGroup(name), p.builtIn, p.out, p.hasAttrs}
}

// A respeller turns level=INFO msg="a b" into INFO a b.
type respeller struct{ out *log.Logger }

func (r respeller) Write(line []byte) (int, error) {
	level, rest, _ := strings.Cut(strings.TrimPrefix(string(line), "level="), " msg=")
	if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' {
		message, _ := strconv.Unquote(quoted) // it has just been checked
		rest = message + rest[len(quoted):]
	}
	return len(line), r.out.Output(0, level+" "+strings.TrimSuffix(rest, "\n"))
}

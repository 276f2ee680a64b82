package slogevents

import (
	"bytes"
	"context"
	"log"
	"log/slog"
	"reflect"
	"strings"
	"sync"
)

// isBuiltIn reports whether a handler is the one that slog starts with. That writes to package log, which
// slog.SetDefault turns back to any other handler. Wrapped as it is, it would deadlock at its first record.
func isBuiltIn(h slog.Handler) bool {
	t := reflect.TypeOf(h)
	return t != nil && t.Kind() == reflect.Pointer && t.Elem().PkgPath() == "log/slog" && t.Elem().Name() == "defaultHandler"
}

// A plain handler writes the same lines as that one, to where package log does now.
type plain struct {
	slog.Handler // which decides on levels
	out          *log.Logger
	// with repeats the calls of WithAttrs and WithGroup.
	with func(slog.Handler) slog.Handler
	pool *sync.Pool
}

func newPlain(builtIn slog.Handler) plain {
	out := log.New(log.Writer(), log.Prefix(), log.Flags()&^(log.Lshortfile|log.Llongfile))
	return plain{builtIn, out, func(h slog.Handler) slog.Handler { return h }, new(sync.Pool)}
}

// A formatter spells attributes.
type formatter struct {
	slog.Handler
	text bytes.Buffer
}

func (p plain) Handle(ctx context.Context, r slog.Record) error {
	f, ok := p.pool.Get().(*formatter)
	if !ok {
		f = new(formatter)
		f.Handler = p.with(slog.NewTextHandler(&f.text, nil))
	}
	defer p.pool.Put(f)
	f.text.Reset()
	var onlyAttrs slog.Record
	r.Attrs(func(a slog.Attr) bool { onlyAttrs.AddAttrs(a); return true })
	if err := f.Handle(ctx, onlyAttrs); err != nil {
		return err
	}
	return p.out.Output(0, r.Level.String()+" "+r.Message+strings.TrimPrefix(f.text.String(), `level=INFO msg=""`))
}

func (p plain) then(step func(slog.Handler) slog.Handler) plain {
	return plain{p.Handler, p.out, func(h slog.Handler) slog.Handler { return step(p.with(h)) }, new(sync.Pool)}
}

func (p plain) WithAttrs(attrs []slog.Attr) slog.Handler {
	return p.then(func(h slog.Handler) slog.Handler { return h.WithAttrs(attrs) })
}

func (p plain) WithGroup(name string) slog.Handler {
	return p.then(func(h slog.Handler) slog.Handler { return h.WithGroup(name) })
}

// Package slogevents records what a program logs, without the attributes. EVENTS.md in this folder lists the event.
//
//	slog.SetDefault(slog.New(slogevents.Handler(slog.Default().Handler())))
//
// A record has its request's trace id if it is logged with the context, as by slog.InfoContext.
package slogevents

//go:generate go run ../../cmd/eventgen --out . --docs EVENTS.md

import (
	"context"
	"log/slog"
	"runtime"
	"strings"
)

// Handler records what next is enabled for, and passes it on.
func Handler(next slog.Handler) slog.Handler {
	if isBuiltIn(next) {
		next = newPlain(next)
	}
	return handler{next}
}

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	const maxMessage = 2 << 10
	var e EventRecord
	if r.Level >= slog.LevelError {
		e.Keep()
	}
	if e.ShouldCommit() {
		e.SetContext(ctx)
		e.SetLevel(r.Level.String())
		text := r.Message
		if len(text) > maxMessage {
			text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
		}
		if senderOfRecord() == slogLogger {
			e.SetMessage(text)
		} else {
			e.SetLine(text)
		}
		e.Commit()
	}
	return h.Handler.Handle(ctx, r)
}

// A sender is what has made a record. slog.SetDefault and slog.NewLogLogger turn the lines of package log into records too.
type sender uint8

const (
	unknown sender = iota // as behind a handler that passes records on from another goroutine
	slogLogger
	logLogger
)

// senderOfRecord goes by the stack, since nothing in a record tells.
func senderOfRecord() sender {
	var callers [32]uintptr
	for _, pc := range callers[:runtime.Callers(3, callers[:])] {
		switch name := runtime.FuncForPC(pc - 1).Name(); {
		case name == "log/slog.(*handlerWriter).Write" || strings.HasPrefix(name, "log."):
			return logLogger
		case strings.HasPrefix(name, "log/slog.(*Logger)."):
			return slogLogger
		}
	}
	return unknown
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }

package eventimpl

import (
	"context"
	"sync/atomic"
)

// Extractor is what event.SetTraceExtractor was last given.
var Extractor atomic.Pointer[func(context.Context) ([16]byte, [8]byte)]

// TraceOf returns the ids that the extractor finds in ctx, or else those of a TraceContext.
func TraceOf(ctx context.Context) (traceID [16]byte, spanID [8]byte) {
	if extract := Extractor.Load(); extract != nil && *extract != nil && ctx != nil {
		traceID, spanID = (*extract)(ctx)
	}
	if traceID == [16]byte{} && hasTraceContexts.Load() && ctx != nil {
		if c, ok := ctx.Value(traceKey{}).(*TraceContext); ok {
			return c.traceID, c.spanID
		}
	}
	return traceID, spanID
}

// hasTraceContexts spares a program without any the search for one.
var hasTraceContexts atomic.Bool

type traceKey struct{}

// A TraceContext gives ids to a context that has no span. It can be part of a larger struct, which saves an allocation.
type TraceContext struct {
	context.Context
	traceID [16]byte
	spanID  [8]byte
}

// Set comes before any other use.
func (c *TraceContext) Set(parent context.Context, traceID [16]byte, spanID [8]byte) {
	if *c = (TraceContext{parent, traceID, spanID}); !hasTraceContexts.Load() {
		hasTraceContexts.Store(true)
	}
}

// Value implements context.Context.
func (c *TraceContext) Value(key any) any {
	if key == (traceKey{}) {
		return c
	}
	return c.Context.Value(key)
}

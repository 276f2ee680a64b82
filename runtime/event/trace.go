package event

import (
	"context"

	"github.com/eventgen/eventgen/runtime/eventimpl"
)

// A TraceExtractor returns the ids of the span that a context carries, or zeros.
type TraceExtractor = func(context.Context) (traceID [16]byte, spanID [8]byte)

// SetTraceExtractor tells the SetContext method of every event how to find trace
// ids. It is the application's to call, so that libraries need no tracing import.
// A later call replaces the extractor, and nil removes it.
func SetTraceExtractor(extract TraceExtractor) { eventimpl.Extractor.Store(&extract) }

// WithTrace returns a context whose events have these ids, unless the extractor finds a span in it. It ties
// together the events of a job in a program that has no tracer.
func WithTrace(ctx context.Context, traceID [16]byte, spanID [8]byte) context.Context {
	c := new(eventimpl.TraceContext)
	c.Set(ctx, traceID, spanID)
	return c
}

// TraceOf returns the ids that SetContext would record, or zeros.
func TraceOf(ctx context.Context) (traceID [16]byte, spanID [8]byte) { return eventimpl.TraceOf(ctx) }

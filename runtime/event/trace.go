package event

import (
	"context"
	"sync/atomic"
)

// A TraceExtractor returns the ids of the span that a context carries, or zeros.
type TraceExtractor func(context.Context) (traceID [16]byte, spanID [8]byte)

var extractor atomic.Pointer[TraceExtractor]

// SetTraceExtractor tells the SetContext method of every event how to find trace
// ids. It is the application's to call, so that libraries need no tracing import.
// A later call replaces the extractor, and nil removes it.
func SetTraceExtractor(extract TraceExtractor) { extractor.Store(&extract) }

// TraceOf returns the ids that the extractor finds in ctx.
func TraceOf(ctx context.Context) (traceID [16]byte, spanID [8]byte) {
	if extract := extractor.Load(); extract != nil && *extract != nil && ctx != nil {
		return (*extract)(ctx)
	}
	return traceID, spanID
}

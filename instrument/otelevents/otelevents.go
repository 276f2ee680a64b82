// Package otelevents records OpenTelemetry's spans. EVENTS.md in this folder lists the event.
//
//	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(otelevents.Processor()))
package otelevents

//go:generate go tool eventgen --out . --docs EVENTS.md

import (
	"context"

	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/eventgen/eventgen/runtime/eventimpl"
)

// Processor records each span that the SDK's sampler has let through. Unless the application has
// called event.SetTraceExtractor, it also has all events take their ids from OpenTelemetry's contexts.
func Processor() sdktrace.SpanProcessor {
	eventimpl.Extractor.CompareAndSwap(nil, new(idsOf))
	return processor{}
}

func idsOf(ctx context.Context) ([16]byte, [8]byte) {
	span := trace.SpanContextFromContext(ctx)
	return span.TraceID(), span.SpanID()
}

type processor struct{}

func (processor) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (processor) ForceFlush(context.Context) error                { return nil }
func (processor) Shutdown(context.Context) error                  { return nil }

func (processor) OnEnd(span sdktrace.ReadOnlySpan) {
	var e EventSpan
	if !e.Enabled() {
		return
	}
	e.SetStartTime(span.StartTime())
	e.SetEndTime(span.EndTime())
	if status := span.Status(); status.Code == codes.Error {
		e.Keep()
		e.SetFailed(true)
		e.SetErrorText(status.Description)
	}
	if e.ShouldCommit() {
		e.SetTraceID(span.SpanContext().TraceID())
		e.SetSpanID(span.SpanContext().SpanID())
		e.SetParentSpanID(span.Parent().SpanID())
		e.SetName(span.Name())
		e.SetScope(span.InstrumentationScope().Name)
		e.SetKind(Kind(span.SpanKind()))
		e.Commit()
	}
}

package otelevents_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/eventgen/eventgen/instrument/httpevents"
	"github.com/eventgen/eventgen/instrument/otelevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestSpansAreRecordedAsTheSDKExportsThem(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{Settings: tt.Must(flight.ParseSettings("otel.Span#throttle=1/h"))}))
	exported := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(otelevents.Processor()), sdktrace.WithSpanProcessor(exported)).Tracer("shop")
	ctx, outer := tracer.Start(t.Context(), "checkout", trace.WithSpanKind(trace.SpanKindServer))
	_, inner := tracer.Start(ctx, "charge", trace.WithSpanKind(trace.SpanKindClient))
	httpevents.Handler(http.NotFoundHandler()).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
	inner.End()
	outer.SetStatus(codes.Error, "secret")
	outer.End()
	_, throttled := tracer.Start(ctx, "throttled")
	throttled.End()

	var file bytes.Buffer
	tt.Check(t, rec.Stop())
	tt.Check(t, rec.Dump(&file))
	tt.Equal(t, "the status's text is recorded", strings.Contains(file.String(), "secret"), false)
	var got, want []any
	for e, err := range flight.Read[otelevents.EventSpan](bytes.NewReader(file.Bytes())) {
		tt.Check(t, err)
		got = append(got, e.GetName(), strings.ToLower(e.GetKind().String()), e.GetTraceID(), e.GetSpanID(), e.GetParentSpanID(), e.StartTime().UnixNano(), e.Duration(), e.GetFailed())
	}
	for _, s := range []sdktrace.ReadOnlySpan{exported.Ended()[1], exported.Ended()[0]} {
		want = append(want, s.Name(), s.SpanKind().String(), [16]byte(s.SpanContext().TraceID()), [8]byte(s.SpanContext().SpanID()), [8]byte(s.Parent().SpanID()),
			s.StartTime().UnixNano(), s.EndTime().Round(0).Sub(s.StartTime()), s.Status().Code == codes.Error)
	}
	tt.Equal(t, "spans", got, want)
	var ids []any
	for e, err := range flight.Read[httpevents.EventRequest](&file) {
		tt.Check(t, err)
		ids = append(ids, e.GetTraceID())
	}
	tt.Equal(t, "the request's trace", ids, want[2:3])
}

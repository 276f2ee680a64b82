package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"runtime/trace"
	"sync/atomic"

	phuslu "github.com/phuslu/log"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/attribute"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/eventgen/eventgen/bench/events"
)

func compareHeadlines(prefix string) {
	compare(shape{prefix + "Instant: goroutine, three integers, a 16-byte string", commitInstant, "instant"}, 1, 0.25)
	compare(shape{prefix + "The same with `Begin`", commitTimed, "timed"}, 1, 0.4)
	compare(shape{prefix + "The same with a stack of 16 frames", commitStacks(16, 1), "stack 16 1"}, 1, 0.05)
}

// runSelf plays a role in a build with another tag.
func runSelf(role, tag string) error {
	self := exec.Command(build(".", "-tags", tag), role)
	self.Stdout, self.Stderr = os.Stdout, os.Stderr
	return self.Run()
}

func commitSuite() {
	header(comparisonColumns...)
	compareHeadlines("")
	check(runSelf("-later", "go1.28"))

	defer record(ring)()
	header("Work", "Figure", "Beside", "Ratio", "Target")
	c := race(inGo(askDisabled), inGo(loadAndBranch), inGo(commitDisabled))
	row("A disabled event's gate", figure(c[0].wall)+" ns", figure(c[1].wall)+" ns for an atomic load and a branch", figure(c[0].wall/c[1].wall), atMost(c[0].wall/c[1].wall, 1.1))
	row("The same with zeroing the event's variable", figure(c[2].wall)+" ns", "the same", figure(c[2].wall/c[1].wall), "")
	c = race(inGo(commitTwice), inGo(commitInstant))
	row("Two goroutines", figure(1e3/c[0].wall)+" million/s", figure(1e3/c[1].wall)+" million/s for one", figure(c[1].wall/c[0].wall), atLeast(c[1].wall/c[0].wall, 1.7))

	header("Peer in Go, to a discarding writer", "ns", "CPU ns", "Allocations", "eventgen's share")
	for _, p := range []struct {
		name string
		work func(int)
	}{
		{"`runtime/trace.Log`, the string alone", logTrace}, {"phuslu/log", logPhuslu}, {"zerolog", logZerolog},
		{"slog, JSON", logSlog}, {"An OpenTelemetry span, batched", logSpan},
	} {
		c := race(inGo(commitInstant), inGo(p.work))
		row(p.name, figure(c[1].wall), figure(c[1].cpu), allocations(c[1]), figure(c[0].wall/c[1].wall))
	}
}

var gate atomic.Uint32

// loadAndBranch and askDisabled ask four times in a round, so that they time the
// question rather than the loop's alignment.
func loadAndBranch(n int) {
	for range n / 4 {
		if gate.Load() != 0 || gate.Load() != 0 || gate.Load() != 0 || gate.Load() != 0 { //nolint:staticcheck // each load counts
			commitEmpty(1)
		}
	}
}

func askDisabled(n int) {
	var e events.EventDisabled
	for range n / 4 {
		if e.Enabled() || e.Enabled() || e.Enabled() || e.Enabled() { //nolint:staticcheck // each load counts
			commitEmpty(1)
		}
	}
}

func logTrace(n int) {
	check(trace.Start(io.Discard))
	defer trace.Stop()
	for range n {
		trace.Log(context.Background(), "", text)
	}
}

func logPhuslu(n int) {
	logger := phuslu.Logger{Writer: phuslu.IOWriter{Writer: io.Discard}}
	for i := range n {
		logger.Log().Int("a", i).Int("b", 4096+i&1023).Int("c", 200).Str("text", text).Msg("")
	}
}

func logZerolog(n int) {
	logger := zerolog.New(io.Discard)
	for i := range n {
		logger.Log().Timestamp().Int("a", i).Int("b", 4096+i&1023).Int("c", 200).Str("text", text).Send()
	}
}

func logSlog(n int) {
	logger := slog.New(slog.NewJSONHandler(io.Discard, nil))
	for i := range n {
		logger.LogAttrs(context.Background(), slog.LevelInfo, "", slog.Int("a", i), slog.Int("b", 4096+i&1023), slog.Int("c", 200), slog.String("text", text))
	}
}

func logSpan(n int) {
	provider := sdk.NewTracerProvider(sdk.WithBatcher(tracetest.NewNoopExporter()))
	tracer := provider.Tracer("")
	for i := range n {
		_, span := tracer.Start(context.Background(), "instant")
		span.SetAttributes(attribute.Int("a", i), attribute.Int("b", 4096+i&1023), attribute.Int("c", 200), attribute.String("text", text))
		span.End()
	}
	check(provider.Shutdown(context.Background()))
}

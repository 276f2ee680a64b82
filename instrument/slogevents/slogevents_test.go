package slogevents_test

import (
	"bytes"
	"encoding/json"
	"log"
	"log/slog"
	"strings"
	"testing"
	"testing/slogtest"

	"github.com/eventgen/eventgen/instrument/slogevents"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/flighttest"
)

func TestItKeepsTheRulesForAHandler(t *testing.T) {
	flighttest.Record(t)
	var out bytes.Buffer
	slogtest.Run(t, func(*testing.T) slog.Handler {
		out.Reset()
		return slogevents.Handler(slog.NewJSONHandler(&out, nil))
	}, func(t *testing.T) (line map[string]any) {
		tt.Check(t, json.Unmarshal(out.Bytes(), &line))
		return line
	})
}

func TestTheDefaultLoggerCanBeWrappedAndWritesTheSame(t *testing.T) {
	rec := tt.Must(flight.Start(flight.Options{Settings: tt.Must(flight.ParseSettings("slog.Record#throttle=1/h"))}))
	defer rec.Stop()
	var out, file bytes.Buffer
	defer log.SetOutput(log.Writer())
	defer log.SetFlags(log.Flags())
	defer slog.SetDefault(slog.Default())
	log.SetOutput(&out)
	log.SetFlags(0)
	log.SetPrefix("app: ")
	defer log.SetPrefix("")
	write := func() string {
		out.Reset()
		slog.Debug("hidden")
		slog.With("user", "secret").WithGroup("cart").InfoContext(event.WithTrace(t.Context(), [16]byte{1}, [8]byte{2}), "first line", "total", 3)
		slog.Warn("throttled\n")
		total := []int{1}
		logger := slog.With("total", total)
		total[0]++
		logger.Info("")
		log.Print("from package log")
		slog.Error("failed", "err", "secret \"text\"")
		slog.NewLogLogger(logger.Handler(), slog.LevelError).Print("a secret in the text")
		return out.String()
	}
	want := write()
	slog.SetDefault(slog.New(slogevents.Handler(slog.Default().Handler())))
	tt.Equal(t, "lines", write(), want)

	tt.Check(t, rec.Dump(&file))
	tt.Equal(t, "an attribute is recorded", strings.Contains(file.String(), "secret"), false)
	var got []any
	for e, err := range flight.Read[slogevents.EventRecord](&file) {
		tt.Check(t, err)
		got = append(got, e.GetLevel(), e.GetMessage(), e.GetTraceID()[0])
	}
	tt.Equal(t, "records", got, []any{"INFO", "first line", byte(1), "ERROR", "failed", byte(0), "ERROR", "", byte(0)})
}

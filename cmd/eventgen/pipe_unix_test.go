//go:build unix

package main

import (
	"path/filepath"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	dir := t.TempDir()
	rec := tt.Must(flight.Start(flight.Options{Path: filepath.Join(dir, "long.jfr")}))
	for range 50_000 {
		new(events.EventNumbers).Commit()
	}
	tt.Check(t, rec.Stop())
	tt.Equal(t, "output", shell(t, dir, "eventgen print long.jfr 2>errors | head -c 4; cat errors"), "test")
}

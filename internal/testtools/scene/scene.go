// Package scene makes recordings of the test events, and the copies, dumps and archives
// in which people hand them over.
package scene

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

// Start leaves out the catalog's counters, so that only the test commits.
func Start(t testing.TB, options flight.Options, settings ...string) *flight.Recording {
	t.Helper()
	options.Settings = append(options.Settings, tt.Must(flight.ParseSettings("Counters#enabled=false,"+strings.Join(settings, ",")))...)
	rec, err := flight.Start(options)
	tt.Check(t, err)
	t.Cleanup(func() { _ = rec.Stop() }) // most tests have stopped it
	return rec
}

// Record returns the path of a file with what commit commits.
func Record(t testing.TB, options flight.Options, commit func(), settings ...string) string {
	t.Helper()
	options.Path = filepath.Join(t.TempDir(), "test.jfr")
	rec := Start(t, options, settings...)
	commit()
	tt.Check(t, rec.Stop())
	return options.Path
}

// Numbers commits a Numbered event for each n from one number up to another.
func Numbers(from, to int) {
	for n := from; n < to; n++ {
		var e events.EventNumbered
		e.SetN(int64(n))
		e.Commit()
	}
}

// Call returns an event that lasted so long, and ends now.
func Call(key string, duration time.Duration) *events.EventCall {
	var e events.EventCall
	now := time.Now()
	e.SetKey(key)
	e.SetStartTime(now.Add(-duration))
	e.SetEndTime(now)
	return &e
}

// Dump returns the path of a dump, in a folder of its own.
func Dump(t testing.TB, rec *flight.Recording) string {
	t.Helper()
	var b bytes.Buffer
	tt.Check(t, rec.Dump(&b))
	return tt.Write(t, t.TempDir(), "dump.jfr", b.String())
}

// Copy returns the path of a copy of a recording's file or folder, as it is after a flush.
// That is also what a kill would leave.
func Copy(t testing.TB, rec *flight.Recording) string {
	t.Helper()
	tt.Check(t, rec.Flush())
	options, dir := rec.Options(), t.TempDir()
	if options.Path != "" {
		return tt.Write(t, dir, "copy.jfr", tt.Read(t, options.Path))
	}
	tt.Eventually(t, "no chunk ends during a copy", func() bool {
		dir = t.TempDir()
		before := sizesIn(t, options.Dir)
		return os.CopyFS(dir, os.DirFS(options.Dir)) == nil && maps.Equal(before, sizesIn(t, options.Dir))
	})
	return dir
}

func sizesIn(t testing.TB, dir string) map[string]int64 {
	entries, err := os.ReadDir(dir)
	tt.Check(t, err)
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes
}

// Packers are the programs that [Pack] knows.
var Packers = []string{"gzip", "zstd", "lz4", "zip"}

// Pack returns the path of a file as a program packs it. Only zip takes a folder.
func Pack(t testing.TB, program, path string) string {
	t.Helper()
	args := []string{"-c", filepath.Base(path)}
	if program == "zip" {
		args = []string{"-qr", "-", filepath.Base(path)}
	}
	return tt.Write(t, t.TempDir(), "packed", tt.Run(t, filepath.Dir(path), tt.Need(t, program), args...))
}

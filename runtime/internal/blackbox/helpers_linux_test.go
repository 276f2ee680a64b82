package blackbox_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func filesIn(dir string) []string { return tt.Must(filepath.Glob(filepath.Join(dir, "*"))) }

// eachKind runs a test with a Path, a Dir and a ring, which have a folder of shared memory to themselves.
func eachKind(t *testing.T, test func(t *testing.T, o flight.Options, place string)) {
	for _, kind := range []string{"Path", "Dir", "ring"} {
		t.Run(kind, func(t *testing.T) {
			o, place := flight.Options{BufferDir: tt.SharedMemory(t), FlushInterval: 1 << 50, BufferSize: 1 << 20}, filepath.Join(t.TempDir(), "place")
			switch kind {
			case "Path":
				o.Path = place
			case "Dir":
				o.Dir = place
			default:
				o.CrashDir, o.MaxSize = place, 1<<20
			}
			test(t, o, place)
		})
	}
}

// ring returns the options of a small one that has a CrashDir.
func ring(t *testing.T) flight.Options {
	return flight.Options{CrashDir: t.TempDir(), BufferDir: tt.SharedMemory(t), MaxSize: 1 << 20}
}

// crashAfter leaves what a process would that died after some commits.
func crashAfter(t *testing.T, o flight.Options, commits int) (buffer string) {
	rec := scene.Start(t, o)
	scene.Numbers(0, commits)
	return scene.Crash(t, rec)
}

// eventsAt returns those of a type in a file, or in the files of a folder, just as they lie there.
func eventsAt(t *testing.T, place, name string) (list []jfr.Event) {
	t.Helper()
	paths := []string{place}
	if tt.Must(os.Stat(place)).IsDir() {
		paths = tt.Must(filepath.Glob(filepath.Join(place, "*.jfr*")))
	}
	for _, path := range paths {
		file := tt.Must(os.Open(path))
		defer file.Close()
		for e, err := range jfr.Events(file) {
			if tt.Check(t, err); e.Type.Name == name {
				list = append(list, e)
			}
		}
	}
	return list
}

// checkNumbers wants just those from one number up to another, once each.
func checkNumbers(t *testing.T, place string, from, to int) {
	t.Helper()
	var got []int
	for _, e := range eventsAt(t, place, "test.Numbered") {
		got = append(got, int(e.Field("n").Int()))
	}
	slices.Sort(got)
	for i, n := range got {
		if n != from+i {
			t.Fatalf("%s has %d in the place of %d", place, n, from+i)
		}
	}
	tt.Equal(t, "events in "+place, len(got), to-from)
}

package flight_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/jfr"
)

var start, commitNumbers = scene.Start, scene.Numbers

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "test.jfr") }

// eachKind runs a test with a ring, a file and a folder.
func eachKind(t *testing.T, test func(*testing.T, flight.Options)) {
	t.Run("ring", func(t *testing.T) { test(t, flight.Options{}) })
	eachOnDisk(t, test)
}

func eachOnDisk(t *testing.T, test func(*testing.T, flight.Options)) {
	t.Run("file", func(t *testing.T) { test(t, flight.Options{Path: tempPath(t)}) })
	t.Run("folder", func(t *testing.T) { test(t, flight.Options{Dir: filepath.Join(t.TempDir(), "folder")}) })
}

func dump(t *testing.T, rec *flight.Recording) []byte {
	t.Helper()
	var b bytes.Buffer
	tt.Check(t, rec.Dump(&b))
	return b.Bytes()
}

// onDisk returns what a recording's file or folder holds now.
func onDisk(options flight.Options) []byte {
	if options.Path != "" {
		return tt.Must(os.ReadFile(options.Path))
	}
	var all []byte
	for _, path := range tt.Must(filepath.Glob(filepath.Join(options.Dir, "*.jfr*"))) {
		all = append(all, tt.Must(os.ReadFile(path))...)
	}
	return all
}

func save(t *testing.T, data []byte) string {
	return tt.Write(t, t.TempDir(), "saved.jfr", string(data))
}

func read[E any, P event.Loadable[E]](t *testing.T, data []byte) []E {
	t.Helper()
	var list []E
	for e, err := range flight.Read[E, P](bytes.NewReader(data)) {
		tt.Check(t, err)
		list = append(list, e)
	}
	return list
}

func untyped(t *testing.T, data []byte, name string) []jfr.Event {
	t.Helper()
	var list []jfr.Event
	for e, err := range jfr.Events(bytes.NewReader(data)) {
		if err != nil {
			t.Fatal(err)
		}
		if e.Type.Name == name {
			list = append(list, e)
		}
	}
	return list
}

func numbers(t *testing.T, data []byte) []int {
	t.Helper()
	list := []int{}
	for _, e := range untyped(t, data, "test.Numbered") {
		list = append(list, int(e.Field("n").Int()))
	}
	slices.Sort(list)
	return list
}

func span(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}

func sum(list []jfr.Event, field string) (total uint64) {
	for _, e := range list {
		total += e.Field(field).Uint()
	}
	return total
}

func chunks(r io.Reader) (n int) {
	for c, err := range jfr.Chunks(r) {
		tt.Must(c, err)
		n++
	}
	return n
}

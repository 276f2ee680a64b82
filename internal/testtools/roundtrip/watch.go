package roundtrip

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/runtime/flight"
)

// HoldsSensitive reports whether an event has a sensitive field, at any depth.
func HoldsSensitive(e *catalog.Event) bool {
	return slices.ContainsFunc(e.Fields, (*catalog.Field).HoldsSensitive)
}

// A watch has every kind of output that must not get sensitive values: withheld.jfr, hashed.jfr, a
// folder, a ring and its subscribers, and slog. It is nil for a catalog that has no such fields.
type watch struct {
	Package
	catalog      *catalog.Catalog
	dir, shown   string
	recordings   []*flight.Recording // the ring is first
	subscription []func() ([]reflect.Value, error)
	log          bytes.Buffer
	pages        map[int64]bool
}

func (p Package) newWatch(c *catalog.Catalog, shown flight.Options) (*watch, error) {
	if !slices.ContainsFunc(c.Events, HoldsSensitive) {
		return nil, nil
	}
	w := &watch{Package: p, catalog: c, dir: filepath.Dir(shown.Path), shown: shown.Path}
	before := offHeap()
	for _, options := range []flight.Options{
		{}, {Dir: w.path("folder")}, {Path: w.path("withheld.jfr")}, {Path: w.path("hashed.jfr"), Sensitive: flight.Hash, HashKey: []byte(markerText)},
	} {
		options.Settings, options.BufferSize = shown.Settings, 1<<20
		rec, err := flight.Start(options)
		if err != nil {
			return nil, err
		}
		w.recordings = append(w.recordings, rec)
	}
	for _, e := range p.Events {
		e.forward(slog.NewMultiHandler(slog.NewJSONHandler(&w.log, nil), slog.NewTextHandler(&w.log, nil)))
		all, err := e.subscribe(w.recordings[0])
		if err != nil {
			return nil, err
		}
		w.subscription = append(w.subscription, all)
	}
	w.pages = offHeap()
	maps.DeleteFunc(w.pages, func(page int64, _ bool) bool { return before[page] })
	return w, nil
}

func (w *watch) path(name string) string { return filepath.Join(w.dir, name) }

// finish is called once the recording that shows all has stopped.
func (w *watch) finish(committed [][]reflect.Value) error {
	if w == nil {
		return nil
	}
	var dump bytes.Buffer
	errs := []error{w.checkBuffers(), w.recordings[0].Dump(&dump), checkUnmarked("a dump", dump.Bytes()), checkUnmarked("slog", w.log.Bytes())}
	for _, rec := range w.recordings {
		errs = append(errs, rec.Stop())
	}
	files, _ := filepath.Glob(w.path("folder/*.jfr"))
	for _, path := range append(files, w.path("withheld.jfr"), w.path("hashed.jfr")) {
		data, err := os.ReadFile(path)
		errs = append(errs, err, checkUnmarked(path, data))
	}
	if shown, _ := os.ReadFile(w.shown); len(Markers(shown)) < 3 || len(files) == 0 || !strings.Contains(w.log.String(), "@withheld") {
		errs = append(errs, fmt.Errorf("the watch proves little: it has %d files, and the file that shows all has the markers %q", len(files), Markers(shown)))
	}
	for i, e := range w.catalog.Events {
		delivered, err := w.subscription[i]()
		errs = append(errs, err, compareConcealed(e, committed[i], delivered, false))
		hashed, err := w.Events[i].read(w.path("hashed.jfr"))
		errs = append(errs, err, compareConcealed(e, committed[i], hashed, true))
	}
	return errors.Join(errs...)
}

// compareConcealed wants the sensitive fields to be named as withheld, and the plain ones to be as they were committed.
func compareConcealed(e *catalog.Event, committed, read []reflect.Value, mayBeHashed bool) error {
	plain := *e
	plain.Fields = slices.DeleteFunc(slices.Clone(e.Fields), (*catalog.Field).HoldsSensitive)
	for _, one := range read {
		withheld := call(one, "Withheld")[0].Interface().([]string)
		for _, f := range e.Fields {
			value := call(one, "Get"+golang.FieldName(f))[0]
			isHash := mayBeHashed && (f.IsText() || f.Base == catalog.Error) && !f.Array
			if f.Sensitive != slices.Contains(withheld, f.Name) || f.Sensitive && !value.IsZero() && !isHash {
				return fmt.Errorf("%s: field %s is %v, and the withheld are %q", e.Name, f.Name, value, withheld)
			}
		}
	}
	return compare(&plain, committed, read)
}

// offHeap returns the pages where buffers and events in flight lie, which are mapped with no reserve. Only Linux lists them.
// Go's own are not among those: it saves there the registers of any goroutine, also one that has the markers.
func offHeap() map[int64]bool {
	listing, _ := os.ReadFile("/proc/self/smaps")
	pages := map[int64]bool{}
	for _, mapping := range regexp.MustCompile(`(?m)^(\w+-\w+) (\S+) .*\n(?:.*\n)*?VmFlags:(.*)`).FindAllStringSubmatch(string(listing), -1) {
		var from, to int64
		_, err := fmt.Sscanf(mapping[1], "%x-%x", &from, &to)
		for isOurs := mapping[2] == "rw-p" && strings.Contains(mapping[3], " nr "); err == nil && isOurs && from < to; from += int64(os.Getpagesize()) {
			pages[from] = true
		}
	}
	return pages
}

// checkBuffers searches the memory that the watch's recordings have mapped.
func (w *watch) checkBuffers() error {
	if runtime.GOOS != "linux" {
		return nil
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return err
	}
	defer memory.Close()
	var used []byte
	page, empty := make([]byte, os.Getpagesize()), make([]byte, os.Getpagesize())
	for _, address := range slices.Sorted(maps.Keys(w.pages)) {
		if _, err := memory.ReadAt(page, address); err == nil && !bytes.Equal(page, empty) {
			used = append(used, page...)
		}
	}
	if !bytes.Contains(used, []byte("long long long")) {
		return errors.New("the search of memory has missed the buffers")
	}
	return checkUnmarked("a buffer", used)
}

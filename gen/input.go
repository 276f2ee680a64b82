package gen

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/internal/xmlfile"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// Load returns the model of a catalog, or of the metadata in a recording. It tells
// them apart by their first bytes. The path "-" is standard input.
func Load(path string) (*catalog.Catalog, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder: name a catalog, or one recording in it", path)
		}
	}
	input := bufio.NewReader(file)
	if start, _ := input.Peek(4); string(start) == "FLR\x00" {
		return loadRecording(path, input)
	}
	data, err := io.ReadAll(io.LimitReader(input, xmlfile.MaxSize+1))
	if err != nil {
		return nil, err
	}
	c, err := catalog.Parse(path, data)
	if err := withNames(c, err, golang.Options{}); err != nil {
		return nil, err
	}
	return c, nil
}

// withNames adds the clashes of a catalog's Go names to the error of its parser.
func withNames(c *catalog.Catalog, parsed error, options golang.Options) error {
	if c == nil {
		return parsed
	}
	faults, _ := errors.AsType[catalog.Faults](parsed)
	return append(faults, golang.CheckNames(c, options)...).Err()
}

func loadRecording(path string, r io.Reader) (*catalog.Catalog, error) {
	var types []*jfr.Type
	for c, err := range jfr.Chunks(r) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// Letting go of a chunk's types lets go of its memory.
		replaced := map[string]bool{}
		for _, t := range c.Types {
			replaced[t.Name] = true
		}
		types = append(slices.DeleteFunc(types, func(t *jfr.Type) bool { return replaced[t.Name] }), c.Types...)
	}
	return catalog.FromRecording(types), nil
}

package gen

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/xmlfile"
)

// Load returns the model of a catalog, or of the metadata in recordings. It tells them
// apart by their first bytes. The path "-" is standard input, and a folder holds recordings.
// skipped says which of its files were passed over.
func Load(path string) (c *catalog.Catalog, skipped []string, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
		if err != nil {
			return nil, nil, err
		}
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	input := bufio.NewReader(file)
	if opening, _ := input.Peek(fileset.OpeningSize); info.IsDir() || fileset.IsRecording(opening) {
		if !info.IsDir() && !info.Mode().IsRegular() {
			path = "-" // a pipe cannot be opened again
		}
		return loadRecordings(path, input)
	}
	data, err := io.ReadAll(io.LimitReader(input, xmlfile.MaxSize+1))
	if err != nil {
		return nil, nil, err
	}
	c, err = catalog.Parse(path, data)
	if err := withNames(c, err, golang.Options{}); err != nil {
		return nil, nil, err
	}
	return c, nil, nil
}

// withNames adds the clashes of a catalog's Go names to the error of its parser.
func withNames(c *catalog.Catalog, parsed error, options golang.Options) error {
	if c == nil {
		return parsed
	}
	faults, _ := errors.AsType[catalog.Faults](parsed)
	return append(faults, golang.CheckNames(c, options)...).Err()
}

// loadRecordings takes the latest declaration of each type.
func loadRecordings(path string, stdin io.Reader) (*catalog.Catalog, []string, error) {
	set, err := fileset.Open([]string{path}, stdin)
	if err != nil {
		return nil, nil, err
	}
	defer set.Close()
	var types []*jfr.Type
	set.ScanInTurn(func(c *fileset.Chunk) {
		replaced := map[string]bool{}
		for _, t := range c.Types {
			replaced[t.Name] = true
		}
		types = append(slices.DeleteFunc(types, func(t *jfr.Type) bool { return replaced[t.Name] }), c.Types...)
	})
	return catalog.FromRecording(types), set.Skipped(), set.Err()
}

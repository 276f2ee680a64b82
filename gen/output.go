package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/eventgen/eventgen/gen/golang"
	"github.com/eventgen/eventgen/internal/atomicfile"
)

// A File is a generated file, not yet written.
type File struct {
	Path     string
	Contents []byte
}

// An Output is everything that one catalog generates.
type Output struct {
	// Dir is the folder in which any other Go file with eventgen's header is stale.
	// It may be empty. Docs are never stale: another command line may keep them.
	Dir   string
	Files []File
}

// A Difference is a file that is not as it should be.
type Difference struct {
	File
	State State
}

// State says how a file differs.
type State string

// The states.
const (
	Missing State = "missing"
	Changed State = "changed"
	Extra   State = "extra"
)

// Compare returns how the disk differs from the output. It fails if a file that
// eventgen did not write is in the way.
func (o *Output) Compare() ([]Difference, error) {
	var differences []Difference
	var wanted []fs.FileInfo
	for _, f := range o.Files {
		info, err := os.Stat(f.Path)
		if errors.Is(err, fs.ErrNotExist) {
			differences = append(differences, Difference{f, Missing})
			continue
		}
		var old []byte
		if err == nil && info.Mode().IsRegular() {
			old, err = os.ReadFile(f.Path)
		}
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() || len(old) > 0 && !hasHeader(old, golang.Header) && !hasHeader(old, docsHeader) {
			return nil, fmt.Errorf("%s was not written by eventgen, so it will not be replaced: move it away", f.Path)
		}
		// Git for Windows checks files out with CRLF.
		wanted = append(wanted, info)
		if !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), f.Contents) {
			differences = append(differences, Difference{f, Changed})
		}
	}

	entries, err := os.ReadDir(o.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(o.Dir, entry.Name())
		if !entry.Type().IsRegular() || filepath.Ext(path) != ".go" {
			continue
		}
		info, err := entry.Info()
		if err == nil && !slices.ContainsFunc(wanted, func(w fs.FileInfo) bool { return os.SameFile(w, info) }) && bearsHeader(path) {
			differences = append(differences, Difference{File{Path: path}, Extra})
		}
	}
	return differences, nil
}

// Write makes the disk match the output, and touches no file that does already.
// All new contents are on disk before the first file is replaced.
func (o *Output) Write() error {
	differences, err := o.Compare()
	if err != nil {
		return err
	}
	var staged []*atomicfile.File
	for _, d := range differences {
		if d.State == Extra {
			continue
		}
		file, err := atomicfile.Create(d.Path, 0o666)
		if err != nil {
			return err
		}
		defer file.Discard()
		if _, err := file.Write(d.Contents); err != nil {
			return err
		}
		staged = append(staged, file)
	}
	for _, file := range staged {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	for _, d := range differences {
		if d.State == Extra {
			err = errors.Join(err, os.Remove(d.Path))
		}
	}
	return err
}

// preamble matches one thing that may come before the header: a comment, such as a
// licence of any length, or the opening of a page or of JSON.
var preamble = regexp.MustCompile(`^[\s\x{feff}]*(//.*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->|<!doctype html>|\{|"comment": .*)`)

// hasHeader looks for the header as a whole comment or JSON member, so that a file
// which merely quotes it stays safe.
func hasHeader(contents []byte, header string) bool {
	for {
		match := preamble.FindSubmatch(contents)
		if match == nil {
			return false
		}
		switch string(bytes.TrimSpace(match[1])) {
		case "// " + header, "<!-- " + header + " -->", `"comment": "` + header + `",`:
			return true
		}
		contents = contents[len(match[0]):]
	}
}

func bearsHeader(path string) bool {
	contents, _ := os.ReadFile(path) // what cannot be read is not known to be eventgen's
	return hasHeader(contents, golang.Header)
}

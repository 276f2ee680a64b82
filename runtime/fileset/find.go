package fileset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A source is the bytes of one recording file: on disk, or in the spool.
type source struct {
	name string // for people
	path string // if it is on disk
	data io.ReaderAt
	// listed says that it was found in a folder, where a recording may rename or delete
	// it at any time.
	listed bool
}

// open is called for each chunk, so that a set of many files keeps none of them open.
func (s *source) open() (r io.ReaderAt, release func(), err error) {
	if s.path == "" {
		return s.data, func() {}, nil
	}
	file, err := openRenamed(s.path)
	return file, func() { _ = file.Close() }, err // it is only read
}

// openRenamed also finds a chunk's file that has been finished since it was named.
func openRenamed(path string) (*os.File, error) {
	file, err := disk.OpenShared(path, os.O_RDONLY, 0)
	if finished, ok := strings.CutSuffix(path, ".part"); ok && errors.Is(err, fs.ErrNotExist) {
		if file, err := disk.OpenShared(finished, os.O_RDONLY, 0); err == nil {
			return file, nil
		}
	}
	return file, err
}

// A finder adds to a set what paths lead to.
type finder struct {
	*Set
	stdin io.Reader
	// seen holds the real paths of files and folders, so that links lead to each once.
	seen map[string]bool
	// found counts the files that were taken for recordings, readable or not.
	found int
}

func (f *finder) cannotRead(name string, err error) {
	f.found, f.strayBytes = f.found+1, true
	f.fail(name, err)
}

func (f *finder) addPath(path string) error {
	if path == "-" && f.stdin != nil {
		if f.seen[path] {
			return nil
		}
		f.seen[path] = true
		return f.addStream("standard input", f.stdin)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return f.addFile(path, false)
	}
	before := f.found
	if err := f.addFolder(path); err != nil || f.found > before {
		return err
	}
	return fmt.Errorf("%s holds no recording", path)
}

// isNew reports whether no other path has led to the same file or folder.
func (f *finder) isNew(path string) bool {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	seen := f.seen[path]
	f.seen[path] = true
	if seen {
		f.found++
	}
	return !seen
}

func (f *finder) addFolder(dir string) error {
	if !f.isNew(dir) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.cannotRead(dir, errors.Unwrap(err))
	}
	for _, entry := range entries {
		var failed error
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			failed = f.addFolder(path)
		case err == nil && !info.Mode().IsRegular():
			f.skip(path, "it is not a regular file")
		case strings.HasPrefix(entry.Name(), ".eventgen-") && strings.HasSuffix(path, ".lock"): // a lease, which has no events
		case strings.HasSuffix(path, ".jfr.tmp") || strings.HasPrefix(entry.Name(), ".eventgen-"):
			f.skip(path, "it is still being written")
		default:
			failed = f.addFile(path, true)
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

func (f *finder) addFile(path string, listed bool) error {
	if !f.isNew(path) {
		return nil
	}
	file, err := openRenamed(path)
	var info fs.FileInfo
	if err == nil {
		defer file.Close()
		info, err = file.Stat()
	}
	switch {
	case err != nil && listed && (errors.Is(err, fs.ErrNotExist) || !namesRecording(path)):
		f.skip(path, errors.Unwrap(err).Error())
		return nil
	case err != nil:
		f.cannotRead(path, errors.Unwrap(err))
		return nil
	case !info.Mode().IsRegular():
		return f.addStream(path, file)
	}
	before := f.found
	err = f.add(&source{name: path, path: path, listed: listed}, io.NewSectionReader(file, 0, info.Size()), newBudget(info.Size()))
	if f.found > before {
		f.files = append(f.files, info)
	}
	return err
}

// addStream copies what can be read only once, unless it is plainly no recording.
func (f *finder) addStream(name string, r io.Reader) error {
	r, opening := peek(r)
	if !IsRecording(opening) {
		r = io.LimitReader(r, int64(len(opening)))
	}
	data, err := f.spool.add(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return f.add(&source{name: name, data: data}, data, newBudget(data.Size()))
}

// namesRecording is true of app.jfr, APP.JFR, app.jfr.part, app.jfr.1 and app.jfr.2.gz. It
// leaves out the files in which macOS keeps the attributes of others.
func namesRecording(name string) bool {
	name = strings.ToLower(path.Base(filepath.ToSlash(name)))
	for {
		switch suffix := path.Ext(name); {
		case suffix == ".jfr":
			return !strings.HasPrefix(name, "._")
		case slices.Contains([]string{".part", ".gz", ".zst", ".lz4", ".zip"}, suffix), strings.TrimRight(suffix, "0123456789") == ".":
			name = strings.TrimSuffix(name, suffix)
		default:
			return false
		}
	}
}

// isExpected reports whether a file should be a recording, and is at fault if it is not.
func (s *source) isExpected() bool { return !s.listed || namesRecording(s.name) }

// add takes a recording, or those that are packed in it.
func (f *finder) add(s *source, data *io.SectionReader, b *budget) error {
	_, opening := peek(io.NewSectionReader(data, 0, data.Size()))
	if format := packingOf(opening); format != nil {
		return f.unpack(s, format, data, b)
	}
	if !IsRecording(opening) && !s.isExpected() {
		f.skip(s.name, "it is not a recording")
		return nil
	}
	f.found++
	var before *piece
	for outline, err := range jfr.Outlines(data, data.Size()) {
		if err != nil {
			f.cannotRead(s.name, err)
			continue
		}
		before = &piece{Outline: outline, source: s, before: before}
		f.pieces = append(f.pieces, before)
	}
	return nil
}

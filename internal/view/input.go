package view

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// An Input is the recordings that a command reads, once.
type Input struct {
	filter  *Filter
	stdin   io.Reader
	files   []*file
	facts   facts
	repeats repeats

	read   atomic.Int64
	chunks atomic.Int64

	mu       sync.Mutex
	problems []error
}

// A file is a path, or "-" for standard input.
type file struct {
	path string
	info os.FileInfo
	// listed says that it was found in a folder, where a recording may rename or
	// delete it at any time.
	listed bool
}

// Open finds the files that paths name: recordings, folders of them, or "-".
func Open(paths []string, stdin io.Reader, filter *Filter) (*Input, error) {
	in := &Input{filter: filter, stdin: stdin}
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if name, _ := filepath.Abs(f.path); !seen[name] {
				seen[name], in.files = true, append(in.files, f)
			}
		}
	}
	return in, nil
}

func expand(path string) ([]*file, error) {
	if path == "-" {
		return []*file{{path: path}}, nil
	}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []*file{{path: path, info: info}}, err
	}
	entries, err := os.ReadDir(path)
	var files []*file
	for _, entry := range entries {
		name := filepath.Join(path, entry.Name())
		if info, err := os.Stat(name); err == nil && !info.IsDir() && strings.HasSuffix(strings.TrimSuffix(name, ".part"), ".jfr") {
			files = append(files, &file{name, info, true})
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no recording: no file in it ends in .jfr or .jfr.part", path)
	}
	return files, err
}

// Holds reports whether path is one of the input's files.
func (in *Input) Holds(path string) bool {
	info, err := os.Stat(path)
	for _, f := range in.files {
		if err == nil && f.info != nil && os.SameFile(f.info, info) {
			return true
		}
	}
	return false
}

// Progress returns the bytes read so far, and the total, or 0 if that is unknown.
// Any goroutine may call it.
func (in *Input) Progress() (done, total int64) {
	for _, f := range in.files {
		if !f.isRegular() {
			return in.read.Load(), 0
		}
		total += f.info.Size()
	}
	return in.read.Load(), total
}

func (f *file) isRegular() bool { return f.info != nil && f.info.Mode().IsRegular() }

// Readable reports whether any chunk has been read.
func (in *Input) Readable() bool { return in.chunks.Load() > 0 }

// Err joins Damage and Unmatched.
func (in *Input) Err() error { return errors.Join(in.Damage(), in.Unmatched()) }

// Damage returns what could not be read, with its causes and offsets.
func (in *Input) Damage() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return errors.Join(in.problems...)
}

// Unmatched returns the parts of the filter that can match nothing in the input.
func (in *Input) Unmatched() error {
	if !in.Readable() {
		return nil
	}
	return in.filter.unmatched(in.facts.declared())
}

func (in *Input) fail(err error) {
	const most = 10
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.problems) == most {
		err = errors.New("there is more damage")
	}
	if len(in.problems) <= most {
		in.problems = append(in.problems, err)
	}
}

func (f *file) blame(err error) error {
	if f.path == "-" {
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

func (in *Input) open(f *file) (io.ReadCloser, error) {
	if f.path == "-" {
		return io.NopCloser(in.stdin), nil
	}
	r, err := os.Open(f.path)
	if finished, ok := strings.CutSuffix(f.path, ".part"); ok && f.listed && errors.Is(err, os.ErrNotExist) {
		return os.Open(finished)
	}
	return r, err
}

// A chunk is a part of a file, with what renderers have worked out about it.
type chunk struct {
	*jfr.Chunk
	file *file
	// rendered and stacks remember pooled values by their jfr.Value.ID.
	rendered spellings
	stacks   map[int]*stack
	// overflowed says that an event was cut.
	overflowed bool
}

// chunksOf returns the chunks of files, and notes the damage between them.
func (in *Input) chunksOf(files []*file) iter.Seq[*chunk] {
	return func(yield func(*chunk) bool) {
		for _, f := range files {
			r, err := in.open(f)
			if err != nil {
				if !f.listed || !errors.Is(err, os.ErrNotExist) {
					in.fail(err)
				}
				continue
			}
			more := in.readChunks(f, r, yield)
			_ = r.Close() // it was only read
			if !more {
				return
			}
		}
	}
}

func (in *Input) readChunks(f *file, r io.Reader, yield func(*chunk) bool) bool {
	for c, err := range jfr.Chunks(r) {
		if err != nil {
			in.fail(f.blame(err))
			continue
		}
		if in.read.Add(int64(c.Size())); in.repeats.hasChunk(f, c) {
			continue
		}
		in.chunks.Add(1)
		in.facts.declare(c)
		if !yield(&chunk{Chunk: c, file: f}) {
			return false
		}
	}
	return true
}

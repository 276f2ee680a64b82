package fileset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// A Set is the recordings that some paths name.
type Set struct {
	// pieces are in order of their chunks' starts.
	pieces []*piece
	// traced are the chunks that hold nothing but the execution trace, each once.
	traced []*piece
	files  []fs.FileInfo // those on disk that were taken
	spool  spool
	// strayBytes says that some bytes, which should be a recording's, make no chunk.
	strayBytes bool
	renamings  [][]jfr.Renaming

	settled, shared, measured bool
	contests                  []*contest
	// buffers hold each worker's chunk. Memory that is new is slow, so all passes share them.
	buffers [maxWorkers][]byte
	// usualRoom is what a buffer needs for any chunk but a huge one.
	usualRoom int

	bytesRead, bytesToRead atomic.Int64

	mu                sync.Mutex // guards the rest
	problems, skipped list
}

// Open finds the recordings that paths name. A path is a file or a folder, which is
// searched with all below it. A file is known by its content, and may be packed with
// gzip, zstd, lz4 or zip. Unless stdin is nil, the path "-" stands for it.
//
// It fails for a path that is missing, a folder with no recording, and a file that
// unpacks past the limit. The caller closes the set.
func Open(paths []string, stdin io.Reader) (*Set, error) {
	s := &Set{}
	f := finder{Set: s, stdin: stdin, seen: map[string]bool{}}
	for _, path := range paths {
		if err := f.addPath(path); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	slices.SortStableFunc(s.pieces, func(a, b *piece) int {
		return cmp.Or(cmp.Compare(a.Start(), b.Start()), cmp.Compare(a.RecordingID, b.RecordingID), cmp.Compare(a.source.name, b.source.name))
	})
	s.setTraceApart()
	nameJVMs(s.pieces)
	s.learnRenamings()
	for _, p := range s.pieces {
		s.usualRoom = max(s.usualRoom, min(p.Room(), maxHeld))
	}
	return s, nil
}

// Close removes the temporary file that holds what was unpacked.
func (s *Set) Close() error { return s.spool.close() }

// Holds reports whether the file at path is one that the set reads.
func (s *Set) Holds(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(s.files, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}

// Progress returns how many bytes of chunks the current pass has read, and how many it
// has in all. Any goroutine may call it.
func (s *Set) Progress() (done, total int64) { return s.bytesRead.Load(), s.bytesToRead.Load() }

// Err returns what could not be read so far, with the files, offsets and causes.
func (s *Set) Err() error { return errors.Join(s.Problems()...) }

// Problems returns the parts of Err.
func (s *Set) Problems() []error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.problems.all("there is more damage")
}

// Skipped says which files were passed over, and why.
func (s *Set) Skipped() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.skipped.texts("more files were skipped")
}

func (s *Set) fail(file string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problems.add(fmt.Errorf("%s: %w", file, err))
}

func (s *Set) skip(file, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skipped.add(fmt.Errorf("skipped %s: %s", file, why))
}

// A list keeps the first few errors in the order of their texts, which does not depend on
// which goroutine came first. A chunk may be read twice, so it keeps each text once.
type list struct {
	errs []error
	more bool
}

func (l *list) add(err error) {
	const most = 10
	i, known := slices.BinarySearchFunc(l.errs, err.Error(), func(e error, text string) int { return strings.Compare(e.Error(), text) })
	if !known {
		l.errs = slices.Insert(l.errs, i, err)
	}
	if len(l.errs) > most {
		l.errs, l.more = l.errs[:most], true
	}
}

func (l *list) all(more string) []error {
	errs := slices.Clone(l.errs)
	if l.more {
		errs = append(errs, errors.New(more))
	}
	return errs
}

func (l *list) texts(more string) (texts []string) {
	for _, err := range l.all(more) {
		texts = append(texts, err.Error())
	}
	return texts
}

const maxWorkers = 8

// Workers returns how many goroutines [Set.Scan] uses. Each has a chunk in memory.
func Workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Scan calls visit with each chunk, from [Workers] goroutines at once, which it numbers
// from 0. Each gets the same chunks in the same order in every run. A chunk and its
// events are valid only during the call.
func (s *Set) Scan(visit func(worker int, c *Chunk)) {
	s.share()
	s.each(s.needed(), Workers(), visit)
}

// ScanInTurn is [Set.Scan] on one goroutine, in order of the chunks' starts.
func (s *Set) ScanInTurn(visit func(*Chunk)) {
	s.share()
	s.each(s.needed(), 1, func(_ int, c *Chunk) { visit(c) })
}

// needed returns the pieces that are more than copies of others.
func (s *Set) needed() []*piece {
	return slices.DeleteFunc(slices.Clone(s.pieces), func(p *piece) bool { return p.hasCopies && len(p.owned) == 0 })
}

func (s *Set) beginPass(pieces []*piece) {
	var total int64
	for _, p := range pieces {
		total += int64(p.Size)
	}
	s.bytesRead.Store(0)
	s.bytesToRead.Store(total)
}

// each loads pieces and visits those that can be read.
func (s *Set) each(pieces []*piece, workers int, visit func(worker int, c *Chunk)) {
	s.eachPiece(pieces, workers, func(worker int, p *piece) {
		if c := s.load(p, &s.buffers[worker]); c != nil {
			visit(worker, c)
		}
	})
}

// eachPiece gives a piece to the worker that has the fewest bytes so far. Each takes its own in order.
func (s *Set) eachPiece(pieces []*piece, workers int, visit func(worker int, p *piece)) {
	s.beginPass(pieces)
	shares, sizes := make([][]*piece, workers), make([]int64, workers)
	for _, p := range pieces {
		least := slices.Index(sizes, slices.Min(sizes))
		shares[least], sizes[least] = append(shares[least], p), sizes[least]+int64(p.Size)
	}
	var wg sync.WaitGroup
	for worker, share := range shares {
		wg.Go(func() {
			if len(share) > 0 && s.buffers[worker] == nil {
				s.buffers[worker] = make([]byte, s.usualRoom)
			}
			for _, p := range share {
				visit(worker, p)
			}
		})
	}
	wg.Wait()
}

// groups returns the pieces that have each key, in order of the first piece of each.
func groups[K comparable](pieces []*piece, key func(*piece) K) (all [][]*piece) {
	places := map[K]int{}
	for _, p := range pieces {
		i, known := places[key(p)]
		if !known {
			i, places[key(p)], all = len(all), len(all), append(all, nil)
		}
		all[i] = append(all[i], p)
	}
	return all
}

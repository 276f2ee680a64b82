// Package store puts a recording's chunks on disk: in one file, or in a folder with a file for each.
//
// One goroutine, the drain, owns the open file. It never calls the application, and waits for
// nothing but the disk. The methods of [Store] send it requests, and so can give up on a disk that
// hangs. They also run the serializers whose values it lacks, on their caller's goroutine.
package store

import (
	"errors"
	"sync"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/callback"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// MaxChunkSize is the largest ChunkSize.
const MaxChunkSize = 64 << 20

// Config describes a store. Its first fields are those of flight.Options, with no zero for a default.
type Config struct {
	Path, Dir          string
	MaxSize, ChunkSize int64
	MaxAge, Timeout    time.Duration

	// Volume is for the drain alone.
	Volume    *disk.Volume
	Buffer    *buffer.Buffer
	Converter *chunk.Converter
	Notes     *chunk.Notes
	// Serialize runs the serializers of pools.
	Serialize func([]*pool.Pool) (chunk.Tables, error)
	// Report is told of each error, and returns it. It may be given nil.
	Report func(error) error
	// Board returns the recording's, or nil.
	Board     func() *buffer.Board
	Mileposts Mileposts
}

// A Store writes one recording. Its methods are safe to call from any goroutine, but calls of
// EndChunk and Close must take turns.
type Store struct {
	config Config
	// writer has the recording's own buffer, and retained has those of its retained types.
	writer   writer
	retained callback.List[writer]
	// lastStart belongs to the drain. It is that of the latest chunk, which no other may share.
	lastStart int64
	// requests lead to the drain. ended is closed when it takes no more.
	requests chan request
	ended    chan struct{}
	marks    callback.List[Mark]
	// sealed belongs to the drain. It keeps new events out of a chunk that is about to end, so that
	// none comes with a key that its serializers have not seen. It yields to a buffer that fills.
	sealed bool

	// ChunkFull asks the recording for EndChunk, and NeedsValues for Sync. Renewed tells it that
	// the earlier files are gone, with the events that began them.
	ChunkFull, NeedsValues, Renewed chan struct{}

	mu     sync.Mutex // guards counts
	counts Counts
}

// Counts tell what has been written, and what has become of the events that were drained.
type Counts struct {
	Written, Failed, Deleted, Truncated, Abandoned uint64
	// Overwritten are those of Written that retention has deleted.
	Overwritten   uint64
	Bytes, Chunks uint64
	// FailedBytes is the room that the Failed took in the buffer.
	FailedBytes uint64
	// final says that Close has given up on the drain, which then changes nothing.
	final bool
}

// Lost returns the events that are not in the files.
func (c Counts) Lost() uint64 { return c.Failed + c.Deleted + c.Truncated + c.Abandoned }

var errStalled = errors.New("the disk has stalled")

// New returns a store that has not yet touched the disk.
func New(config Config) *Store {
	signal := func() chan struct{} { return make(chan struct{}, 1) }
	s := &Store{config: config, requests: make(chan request), ended: make(chan struct{}), ChunkFull: signal(), NeedsValues: signal(), Renewed: signal()}
	s.writer = writer{Store: s, from: config.Buffer, notes: config.Notes, place: &inFile{config: &s.config}}
	if config.Dir != "" {
		s.writer.place = newInFolder(&s.config, func(events uint64) { s.count(func(c *Counts) { c.Overwritten += events }) })
	}
	return s
}

// Retain gives the events of one type a series of files in the folder, which others do not push out. The
// buffer shares the Ready channel of the recording's own, and the notes name the type.
func (s *Store) Retain(from *buffer.Buffer, notes *chunk.Notes) {
	s.retained.Add(&writer{Store: s, from: from, notes: notes, place: s.writer.place.(*inFolder).newSeries(notes.Retained.Schema.Name)})
}

// writers returns all of them, the recording's own first.
func (s *Store) writers() []*writer { return append([]*writer{&s.writer}, s.retained.All()...) }

// Open starts the drain, and makes the first file. After an error the store needs no Close.
func (s *Store) Open() error {
	go s.drain()
	err := s.ask(request{first: true}).err
	if err != nil {
		close(s.ended)
	}
	return err
}

// Sync writes all commits that have returned, and the keyed values that they need.
func (s *Store) Sync() error { return s.sync(request{}) }

// AddNotes writes whole records that need no pooled value, past the buffer.
func (s *Store) AddNotes(notes []byte) error { return s.ask(request{notes: notes}).err }

func (s *Store) sync(first request) error {
	const maxRounds = 16 // keyed values may refer to those of another pool
	a := s.ask(first)
	errs := []error{a.err}
	for round := 0; len(a.unresolved) > 0 && round < maxRounds; round++ {
		values, failed := s.config.Serialize(a.unresolved)
		a = s.ask(request{values: values, seal: first.seal, keepBack: first.seal})
		errs = append(errs, failed, a.err)
	}
	return errors.Join(errs...)
}

// An End says how to end a chunk.
type End struct {
	IfFull bool
	// Marks get their dumps now at the latest.
	Marks []*Mark
}

// EndChunk ends the chunk, once its serializers have answered for all its keys. Its error also has
// those of the serializers, and of the flushes on the way.
func (s *Store) EndChunk(end End) error {
	const maxTries = 16 // a flush, or a buffer that fills, may break the seal
	var errs []error
	for try := 0; ; try++ {
		errs = append(errs, s.sync(request{retry: true, seal: true}))
		a := s.ask(request{end: &end, keepBack: true, patient: try < maxTries})
		errs = append(errs, a.err)
		if !a.postponed {
			return errors.Join(errs...)
		}
	}
}

// Close closes the buffers and finishes the file. The caller has seen to it that no new commits arrive.
func (s *Store) Close() {
	defer close(s.ended)
	err := s.sync(request{retry: true})
	for _, w := range s.writers() {
		w.from.Close()
	}
	if !errors.Is(err, errStalled) {
		err = s.ask(request{end: &End{}, last: true}).err
	}
	if errors.Is(err, errStalled) {
		// All that has not reached the disk is lost. Should the drain wake up, it reveals nothing more.
		var taken uint64
		for _, w := range s.writers() {
			taken += w.from.Counts().Taken
		}
		s.count(func(c *Counts) { c.Abandoned, c.final = taken-c.Written-c.Lost(), true })
	}
}

// Counts returns the figures so far.
func (s *Store) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

func (s *Store) count(change func(*Counts)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.counts.final {
		change(&s.counts)
	}
}

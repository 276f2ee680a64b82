package view

import (
	"hash/maphash"
	"sync"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// repeats finds what several files hold of one recording. A dump of a recording on
// disk copies whole chunks. Dumps of a ring overlap in any way, so there each event
// is compared.
type repeats struct {
	mu     sync.Mutex
	chunks map[chunkID]*file

	countFiles sync.Once
	files      map[string]int // by recording
	// Equal events in one dump are different events, so these count by hash: how many
	// have been passed on, and how many each file has had.
	passed map[uint64]uint32
	inFile map[*file]map[uint64]uint32
}

type chunkID struct {
	recording string
	start     int64
	size      int
}

var seed = maphash.MakeSeed()

// hasChunk reports whether another file has had the chunk.
func (r *repeats) hasChunk(f *file, c *jfr.Chunk) bool {
	if c.Recording.ID == "" || c.Recording.Kind == jfr.InMemory {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	id := chunkID{c.Recording.ID, c.Start().UnixNano(), c.Size()}
	if r.chunks == nil {
		r.chunks = map[chunkID]*file{}
	}
	if r.chunks[id] == nil {
		r.chunks[id] = f
	}
	return r.chunks[id] != f
}

// hasOtherDumps reports whether a chunk is of a ring that several files are dumps of.
func (in *Input) hasOtherDumps(c *chunk) bool {
	r := &in.repeats
	if c.Recording.Kind != jfr.InMemory || len(in.files) == 1 {
		return false
	}
	r.countFiles.Do(func() {
		r.files, r.passed, r.inFile = map[string]int{}, map[uint64]uint32{}, map[*file]map[uint64]uint32{}
		for _, f := range in.files {
			if !f.isRegular() {
				continue
			}
			if first := in.firstChunk(f); first != nil {
				r.files[first.Recording.ID]++
			}
		}
	})
	return r.files[c.Recording.ID] > 1
}

// hasEvent reports whether another dump has had the event.
func (r *repeats) hasEvent(c *chunk, e jfr.Event) bool {
	hash := maphash.Bytes(seed, e.Bytes()) ^ maphash.String(seed, c.Recording.ID)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inFile[c.file] == nil {
		r.inFile[c.file] = map[uint64]uint32{}
	}
	if r.inFile[c.file][hash]++; r.inFile[c.file][hash] <= r.passed[hash] {
		return true
	}
	r.passed[hash]++
	return false
}

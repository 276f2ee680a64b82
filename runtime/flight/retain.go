package flight

import (
	"fmt"
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/buffer"
	"github.com/eventgen/eventgen/runtime/internal/chunk"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/store"
)

// A lane is a buffer, and the notes for the chunks that it becomes. Each retained type has one to
// itself, with its own stacks and pooled values, so no other type can take its room. In a ring, those
// lanes have equal parts of a share of MaxSize. For a folder, each leads to a series of files.
type lane struct {
	buffer *buffer.Buffer
	notes  *chunk.Notes
}

// lanes returns all of them, in the order of a dump: the recording's own is last.
func (r *Recording) lanes() []*lane { return append(slices.Clip(r.retained.All()), &r.lane) }

// laneOf makes the lane of a retained type when that is first wanted. It stays, with its events, if
// the setting changes again. The caller holds the registry's lock.
func (r *Recording) laneOf(e *registry.Event) *lane {
	if !r.config.Retains(e) || r.options.Path != "" { // a Path keeps all
		return &r.lane
	}
	others := r.retained.All()
	if i := slices.IndexFunc(others, func(l *lane) bool { return l.notes.Retained == e }); i >= 0 {
		return others[i]
	}
	// Most such types are rare, and each P that commits one keeps a block, so blocks are small.
	config, share := r.bufferConfig, r.bufferConfig.Size/store.RetainedParts
	config.Size, config.Batch = share/(1+len(others)), 4<<10
	if r.disk != nil {
		config.Size, config.Batch, config.Ready = max(minSize, share), 16<<10, r.buffer.Ready()
	}
	notes := r.newNotes(e)
	config.Shared = r.sharedFor(notes)
	b, err := buffer.New(config)
	if err != nil {
		_ = r.problems.note(fmt.Errorf("reserving memory to retain %s: %w", e.Schema.Name, err)) // the recording keeps the error
		return &r.lane
	}
	l := &lane{b, notes}
	r.retained.Add(l)
	if r.disk != nil {
		r.disk.Retain(l.buffer, l.notes)
		return l
	}
	r.buffer.Shrink(r.bufferConfig.Size - share)
	for _, other := range others {
		other.buffer.Shrink(config.Size)
	}
	return l
}

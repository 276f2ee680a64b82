package blackbox

import (
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/packing"
	"github.com/eventgen/eventgen/runtime/internal/store"
)

// refusalsExtent is the kind of the mapped extent for an event type's registry.Refusals, by its id.
const refusalsExtent = 50

// The kinds of cell. The lowest kinds are the values of buffer.Part. The index of a name is 0, unless it is given here. Lanes
// count from 0 for the recording's own. Any change in what a cell holds needs a new shm.Version, beside a reader of the old.
const (
	identityCell     = 100 + iota
	declarationsCell // chunk.Declarations
	pulseCell        // Pulse
	openingCell      // by lane
	positionCell     // by lane
	valuesCell       // by pool: what its serializers last gave, from a pool.Packer
)

// An Identity says whose file it is. Times are in Unix nanoseconds.
type Identity struct {
	ID, Process string
	// Kind is that of flight.Options, and Place the absolute Path, Dir or CrashDir.
	Kind, Place string
	Began       int64
	Mode        fs.FileMode
	ChunkSize   int
	// MaxAge is that of a ring, or 0.
	MaxAge time.Duration
	// Shows says that the recording has the values of sensitive fields.
	Shows bool
}

func (id *Identity) code(c *packing.Coder) {
	c.Text(&id.ID)
	c.Text(&id.Process)
	c.Text(&id.Kind)
	c.Text(&id.Place)
	c.Number(&id.Began)
	c.Number(&id.Mode)
	c.Number(&id.ChunkSize)
	c.Number(&id.MaxAge)
	c.Bool(&id.Shows)
}

// A Pulse is what the process says of itself about once a second.
type Pulse struct {
	// Time is in Unix nanoseconds.
	Time int64
	// FolderSize bounds a ring's CrashDir.
	FolderSize int64
}

func (p *Pulse) code(c *packing.Coder) {
	c.Number(&p.Time)
	c.Number(&p.FolderSize)
}

// An opening is what each chunk of a lane begins with.
type opening struct {
	// These are of the type that the lane retains, if it does.
	retainedID   uint64
	retainedName string
	notes        []byte
}

func (o *opening) code(c *packing.Coder) {
	c.Number(&o.retainedID)
	c.Text(&o.retainedName)
	c.Text(&o.notes)
}

// A position is that of a lane's writer, and lost has the recording's losses by then.
type position struct {
	store.Position
	lost map[string]uint64
}

func (p *position) code(c *packing.Coder) {
	c.Number(&p.Serial)
	c.Number(&p.Start)
	c.Number(&p.Base)
	c.Bool(&p.IsUsed)
	c.Number(&p.Events)
	c.Number(&p.End)
	c.Number(&p.WrittenUntil)
	for _, counts := range []*map[string]uint64{&p.Told.Lost, &p.Told.Refused, &p.Due.Lost, &p.Due.Refused, &p.lost} {
		*counts = codeCounts(c, *counts)
	}
}

func codeCounts(c *packing.Coder, counts map[string]uint64) map[string]uint64 {
	names, coded := slices.Sorted(maps.Keys(counts)), map[string]uint64{}
	c.List(&names, func(name *string) {
		count := counts[*name]
		c.Text(name)
		c.Number(&count)
		coded[*name] = count
	})
	return coded
}

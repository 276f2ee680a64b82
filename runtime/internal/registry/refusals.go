package registry

import (
	"sync/atomic"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Refusals counts the events of one type that a recording's throttles have refused.
// Each admitted event carries in its weight those that no earlier one has carried, so
// the weights and the pending refusals add up to all events that were offered.
type Refusals struct {
	*refusalCounts
	region *sys.Region
}

// refusalCounts is a stored format.
type refusalCounts struct {
	tally   sys.Tally
	carried atomic.Uint64
}

// RefusalsSize is the memory that the counts take.
const RefusalsSize = int(unsafe.Sizeof(refusalCounts{}))

// NewRefusals keeps the counts in a region of zeros, so that they can outlive the process, or for nil on the heap.
func NewRefusals(region *sys.Region) *Refusals {
	if region == nil {
		return &Refusals{refusalCounts: new(refusalCounts)}
	}
	return &Refusals{(*refusalCounts)(unsafe.Pointer(&region.Bytes[0])), region}
}

// Bytes returns the memory of the counts.
func (r *Refusals) Bytes() []byte { return sys.BytesOf(r.refusalCounts) }

// Count returns the refusals so far.
func (r *Refusals) Count() uint64 { return r.tally.Count() }

// Pending returns the refusals that no event has carried yet.
func (r *Refusals) Pending() uint64 {
	carried := r.carried.Load()
	return max(r.Count(), carried) - carried
}

// carry returns the pending refusals, which are then no longer so. If a refusal was
// taken back after it was carried, the next one makes up for it.
func (r *Refusals) carry() (pending uint64) {
	count := r.Count()
	sys.HideSync()
	defer sys.ShowSync()
	for carried := r.carried.Load(); carried < count; carried = r.carried.Load() {
		if r.carried.CompareAndSwap(carried, count) {
			return count - carried
		}
	}
	return 0
}

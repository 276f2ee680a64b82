package registry

import (
	"sync/atomic"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Refusals counts the events of one type that a recording's throttles have refused.
// Each admitted event carries in its weight those that no earlier one has carried, so
// the weights and the pending refusals add up to all events that were offered.
type Refusals struct {
	tally   sys.Tally
	carried atomic.Uint64
}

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

package flight

import (
	"fmt"
	"slices"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/registry"
)

// MaxRecordings is how many recordings can run at once.
const MaxRecordings = registry.MaxSinks / 2

// A roster lists the recordings that are running. One that is starting has only a reserved place,
// so that the lock is not held while it opens its file, and no recording waits for another's disk.
type roster struct {
	mu      sync.Mutex
	list    []*Recording
	places  int
	serials uint64
}

var running roster

// Recordings returns the recordings that are running, oldest first.
func Recordings() []*Recording {
	running.mu.Lock()
	defer running.mu.Unlock()
	return slices.Clone(running.list)
}

func (all *roster) reserve() (serial uint64, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.places == MaxRecordings {
		return 0, fmt.Errorf("at most %d recordings can run at once", MaxRecordings)
	}
	all.places++
	all.serials++
	return all.serials, nil
}

func (all *roster) add(r *Recording) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.list = append(all.list, r)
}

// remove frees the recording's place, whether or not it was added.
func (all *roster) remove(r *Recording) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.places--
	all.list = slices.DeleteFunc(all.list, func(other *Recording) bool { return other == r })
}

package explain

import (
	"maps"
	"slices"
)

// Goroutines returns those of a stretch that Each gives.
func (s Stretch) Goroutines() []int64 {
	return slices.Sorted(maps.Keys(s.generation.parsed().goroutines))
}

// LoadAll makes every generation available.
func (t *Trace) LoadAll(run Stretch) { t.load(run.needOf(run.Interval)) }

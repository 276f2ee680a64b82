package explain

import (
	"maps"
	"slices"
)

// Goroutines returns those of a stretch that Each gives.
func (s Stretch) Goroutines() []int64 {
	return slices.Sorted(maps.Keys(s.generation.whole().goroutines))
}

// Load makes an interval of a run available.
func (t *Trace) Load(run Stretch, i Interval) (release func()) {
	n := run.needOf(i)
	t.load(n)
	return n.release
}

package query

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"
)

// A Distribution gives percentiles of weighted durations in bounded memory: exactly for
// up to 4096 events, and beyond that to within 0.4%.
type Distribution struct {
	weight  uint64
	longest time.Duration
	exact   []weighted
	buckets *[(64 - bucketBits) << bucketBits]uint64
}

type weighted struct {
	duration time.Duration
	weight   uint64
}

const (
	maxExact = 4096
	// bucketBits is how many bits after its highest decide a duration's bucket.
	bucketBits = 7
)

func bucketOf(d time.Duration) int {
	shift := max(0, bits.Len64(uint64(d))-bucketBits-1)
	return shift<<bucketBits + int(d>>shift)
}

func middleOf(bucket int) time.Duration {
	shift := max(0, bucket>>bucketBits-1)
	return time.Duration(bucket-shift<<bucketBits)<<shift + (1<<shift)/2
}

func (d *Distribution) add(duration time.Duration, weight uint64) {
	duration = max(0, duration)
	d.weight += weight
	d.longest = max(d.longest, duration)
	if d.buckets != nil {
		d.buckets[bucketOf(duration)] += weight
		return
	}
	d.exact = append(d.exact, weighted{duration, weight})
	if len(d.exact) > maxExact {
		d.useBuckets()
	}
}

func (d *Distribution) useBuckets() {
	d.buckets = new([(64 - bucketBits) << bucketBits]uint64)
	for _, known := range d.exact {
		d.buckets[bucketOf(known.duration)] += known.weight
	}
	d.exact = nil
}

func (d *Distribution) merge(other *Distribution) {
	if other.buckets != nil && d.buckets == nil {
		d.useBuckets()
	}
	for duration, weight := range other.All() {
		d.add(duration, weight)
	}
	d.longest = max(d.longest, other.longest)
}

// All returns the durations in rising order, with how many events each stands for.
func (d *Distribution) All() iter.Seq2[time.Duration, uint64] {
	return func(yield func(time.Duration, uint64) bool) {
		slices.SortFunc(d.exact, func(a, b weighted) int { return cmp.Compare(a.duration, b.duration) })
		for _, known := range d.exact {
			if !yield(known.duration, known.weight) {
				return
			}
		}
		if d.buckets == nil {
			return
		}
		for bucket, weight := range d.buckets {
			if weight > 0 && !yield(min(middleOf(bucket), d.longest), weight) {
				return
			}
		}
	}
}

// percentile returns the least duration that a share of all do not exceed.
func (d *Distribution) percentile(percent int) time.Duration {
	rank, seen := uint64(math.Ceil(float64(d.weight)*float64(percent)/100)), uint64(0)
	for duration, weight := range d.All() {
		seen += weight
		if seen >= rank {
			return duration
		}
	}
	return d.longest
}

package view

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"
)

// A distribution gives percentiles of durations in bounded memory: exactly for up
// to maxExact of them, and beyond that to within 0.4%.
type distribution struct {
	count   uint64
	longest time.Duration
	exact   []time.Duration
	buckets *[(64 - bucketBits) << bucketBits]uint64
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

func (d *distribution) add(duration time.Duration) {
	duration = max(0, duration)
	d.count++
	d.longest = max(d.longest, duration)
	if d.buckets != nil {
		d.buckets[bucketOf(duration)]++
		return
	}
	if d.exact = append(d.exact, duration); len(d.exact) > maxExact {
		d.buckets = new([(64 - bucketBits) << bucketBits]uint64)
		for _, known := range d.exact {
			d.buckets[bucketOf(known)]++
		}
		d.exact = nil
	}
}

// all returns the durations in rising order, with how often each occurred.
func (d *distribution) all() iter.Seq2[time.Duration, uint64] {
	return func(yield func(time.Duration, uint64) bool) {
		slices.Sort(d.exact)
		for _, duration := range d.exact {
			if !yield(duration, 1) {
				return
			}
		}
		if d.buckets == nil {
			return
		}
		for bucket, count := range d.buckets {
			if count > 0 && !yield(min(middleOf(bucket), d.longest), count) {
				return
			}
		}
	}
}

// percentile returns the least duration that a share of all do not exceed.
func (d *distribution) percentile(percent int) time.Duration {
	rank, seen := uint64(math.Ceil(float64(d.count)*float64(percent)/100)), uint64(0)
	for duration, count := range d.all() {
		if seen += count; seen >= rank {
			return duration
		}
	}
	return 0
}

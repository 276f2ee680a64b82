package explain

import (
	"cmp"
	"slices"
	"sort"
)

// An Interval is in Unix nanoseconds.
type Interval struct{ Start, End int64 }

// Intervals are in order and apart, once they are merged.
type Intervals []Interval

func (list Intervals) merged() Intervals {
	slices.SortFunc(list, func(a, b Interval) int { return cmp.Compare(a.Start, b.Start) })
	joined := list[:0]
	for _, next := range list {
		if n := len(joined); n > 0 && next.Start <= joined[n-1].End {
			joined[n-1].End = max(joined[n-1].End, next.End)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// Touching returns those that share an instant with another interval.
func (list Intervals) Touching(from, to int64) Intervals {
	list = list[sort.Search(len(list), func(i int) bool { return list[i].End >= from }):]
	return list[:sort.Search(len(list), func(i int) bool { return list[i].Start > to })]
}

func (list Intervals) overlap(from, to int64) (length int64) {
	for _, one := range list.Touching(from, to) {
		length += min(to, one.End) - max(from, one.Start)
	}
	return length
}

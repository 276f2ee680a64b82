package fileset

import (
	"cmp"
	"slices"
)

// A span is the positions from one up to another.
type span struct{ from, to int }

// appendSpan adds a span that begins no earlier than the last, and joins those that touch.
func appendSpan(spans []span, s span) []span {
	if last := len(spans) - 1; last >= 0 && s.from <= spans[last].to {
		spans[last].to = max(spans[last].to, s.to)
		return spans
	}
	return append(spans, s)
}

// joined sorts spans, and joins those that touch.
func joined(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	result := spans[:0]
	for _, s := range spans {
		result = appendSpan(result, s)
	}
	return result
}

// without returns the parts of s that none of the joined spans covers.
func (s span) without(spans []span) (left []span) {
	first, _ := slices.BinarySearchFunc(spans, s.from+1, func(other span, pos int) int { return cmp.Compare(other.to, pos) })
	for _, other := range spans[first:] {
		if other.from >= s.to {
			break
		}
		if other.from > s.from {
			left = append(left, span{s.from, other.from})
		}
		s.from = other.to
	}
	if s.from < s.to {
		left = append(left, s)
	}
	return left
}

// Package names matches names to patterns, and finds what a misspelt one was meant to be.
package names

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxLength bounds the work that one comparison can be.
const maxLength = 200

// Nearest returns the candidate that is closest to name, and its distance. Of
// equally close ones it takes the first in the alphabet.
func Nearest(name string, candidates iter.Seq[string]) (nearest string, distance int) {
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), maxLength)]) }
	name, distance = fold(name), maxLength+1
	for candidate := range candidates {
		if d := levenshtein.ComputeDistance(name, fold(candidate)); d < distance || d == distance && candidate < nearest {
			nearest, distance = candidate, d
		}
	}
	return nearest, distance
}

// Hint returns `: did you mean "x"?` for a candidate that is close enough to be a
// slip of the hand, and otherwise "".
func Hint(name string, candidates iter.Seq[string]) string {
	nearest, distance := Nearest(name, candidates)
	if nearest == "" || distance > max(2, len(name)/3) || distance >= len(name) {
		return ""
	}
	return fmt.Sprintf(": did you mean %q?", nearest)
}

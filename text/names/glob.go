package names

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Matches reports whether a pattern selects the event with the given full name.
// The pattern is a glob, as in path.Match, for the full name or its last part.
// One that is no glob also selects the event by any of its earlier names.
func Matches(pattern, name string, was ...string) bool {
	full, _ := path.Match(pattern, name)
	short, _ := path.Match(pattern, Short(name))
	return full || short || slices.ContainsFunc(was, func(old string) bool { return pattern == old || pattern == Short(old) })
}

// CheckUnambiguous fails if a pattern that is no glob has selected events of several namespaces.
func CheckUnambiguous(pattern string, selected []string) error {
	selected = slices.Compact(slices.Sorted(slices.Values(selected)))
	if len(selected) < 2 || IsGlob(pattern) {
		return nil
	}
	return fmt.Errorf("%q fits %s: give a full name, or write %q for all", pattern, strings.Join(selected, " and "), "*."+pattern)
}

// IsGlob reports whether a pattern is more than a name.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, `*?[\`) }

// Namespace returns that in the full name of an event, type or relation.
func Namespace(fullName string) string {
	return strings.TrimSuffix(fullName[:max(0, strings.LastIndexByte(fullName, '.'))], ".types")
}

// Short returns a name without its namespace.
func Short(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// NearestEvent returns the full name that a pattern which selects nothing comes
// closest to, or "" if there are no names.
func NearestEvent(pattern string, names []string) string {
	full := make(map[string]string, len(names))
	nearest, _ := Nearest(pattern, func(yield func(string) bool) {
		for _, name := range names {
			spelling := name
			if !strings.Contains(pattern, ".") {
				spelling = Short(name)
			}
			full[spelling] = name
			if !yield(spelling) {
				return
			}
		}
	})
	return full[nearest]
}

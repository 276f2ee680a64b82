package names

import (
	"path"
	"strings"
)

// Matches reports whether a pattern selects the event with the given full name.
// The pattern is a glob, as in path.Match, for the full name or its last part.
func Matches(pattern, name string) bool {
	full, _ := path.Match(pattern, name)
	short, _ := path.Match(pattern, Short(name))
	return full || short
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

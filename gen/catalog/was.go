package catalog

import (
	"slices"
	"strings"

	"github.com/eventgen/eventgen/text/names"
)

// earlierNames reads the attribute "was". taken has the current names of the declaration's scope,
// and gains the earlier ones: a reader could not tell whose an old recording's values are if two
// declarations answered to one name. An event's or a type's name gets the prefix, unless it has dots.
func (r *resolver) earlierNames(n *node, prefix string, taken register) (earlier []string) {
	for _, old := range commaList(n.get("was")) {
		place, full, parts := near(n.at("was"), old), prefix+old, []string{old}
		if prefix != "" && strings.Contains(old, ".") {
			full, parts = old, strings.Split(old, ".")
		}
		isName := func(part string) bool { return isIdentifier(part) || n.spec.name == "Value" && isWord(part) }
		switch other := taken[full]; {
		case len(old) > 2*maxNameLength || slices.ContainsFunc(parts, func(part string) bool { return !isName(part) }):
			r.fail(n, place, "was: %s is not a name; give earlier names, not labels, with commas between them", quote(old))
		case len(parts) > 1 && (NamespaceFault(names.Namespace(full)) != "" || isRecordersOwn(full)):
			r.fail(n, place, "was: %s is a name that no catalog can have had", quote(old))
		case slices.Contains(earlier, full):
			r.fail(n, place, "was: %s is listed twice", quote(old))
		case other == n:
			r.fail(n, place, "was: %s is its current name; name gives the new one, and was the old", quote(old))
		case other != nil && other.has("was") && other.get("name") != parts[len(parts)-1]:
			r.fail(n, place, "was: %s is also an earlier name of %s at %v, and old recordings can belong to only one", quote(old), other.get("name"), other.at("was"))
		case other != nil:
			r.fail(n, place, "was: %s is in use at %v, so old recordings would be taken for both: remove it here, or rename the other", quote(old), other.at("name"))
		default:
			earlier, taken[full] = append(earlier, full), n
		}
	}
	return earlier
}

func isRecordersOwn(fullName string) bool {
	return fullName == "jdk.ActiveSetting" || slices.ContainsFunc(Builtins().Types, func(t *Type) bool { return t.FullName == fullName })
}

package catalog

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/xmlfile"
)

// A Fault is one thing that is wrong with a catalog.
type Fault = xmlfile.Error

// Faults is all that is wrong with a catalog. As an error it reads
// "file:line:col: message", a line for each.
type Faults []*Fault

// Addf adds a fault.
func (list *Faults) Addf(pos Pos, format string, args ...any) {
	*list = append(*list, pos.Errorf(format, args...))
}

// Err returns the faults in the order of their places, or nil if there are none.
func (list Faults) Err() error {
	if len(list) == 0 {
		return nil
	}
	slices.SortStableFunc(list, func(a, b *Fault) int {
		return cmp.Or(cmp.Compare(a.Pos.File.Name, b.Pos.File.Name), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
	return list
}

func (list Faults) Error() string {
	lines := make([]string, len(list))
	for i, fault := range list {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "\n")
}

// hint suggests a name for the first faults only, since it compares with all names.
func (list Faults) hint(name string, candidates iter.Seq[string]) string {
	const most = 100
	if len(list) > most {
		return ""
	}
	return names.Hint(name, candidates)
}

// quote shows a piece of the catalog in a message, cut to a readable length.
func quote(s string) string {
	const most = 80
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "..."
	}
	return fmt.Sprintf("%q", s)
}

package export

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/runtime/fileset"
	"github.com/eventgen/eventgen/runtime/jfr"
	"github.com/eventgen/eventgen/text/names"
)

// chooseFields returns the full names of the fields and labels that a scrub removes. A field that any file
// marks as sensitive is among them, under each of its names, since older files may be from before it was marked.
func chooseFields(q *query.Query, wanted []string) (map[string]bool, error) {
	chosen, matched, known := map[string]bool{}, map[string]bool{}, map[string]bool{}
	sensitive, aliases := map[string]bool{}, map[string][]string{}
	var errs []error
	var mu sync.Mutex // guards all of those
	q.Gather(func() *sync.Mutex { return &mu }, func(mu *sync.Mutex, c *query.Chunk) {
		if !q.Filter.IsEmpty() {
			for range c.Selected() { // so that the filter meets each type
				continue
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for key := range c.Recording.Labels {
			label := query.LabelsKey + "." + key
			known[label], chosen[label] = true, slices.Contains(wanted, label)
			matched[label] = true
		}
		for _, t := range c.Types {
			for _, f := range t.Fields {
				known[f.Name], known[names.Short(t.Name)+"."+f.Name] = true, true
				name := t.Name + "." + f.Name
				for _, alias := range fullNames(t, &f) {
					sensitive[alias] = sensitive[alias] || f.Annotations.Has(jfr.SensitiveAnnotation)
					if !slices.Contains(aliases[alias], name) {
						aliases[alias] = append(aliases[alias], name)
					}
				}
			}
			for _, text := range wanted {
				owner, i := findField(t, text)
				if owner != nil && !matched[text] {
					errs = append(errs, checkRemovable(text, owner, i))
				}
				if owner != nil {
					chosen[owner.Name+"."+owner.Fields[i].Name], matched[text] = true, true
				}
			}
		}
	})
	for alias, fields := range aliases {
		for _, name := range fields {
			chosen[name] = chosen[name] || sensitive[alias]
		}
	}
	for _, text := range wanted {
		if !matched[text] {
			errs = append(errs, fmt.Errorf("there is no field or label %q%s", text, names.Hint(text, maps.Keys(known))))
		}
	}
	return chosen, errors.Join(errs...)
}

// fullNames returns each name of a field after each name of its type, the earlier ones too.
func fullNames(t *jfr.Type, f *jfr.Field) (all []string) {
	for _, owner := range slices.Concat(t.Annotations.Was(), []string{t.Name}, t.NamesOfOriginal()) {
		for _, name := range slices.Concat(f.Annotations.Was(), []string{f.Name}) {
			all = append(all, owner+"."+name)
		}
	}
	return all
}

// jdkClasses are the types whose layout the JDK's tools rely on, with the fields that those can do without.
var jdkClasses = map[string][]string{
	jfr.ThreadType: {"osName", "javaName"}, "jdk.types.ThreadGroup": {"name"}, "java.lang.Class": {"name", "sourceFile"}, "jdk.types.Method": {"name"},
	"jdk.types.ClassLoader": {"name"}, jfr.StackTraceType: nil, "jdk.types.StackFrame": nil, "jdk.types.FrameType": nil, "jdk.types.Symbol": nil,
}

func checkRemovable(text string, owner *jfr.Type, index int) error {
	switch optional, isJDKs := jdkClasses[owner.Name]; {
	case owner.IsEvent() && (index == 0 || index == 1 && owner.HasDuration()):
		return fmt.Errorf("%q cannot be removed: readers need an event's times", text)
	case isJDKs && !slices.Contains(optional, owner.Fields[index].Name):
		return fmt.Errorf("%q cannot be removed, or the JDK's tools would fail on the copy: remove the fields that have the type %s", text, owner.Name)
	}
	return nil
}

// findField returns the field that a text means, starting from one type, or nil. A path that does not name its type
// starts from the program's events and types. From any other it would hit too much, as "name" does in a stack's methods.
func findField(t *jfr.Type, text string) (owner *jfr.Type, index int) {
	steps := strings.Split(text, ".")
	isBuiltIn := !t.IsEvent() && (strings.HasPrefix(t.Name, "jdk.") || strings.HasPrefix(t.Name, "java."))
	for i := range steps {
		if t.Super != "" && !t.IsEvent() || i == 0 && (isBuiltIn || fileset.IsNote(t) && t.Name != "eventgen.Crash" || t.Annotations.Has(jfr.EnumAnnotation)) {
			continue
		}
		if i == 0 || query.NamesTypeOrOriginal(strings.Join(steps[:i], "."), t) {
			if owner, index = follow(t, steps[i:]); owner != nil {
				break
			}
		}
	}
	return owner, index
}

// follow stops at a field that is withheld or hashed, since that stands for all within it.
func follow(t *jfr.Type, steps []string) (owner *jfr.Type, index int) {
	for i, step := range steps {
		if index = query.FieldIndex(t, step); index < 0 {
			return nil, 0
		}
		if f := &t.Fields[index]; i == len(steps)-1 || f.IsWithheld() || f.IsHashed() {
			break
		}
		t = t.Fields[index].Type
	}
	return t, index
}

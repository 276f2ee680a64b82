package golang

import "github.com/eventgen/eventgen/gen/catalog"

// This file lists the exported names that a declaration gives rise to.

// EventNames returns the name of an event's struct, and then those of its functions.
func EventNames(e *catalog.Event) []string {
	names := []string{EventName(e), hookName(e)}
	if e.Verbose != nil {
		names = append(names, templateName(e))
	}
	if e.Periodic {
		names = append(names, periodicName(e))
	}
	return names
}

// TypeNames returns the name of a type, and then those of its functions. A Symbol is a string, and has none.
func TypeNames(t *catalog.Type) []string {
	switch name := TypeName(t); {
	case t.IsSymbol():
		return nil
	case t.IsEnum():
		return []string{name}
	default:
		return []string{name, "Intern" + name, "Keyed" + name, serializerName(t)}
	}
}

// Accessors returns the methods that an event has for a field.
func Accessors(f *catalog.Field) []string {
	name := FieldName(f)
	if f.Optional {
		return []string{"Set" + name, "Get" + name, "Has" + name, "Clear" + name}
	}
	return []string{"Set" + name, "Get" + name}
}

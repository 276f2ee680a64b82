package golang

import (
	"strconv"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
)

// GoType returns the type that a field's setter takes, as its package spells it.
func GoType(f *catalog.Field) string {
	if f.Array {
		return "[]" + elementName(f, "")
	}
	return elementName(f, "")
}

// elementName is elementType as text. prefix opens the names of the generated package.
func elementName(f *catalog.Field, prefix string) string {
	switch {
	case f.IsText():
		return "string"
	case f.Type != nil && (f.Inline || f.Type.IsEnum()):
		return qualified(f.Type, prefix, "")
	case f.Type != nil:
		return "event.Ref[" + qualified(f.Type, prefix, "") + "]"
	case f.DurationUnit() > 0:
		return "time.Duration"
	case f.TimeUnit() > 0:
		return "time.Time"
	}
	return plainType(f)
}

func qualified(t *catalog.Type, prefix, function string) string {
	if t.Builtin {
		prefix = "event."
	}
	return prefix + function + TypeName(t)
}

// Example returns statements that commit an event, for a file that imports the
// named package. They may use a context ctx and an error err.
func Example(e *catalog.Event, packageName string) string {
	prefix := prefixOf(packageName)
	if e.SamplesCounters() {
		return ""
	}
	var setters []string
	fields := e.Fields
	if e.Context {
		setters, fields = []string{"e.SetContext(ctx)"}, fields[2:]
	}
	for _, f := range fields {
		value := exampleValue(f, prefix)
		if f.Array {
			value = "[]" + elementName(f, prefix) + "{" + value + "}"
		}
		setters = append(setters, "e.Set"+FieldName(f)+"("+value+")")
	}
	indented := "\t" + strings.Join(append(setters, "e.Commit()"), "\n\t") + "\n"
	text := "var e " + prefix + EventName(e) + "\n"
	if e.Periodic {
		return prefix + periodicName(e) + "(func() {\n\t" + text + indented + "})"
	}
	if e.Duration {
		text += "e.Begin()\n// the work to be timed\n"
	}
	return text + "if e.ShouldCommit() {\n" + indented + "}"
}

// CounterExample returns a statement that changes a counter.
func CounterExample(c *catalog.Counter, packageName string) string {
	method := ".Add("
	if c.Variability == "constant" {
		method = ".Set("
	}
	return prefixOf(packageName) + CounterName(c) + method + exampleValue(c.Field, "") + ")"
}

func prefixOf(packageName string) string {
	if packageName == "main" {
		return ""
	}
	return packageName + "."
}

func exampleValue(f *catalog.Field, prefix string) string {
	switch t := f.Type; {
	case f.IsText():
		return strconv.Quote(f.Name)
	case t == nil:
	case t.IsEnum():
		return prefix + ValueName(t, t.Values[0])
	case f.Inline:
		return qualified(t, prefix, "") + "{}"
	case t.Builtin && t.Name == "Thread":
		return "event.CurrentThread()"
	case t.Builtin && t.Name == "StackTrace":
		return "event.CurrentStack(0)"
	default:
		return qualified(t, prefix, "Intern") + "(" + qualified(t, prefix, "") + "{})"
	}
	switch {
	case f.DurationUnit() > 0:
		return "time.Second"
	case f.TimeUnit() > 0:
		return "time.Now()"
	case f.Base == catalog.Boolean:
		return "true"
	case f.Base == catalog.Error:
		return "err"
	case isID(f):
		return plainType(f) + "{1}"
	case f.Base == catalog.Float || f.Base == catalog.Double:
		return "0.5"
	}
	return "1"
}

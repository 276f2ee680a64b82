package golang

import (
	"path"
	"slices"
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

// A Package is a generated package, as other code imports it.
type Package struct {
	Name string
	// Path is empty if it is not known.
	Path string
}

// Qualify returns one of the package's names as the examples spell it.
func (p Package) Qualify(name string) string {
	if p.Name == "main" {
		return name
	}
	return p.alias() + "." + name
}

// alias keeps the package clear of the other names in an example.
func (p Package) alias() string {
	if slices.Contains([]string{"context", "time", "event", "ctx", "err", "e"}, p.Name) {
		return "generated"
	}
	return p.Name
}

// importSpec returns "" for package main, which cannot be imported.
func (p Package) importSpec() string {
	if p.Name == "main" {
		return ""
	}
	importPath, remark := p.Path, ""
	if importPath == "" {
		importPath, remark = "example.com/app/"+p.Name, " // the package that eventgen generates"
	}
	spec := strconv.Quote(importPath) + remark
	if path.Base(importPath) != p.alias() {
		return p.alias() + " " + spec
	}
	return spec
}

// Example returns a file's imports and a function that commits an event. For the
// event that samples counters, the function changes each of them.
func Example(e *catalog.Event, p Package) string {
	name, body := "commit"+declName(e.Decl), commitStatements(e, p)
	switch {
	case e.SamplesCounters():
		name, body = "count", nil
		for _, f := range e.Fields {
			body = append(body, CounterExample(f.Counter, p))
		}
	case e.Periodic:
		name = "register" + declName(e.Decl)
	}
	var doc string
	var parameters []string
	if e.Context {
		doc, parameters = "// ctx is the context of the work, with its trace and span.\n", []string{"ctx context.Context"}
	}
	if slices.ContainsFunc(e.Fields, func(f *catalog.Field) bool { return f.Base == catalog.Error }) {
		doc, parameters = doc+"// err is the error of the work, or nil.\n", append(parameters, "err error")
	}
	function := strings.Join(block("func "+name+"("+strings.Join(parameters, ", ")+") {", body, "}"), "\n")
	return importsOf(function, p) + doc + function
}

func commitStatements(e *catalog.Event, p Package) []string {
	var commit []string
	fields := e.Fields
	if e.Context {
		commit, fields = []string{"e.SetContext(ctx)"}, fields[2:]
	}
	prefix := p.Qualify("")
	for _, f := range fields {
		value := exampleValue(f, prefix)
		if f.Array {
			value = "[]" + elementName(f, prefix) + "{" + value + "}"
		}
		commit = append(commit, "e.Set"+FieldName(f)+"("+value+")")
	}
	opening := []string{"var e " + prefix + EventName(e)}
	if e.InFlight { // only what is set before Begin is listed
		return slices.Concat(opening, commit, []string{"e.Begin()", "defer e.Close()", "// the work to be timed", "e.Commit()"})
	}
	commit = append(commit, "e.Commit()")
	if e.Periodic {
		return block(prefix+periodicName(e)+"(func() {", append(opening, commit...), "})")
	}
	if e.Duration {
		opening = append(opening, "e.Begin()", "// the work to be timed")
	}
	return append(opening, block("if e.ShouldCommit() {", commit, "}")...)
}

// block indents lines between two others.
func block(opening string, body []string, closing string) []string {
	lines := []string{opening}
	for _, line := range body {
		lines = append(lines, "\t"+line)
	}
	return append(lines, closing)
}

// importsOf returns the declaration that an example's function needs, and an empty line.
func importsOf(function string, p Package) string {
	// A package's name follows one of these, and the only strings are names of fields.
	uses := func(name string) bool {
		return slices.ContainsFunc([]string{" ", "(", "]", "{"}, func(before string) bool { return strings.Contains(function, before+name+".") })
	}
	var standard, others []string
	for _, name := range []string{"context", "time"} {
		if uses(name) {
			standard = append(standard, strconv.Quote(name))
		}
	}
	if spec := p.importSpec(); spec != "" {
		others = append(others, spec)
	}
	if uses("event") {
		others = append(others, strconv.Quote(eventPath))
		if p.Path > eventPath { // as gofmt sorts them
			slices.Reverse(others)
		}
	}
	switch all := slices.Concat(standard, others); len(all) {
	case 0:
		return ""
	case 1:
		return "import " + all[0] + "\n\n"
	}
	groups := strings.Join(standard, "\n\t") + "\n\n\t" + strings.Join(others, "\n\t")
	return "import (\n\t" + strings.TrimSpace(groups) + "\n)\n\n"
}

// CounterExample returns a statement that changes a counter.
func CounterExample(c *catalog.Counter, p Package) string {
	method := ".Add("
	if c.Variability == "constant" {
		method = ".Set("
	}
	return p.Qualify(CounterName(c)) + method + exampleValue(c.Field, "") + ")"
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

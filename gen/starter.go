package gen

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/eventgen/eventgen/gen/catalog"
)

const starterCatalog = `<?xml version="1.0" encoding="UTF-8"?>
<Metadata namespace="%s"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="metadata.xsd">

  <Event name="Request" category="HTTP" label="Request" description="A request was served." thread="true">
    <Field name="path" type="string"/>
    <Field name="size" type="ulong" contentType="bytes" label="Response Size"/>
    <Field name="outcome" type="Outcome"/>
  </Event>

  <Type name="Outcome">
    <Value name="Served"/>
    <Value name="TimedOut" label="Timed out"/>
  </Type>
</Metadata>
`

const starterSource = "package %s\n\n//go:generate go tool eventgen --out . --docs EVENTS.md\n"

// Starter returns the files with which a package in dir begins: a catalog, its XML
// schema, and a Go file with the go:generate line. It changes nothing on disk.
func Starter(dir string) ([]File, error) {
	options, err := inspectPackage(dir, "")
	if err != nil { // the folder's name may not do for a package
		options, err = inspectPackage(dir, "events")
	}
	if err != nil {
		return nil, err
	}
	return []File{
		{filepath.Join(dir, DefaultCatalog), fmt.Appendf(nil, starterCatalog, moduleNamespace(dir))},
		{filepath.Join(dir, "metadata.xsd"), catalog.XSD()},
		{filepath.Join(dir, "eventgen.go"), fmt.Appendf(nil, starterSource, options.Package)},
	}, nil
}

// moduleNamespace makes a namespace of the last part of the enclosing module's
// path, without its major version.
func moduleNamespace(dir string) string {
	const fallback = "app"
	dir, _ = filepath.Abs(dir)
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		if parent := filepath.Dir(dir); parent != dir {
			return moduleNamespace(parent)
		}
		return fallback
	}
	prefix, _, _ := module.SplitPathVersion(modfile.ModulePath(data))
	name := cmp.Or(strings.ToLower(catalog.Identifier(path.Base(prefix))), fallback)
	if catalog.NamespaceFault(name) != "" || name == "jdk" {
		return name + fallback
	}
	return name
}

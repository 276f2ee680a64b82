package gen

import (
	"fmt"
	"path/filepath"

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
		{filepath.Join(dir, DefaultCatalog), fmt.Appendf(nil, starterCatalog, newNamespace(dir))},
		{filepath.Join(dir, "metadata.xsd"), catalog.XSD()},
		{filepath.Join(dir, "eventgen.go"), fmt.Appendf(nil, starterSource, options.Package)},
	}, nil
}

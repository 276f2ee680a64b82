// Package gen compiles a catalog into files. It is what the eventgen command runs,
// for build tools that want to do the same:
//
//	output, err := gen.Generate(gen.Config{Catalog: "metadata.xml", Out: "events"})
//	if err != nil {
//		return err
//	}
//	return output.Write()
package gen

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
)

// The defaults of a [Config].
const (
	DefaultCatalog = "metadata.xml"
	DefaultOut     = "generated"
)

// Config says what to generate.
type Config struct {
	// Catalog is the path of the catalog.
	Catalog string
	// Out is the folder of the Go package.
	Out string
	// Package defaults to the name that the Go files in Out have, or else to the
	// folder's name.
	Package string
	// Docs are the paths of schema docs, each ending in .md, .html or .json.
	Docs []string
}

// Generate returns the files for a catalog, and changes nothing on disk. If the
// catalog is at fault, the error is of type [catalog.Faults] and lists all faults.
func Generate(config Config) (*Output, error) {
	out := cmp.Or(config.Out, DefaultOut)
	c, err := catalog.Load(cmp.Or(config.Catalog, DefaultCatalog))
	if c == nil {
		return nil, err
	}
	var faults catalog.Faults
	errors.As(err, &faults)
	options, unfit := inspectPackage(out, config.Package)
	if err := cmp.Or(append(faults, golang.CheckNames(c, options)...).Err(), unfit); err != nil {
		return nil, err
	}

	sources, err := golang.Generate(c, options)
	if err != nil {
		return nil, err
	}
	output := &Output{Dir: out}
	for _, source := range sources {
		output.Files = append(output.Files, File{filepath.Join(out, source.Name), source.Contents})
	}
	return output, nil
}

package catalog

import (
	_ "embed"
	"sync"

	"github.com/eventgen/eventgen/text/xmlfile"
)

// Load reads and checks the catalog at path, and the files it includes.
//
// If the catalog has faults, the error is of type [Faults]. Unless a file was not
// even well-formed, the model is then returned too, with gaps where they are.
func Load(path string) (*Catalog, error) {
	data, err := xmlfile.Load(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is [Load] for a catalog that has been read from path.
func Parse(path string, data []byte) (*Catalog, error) {
	r := resolve(path, data, prelude())
	if r.broken {
		return nil, r.faults.Err()
	}
	return r.catalog, r.faults.Err()
}

//go:embed prelude.xml
var preludeXML []byte

var prelude func() *resolver

func init() {
	prelude = sync.OnceValue(func() *resolver {
		r := resolve("prelude.xml", preludeXML, nil)
		if err := r.faults.Err(); err != nil {
			panic(err)
		}
		return r
	})
}

// Builtins returns the catalog of the built-in types. The caller must not change it.
func Builtins() *Catalog { return prelude().catalog }

package catalog_test

import (
	"fmt"

	"github.com/eventgen/eventgen/gen/catalog"
)

func ExampleParse() {
	_, err := catalog.Parse("metadata.xml", []byte(`<Metadata>
  <Event name="Request"><Field name="size" type="uint64"/></Event>
</Metadata>`))
	fmt.Println(err)
	// Output: metadata.xml:2:50: event Request, field size: unknown type "uint64": did you mean "ulong"?
}

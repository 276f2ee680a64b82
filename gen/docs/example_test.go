package docs_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/docs"
)

func ExampleRender() {
	c, err := catalog.Parse("metadata.xml", []byte(`<Metadata namespace="shop"><Event name="Request" category="HTTP"/></Metadata>`))
	if err != nil {
		log.Fatal(err)
	}
	page, err := docs.Render(c, docs.Markdown, docs.Options{Package: "events"})
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(string(page)) {
		if strings.HasPrefix(line, "- ") {
			fmt.Print(line)
		}
	}
	// Output:
	// - Kind: duration
	// - Go type: `EventRequest`
	// - Default settings: `enabled=true`, `threshold=0 ns`
	// - Size on disk: 12 to 24 bytes
}

package diff_test

import (
	"fmt"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/diff"
)

func ExampleCompare() {
	old, _ := catalog.Parse("old.xml", []byte(`<Metadata><Event name="Request"><Field name="size" type="long"/></Event></Metadata>`))
	current, _ := catalog.Parse("new.xml", []byte(`<Metadata><Event name="Request"><Field name="size" type="int"/></Event></Metadata>`))
	for _, change := range diff.Compare(old, current) {
		fmt.Println(change, change.Breaks)
	}
	// Output: field app.Request.size: type changed from "long" to "int" [callers readers]
}

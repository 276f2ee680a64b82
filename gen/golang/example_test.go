package golang_test

import (
	"fmt"
	"log"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
)

func ExampleExample() {
	c, err := catalog.Parse("metadata.xml", []byte(`<Metadata>
  <Event name="Pause" startTime="false"><Field name="gcId" type="uint"/></Event>
</Metadata>`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(golang.Example(c.Events[0], golang.Package{Name: "events", Path: "example.com/shop/events"}))
	// Output:
	// import "example.com/shop/events"
	//
	// func commitPause() {
	// 	var e events.EventPause
	// 	if e.ShouldCommit() {
	// 		e.SetGCID(1)
	// 		e.Commit()
	// 	}
	// }
}

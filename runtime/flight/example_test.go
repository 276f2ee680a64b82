package flight_test

import (
	"bytes"
	"fmt"
	"log"

	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

func Example() {
	rec, err := flight.Start(flight.Options{}) // a ring in memory
	if err != nil {
		log.Fatal(err)
	}
	defer rec.Stop()

	var e events.EventWork
	e.SetName("checkout")
	e.Commit()

	var file bytes.Buffer
	if err := rec.Dump(&file); err != nil {
		log.Fatal(err)
	}
	for e, err := range flight.Read[events.EventWork](&file) {
		fmt.Println(e.GetName(), err)
	}
	// Output: checkout <nil>
}

package goruntime_test

import (
	"bytes"
	"fmt"
	"log"
	"runtime"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

func ExampleRegister() {
	defer goruntime.Register()()
	rec, err := flight.Start(flight.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer rec.Stop()

	var file bytes.Buffer
	if err := rec.Dump(&file); err != nil {
		log.Fatal(err)
	}
	for e, err := range flight.Read[goruntime.EventBuild](&file) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(e.GetGoVersion() == runtime.Version())
	}
	// Output: true
}

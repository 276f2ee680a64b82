package jfr_test

import (
	"fmt"
	"log"
	"os"

	"github.com/eventgen/eventgen/runtime/jfr"
)

func ExampleEvents() {
	file, err := os.Open("../../internal/fixture/testdata/v1.jfr")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	for e, err := range jfr.Events(file) {
		if err != nil {
			fmt.Println(err) // damage; what follows it may still be read
		} else if e.Type.Name == "fixture.Everything" {
			fmt.Println(e.Duration(), e.Field("wait").Duration(), e.Field("class").Field("name").Text())
		}
	}
	// Output: 1s 3ms a.B
}

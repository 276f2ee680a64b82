// Command commits is a program that commits and never records.
package main

import (
	"fmt"

	"github.com/eventgen/eventgen/examples/shop/events"
)

func main() {
	var e events.EventQuery
	e.Begin()
	fmt.Println()
	e.SetTable("orders")
	e.Commit()
}

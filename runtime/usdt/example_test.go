package usdt_test

import (
	"fmt"

	"github.com/eventgen/eventgen/generated"
)

// An event with a probe is committed like any other. Its gate opens while a tracer
// is attached to a program that has been stamped.
func Example() {
	var e generated.EventClassUnload
	if e.ShouldCommit() {
		e.SetAddress(0x7f3a1c0b2400)
		e.Commit()
	}
	fmt.Println("traced:", e.Enabled())
	// Output: traced: false
}

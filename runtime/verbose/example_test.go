package verbose_test

import (
	"log"
	"os"

	"github.com/eventgen/eventgen/generated"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/verbose"
)

func Example() {
	classes, err := verbose.Open(verbose.Options{Agents: []verbose.Agent{verbose.ToWriter(os.Stdout)}}, generated.VerboseClassUnload())
	if err != nil {
		log.Fatal(err)
	}
	defer classes.Close()

	var e generated.EventClassUnload
	e.SetUnloadedClass(event.InternClass(event.Class{Name: "com.acme.Order"}))
	e.SetAddress(0x7f3a1c0b2400)
	e.Commit()
	// Output: [Unloading class com.acme.Order 0x00007f3a1c0b2400]
}

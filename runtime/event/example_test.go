package event_test

import (
	"fmt"

	"github.com/eventgen/eventgen/runtime/event"
)

func ExampleRef() {
	loader := event.InternClassLoader(event.ClassLoader{Name: "app"})
	first := event.InternClass(event.Class{Name: "Order", ClassLoader: loader})
	second := event.InternClass(event.Class{Name: "Order", ClassLoader: loader})

	class, _ := first.Value()
	fmt.Println(first == second, class.ClassLoader.OrZero().Name, class.Package.HasValue())
	// Output: true app false
}

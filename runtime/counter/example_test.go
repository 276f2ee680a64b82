package counter_test

import (
	"fmt"

	"github.com/eventgen/eventgen/examples/shop/events"
	"github.com/eventgen/eventgen/runtime/counter"
)

func Example() {
	events.CounterOrders.Add(2)
	for _, c := range counter.All() {
		fmt.Println(c.Name, c.Value(), c.Units)
	}
	// Output: shop.orders 2 events
}

package perfdata_test

import (
	"fmt"
	"log"
	"os"

	"github.com/eventgen/eventgen/runtime/perfdata"
)

func ExamplePublish() {
	counters, err := perfdata.Publish(perfdata.Options{Name: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	defer counters.Close()
	fmt.Println("try: jcmd", os.Getpid(), "PerfCounter.print")
}

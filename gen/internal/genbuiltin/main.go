// Command genbuiltin writes the built-in types of package event to the named file.
package main

import (
	"log"
	"os"

	"github.com/eventgen/eventgen/gen/golang"
)

func main() {
	source, err := golang.GenerateBuiltins()
	if err == nil {
		err = os.WriteFile(os.Args[1], source, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

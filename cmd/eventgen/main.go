package main

import (
	"github.com/eventgen/eventgen/gen"
	"log"
	"os"
)

func main() {
	o, err := gen.Generate(gen.Config{Catalog: os.Args[1], Out: os.Args[2]})
	if err == nil {
		err = o.Write()
	}
	if err != nil {
		log.Fatal(err)
	}
}

package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen/catalog"
)

var xsdCommand = &command{
	name:     "xsd",
	summary:  "Print the XML schema with which editors complete a catalog",
	examples: "eventgen xsd > metadata.xsd",
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error {
			if err := expect(args, 0, 0, ""); err != nil {
				return err
			}
			_, err := os.Stdout.Write(catalog.XSD())
			return err
		}
	},
}

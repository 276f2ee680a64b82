package main

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/docs"
	"github.com/eventgen/eventgen/internal/terminal"
)

var generateCommand = &command{
	name:      "generate",
	arguments: "[flags] [CATALOG]",
	summary:   "Compile a catalog into a Go package",
	details:   "CATALOG defaults to metadata.xml. Only files that bear eventgen's header are replaced or deleted.",
	examples: `eventgen
eventgen --out . --docs EVENTS.md
eventgen --out . --docs EVENTS.md --check`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		var config gen.Config
		flags.StringVar(&config.Out, "out", gen.DefaultOut, "the package's `folder`")
		flags.StringVar(&config.Package, "package", "", "the package's `name` (default: that of the Go files in the folder, else the folder's)")
		flags.StringArrayVar(&config.Docs, "docs", nil, "also write schema docs to this `file`, ending in .md, .html or .json; may be repeated")
		check := flags.Bool("check", false, "write nothing, and fail if a file is missing, changed or extra")
		return func(args []string) error {
			if *check && len(args) > 0 && (args[0] == "true" || args[0] == "false") {
				return usagef("unexpected argument %q: write --check or --check=%s", args[0], args[0])
			}
			if err := expect(args, 0, 1, ""); err != nil {
				return err
			}
			for _, path := range config.Docs {
				if _, err := docs.FormatOf(path); err != nil {
					return usageError{err}
				}
			}
			if len(args) == 1 {
				config.Catalog = args[0]
			} else if _, err := os.Stat(gen.DefaultCatalog); os.IsNotExist(err) {
				return fmt.Errorf(`there is no %s here: name a catalog, or start one with "eventgen init"`, gen.DefaultCatalog)
			}
			output, err := gen.Generate(config)
			if err != nil {
				return err
			}
			if *check {
				return checkOutput(output)
			}
			return output.Write()
		}
	},
}

func checkOutput(output *gen.Output) error {
	differences, err := output.Compare()
	if err != nil || len(differences) == 0 {
		return err
	}
	for _, d := range differences {
		fmt.Fprintf(os.Stderr, "%s: %s\n", terminal.Safe(d.Path), d.State)
	}
	return fmt.Errorf("the generated files are out of date: run go generate, and give --check the same flags as that has")
}

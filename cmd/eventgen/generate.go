package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/docs"
	"github.com/eventgen/eventgen/text/terminal"
)

var generateCommand = &command{
	name:      "generate",
	arguments: "[flags] [CATALOG]",
	summary:   "Compile a catalog into a Go package",
	details: `CATALOG defaults to metadata.xml. If a go:generate line compiles it, that line gives the other flags.
Only files that bear eventgen's header are replaced, and only such Go files are deleted.`,
	examples: `eventgen
eventgen --check
eventgen --out . --docs EVENTS.md`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		var config gen.Config
		check := defineGenerateFlags(flags, &config)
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
			}
			return generate(config, *check)
		}
	},
}

func defineGenerateFlags(flags *pflag.FlagSet, config *gen.Config) (check *bool) {
	flags.StringVar(&config.Out, "out", "", "the package's `folder` (default: "+gen.DefaultOut+")")
	flags.StringVar(&config.Package, "package", "", "the package's `name` (default: that of the Go files in the folder, else the folder's)")
	flags.StringArrayVar(&config.Docs, "docs", nil, "also write schema docs to this `file`, ending in .md, .html or .json; may be repeated")
	defineHeaderFlag(flags, config)
	return flags.Bool("check", false, "write nothing, and fail if a file is missing, changed or extra")
}

func defineHeaderFlag(flags *pflag.FlagSet, config *gen.Config) {
	flags.StringVar(&config.Header, "header", "", "put the licence in this `file`, plain text or Go comments, at the top of all that is written")
}

func generate(given gen.Config, check bool) error {
	if info, err := os.Stat(given.Catalog); err == nil && info.IsDir() {
		given.Catalog = filepath.Join(given.Catalog, gen.DefaultCatalog)
	}
	configs := asGoGenerate(given)
	if len(configs) == 0 {
		if _, err := os.Stat(gen.DefaultCatalog); given.Catalog == "" && os.IsNotExist(err) {
			return fmt.Errorf(`there is no %s here: name a catalog, or start one with "eventgen init"`, gen.DefaultCatalog)
		}
		configs = []gen.Config{given}
	}
	finish := (*gen.Output).Write
	if check {
		finish = checkOutput
	}
	for _, config := range configs {
		output, err := gen.Generate(config)
		if err == nil {
			err = finish(output)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkOutput(output *gen.Output) error {
	differences, err := output.Compare()
	if err != nil || len(differences) == 0 {
		return err
	}
	for _, d := range differences {
		fmt.Fprintf(os.Stderr, "%s: %s\n", terminal.Safe(d.Path), d.State)
	}
	return errors.New("the generated files are out of date: run go generate, or this command without --check")
}

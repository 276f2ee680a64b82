package main

import (
	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/docs"
)

var docsCommand = &command{
	name:      "docs",
	arguments: "--out FILE [flags] INPUT",
	summary:   "Write schema docs for a catalog, or for a recording's own metadata",
	details:   "INPUT may be - for standard input, and recordings may be packed or in a folder.\nOnly a file that eventgen wrote is replaced.",
	examples: `eventgen docs --out events.html metadata.xml
eventgen docs --out schema.json app.jfr`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		out := flags.String("out", "", "the `file` to write, ending in .md, .html or .json")
		var config gen.Config
		flags.StringVar(&config.Package, "package", "", "the generated package's `name`, for the examples (default: that of the catalog's go:generate line, else events)")
		defineHeaderFlag(flags, &config)
		return func(args []string) error {
			if err := expect(args, 1, 1, "a catalog or a recording"); err != nil {
				return err
			}
			if *out == "" {
				return usagef("name the output with --out")
			}
			if _, err := docs.FormatOf(*out); err != nil {
				return usageError{err}
			}
			c, err := load(args[0])
			if err != nil {
				return err
			}
			if generated := asGoGenerate(gen.Config{Catalog: args[0]}); len(generated) > 0 && config.Package == "" {
				config.Out, config.Package = generated[0].Out, generated[0].Package
			}
			config.Docs = []string{*out}
			output, err := gen.Document(c, config)
			if err != nil {
				return err
			}
			return output.Write()
		}
	},
}

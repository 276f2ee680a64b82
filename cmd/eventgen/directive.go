package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
)

// asGoGenerate completes a command line from the go:generate lines that compile the
// same catalog, so that a run by hand makes the same files as they do. It returns a
// config for each folder that they generate, and none if there is no such line.
func asGoGenerate(given gen.Config) []gen.Config {
	catalog := given.Catalog
	if _, err := os.Stat(gen.DefaultCatalog); err == nil {
		catalog = cmp.Or(catalog, gen.DefaultCatalog)
	}
	var configs []gen.Config
	for _, dir := range directiveFolders(given) {
		for _, args := range gen.Directives(dir) {
			line, ok := parseDirective(dir, args)
			switch {
			case !ok:
			case catalog != "" && !samePath(line.Catalog, catalog):
			case given.Out != "" && !samePath(line.Out, given.Out):
			case catalog == "" && given.Out == "" && !samePath(line.Out, ".") && dir != ".":
			default:
				i := slices.IndexFunc(configs, func(known gen.Config) bool { return samePath(known.Out, line.Out) })
				if i < 0 {
					i, configs = len(configs), append(configs, gen.Config{Catalog: line.Catalog, Out: line.Out, Package: given.Package, Header: given.Header})
				}
				configs[i].Package = cmp.Or(configs[i].Package, line.Package)
				configs[i].Header = cmp.Or(configs[i].Header, line.Header)
				configs[i].Docs = withPaths(configs[i].Docs, slices.Concat(line.Docs, given.Docs))
			}
		}
	}
	return configs
}

// withPaths adds those of more that the list lacks.
func withPaths(list, more []string) []string {
	for _, path := range more {
		if !slices.ContainsFunc(list, func(known string) bool { return samePath(known, path) }) {
			list = append(list, path)
		}
	}
	return list
}

// directiveFolders returns where people put such a line: in the package, beside the
// catalog, here, or further up in the module.
func directiveFolders(given gen.Config) []string {
	dirs := []string{".", cmp.Or(given.Out, gen.DefaultOut), filepath.Dir(given.Catalog)}
	for dir := "."; !samePath(dir, filepath.Join(dir, "..")); dir = filepath.Join(dir, "..") {
		dirs = append(dirs, dir)
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dirs
		}
	}
	return dirs[:3] // there is no module
}

// parseDirective reports false for a line that runs another command, or is at fault.
func parseDirective(dir string, args []string) (config gen.Config, ok bool) {
	if len(args) > 0 && args[0] == "generate" {
		args = args[1:]
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	defineGenerateFlags(flags, &config)
	if parse(flags, args) != nil || flags.NArg() > 1 {
		return config, false
	}
	from := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	config.Catalog, config.Out = from(cmp.Or(flags.Arg(0), gen.DefaultCatalog)), from(cmp.Or(config.Out, gen.DefaultOut))
	for i, path := range config.Docs {
		config.Docs[i] = from(path)
	}
	if config.Header != "" {
		config.Header = from(config.Header)
	}
	// The name of another command has been taken for a catalog.
	_, err := os.Stat(config.Catalog)
	return config, err == nil
}

// samePath also works for what does not exist yet.
func samePath(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b || os.SameFile(first, second)
}

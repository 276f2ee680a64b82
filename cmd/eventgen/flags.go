package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/text/names"
)

// parse takes -out for --out, as Go's own tools do; pflag would read it as a
// group of shorthands. It also keeps a flag from swallowing the next as its value.
func parse(flags *pflag.FlagSet, args []string) error {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if args[i] == "-" || !strings.HasPrefix(args[i], "-") {
			continue
		}
		flag, hasValue := lookup(flags, args[i])
		switch name, _, _ := strings.Cut(strings.TrimLeft(args[i], "-"), "="); {
		case name == "h" || name == "help":
			return pflag.ErrHelp
		case flag == nil:
			return fmt.Errorf("there is no flag --%s%s", name, flagHint(flags, name))
		}
		args[i] = "--" + strings.TrimLeft(args[i], "-")
		if hasValue || flag.NoOptDefVal != "" {
			continue
		}
		i++
		if i == len(args) {
			return fmt.Errorf("--%s needs a value", flag.Name)
		}
		if next, _ := lookup(flags, args[i]); next != nil {
			return fmt.Errorf("--%s needs a value, and %s is a flag", flag.Name, args[i])
		}
	}
	return flags.Parse(args)
}

func lookup(flags *pflag.FlagSet, arg string) (flag *pflag.Flag, hasValue bool) {
	if !strings.HasPrefix(arg, "-") {
		return nil, false
	}
	name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return flags.Lookup(name), hasValue
}

func flagHint(flags *pflag.FlagSet, name string) string {
	var known []string
	flags.VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	if i := slices.IndexFunc(known, func(k string) bool { return strings.HasPrefix(k, "--"+name) || strings.HasPrefix("--"+name, k) }); i >= 0 {
		return fmt.Sprintf(": did you mean %q?", known[i])
	}
	return names.Hint("--"+name, slices.Values(known))
}

// expect checks the number of arguments. what names those that are missing.
func expect(args []string, least, most int, what string) error {
	if len(args) < least {
		return usagef("name %s", what)
	}
	if len(args) > most {
		return usagef("unexpected argument %q", args[most])
	}
	return nil
}

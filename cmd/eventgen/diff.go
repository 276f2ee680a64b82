package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/diff"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/terminal"
)

var diffCommand = &command{
	name:      "diff",
	arguments: "[flags] OLD NEW",
	summary:   "List the changes between two catalogs or recordings, and fail if one breaks",
	details: `A change may break callers (Go code), readers (of old recordings beside new ones) or tracers.
A field that stops being sensitive breaks privacy, which fails whatever --fail-on says.
Either input may be - for standard input, and recordings may be packed or in a folder.`,
	examples: `git show main:events/metadata.xml | eventgen diff --fail-on readers - events/metadata.xml
eventgen diff --json production.jfr metadata.xml`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		asJSON := flags.Bool("json", false, "print one JSON object")
		failOn := flags.StringSlice("fail-on", []string{"callers", "readers", "tracers"}, "`whose` breakage fails: callers, readers or tracers, with commas, or none")
		allowDisclosure := flags.Bool("allow-disclosure", false, "do not fail if a field stops being sensitive")
		return func(args []string) error {
			if err := expect(args, 2, 2, "the old and the new catalog or recording"); err != nil {
				return err
			}
			fatal, err := victimsOf(*failOn)
			if err != nil {
				return err
			}
			if !*allowDisclosure {
				fatal = append(fatal, diff.Privacy)
			}
			old, err := load(args[0])
			if err != nil {
				return err
			}
			if args[0] == "-" && old.HasIncludes {
				return errors.New("the old catalog includes files, and standard input would get today's: unpack them all with git archive, and name the catalog there")
			}
			current, err := load(args[1])
			if err != nil {
				return err
			}
			return printChanges(diff.Compare(old, current), fatal, *asJSON)
		}
	},
}

func victimsOf(words []string) (victims []diff.Victim, _ error) {
	known := []string{string(diff.Callers), string(diff.Readers), string(diff.Tracers), "none"}
	if len(words) == 0 { // as from a variable that is not set, which must not turn the check off
		words = []string{""}
	}
	for _, word := range words {
		if word = strings.ToLower(strings.TrimSpace(word)); !slices.Contains(known, word) {
			return nil, usagef("--fail-on takes callers, readers, tracers or none, not %q%s", word, names.Hint(word, slices.Values(known)))
		}
		victims = append(victims, diff.Victim(word))
	}
	return victims, nil
}

// load is gen.Load, and mentions the files that were skipped.
func load(path string) (*catalog.Catalog, error) {
	c, skipped, err := gen.Load(path)
	mention(skipped)
	return c, err
}

// printChanges fails if a change breaks one of the fatal victims.
func printChanges(changes []diff.Change, fatal []diff.Victim, asJSON bool) error {
	var text []byte
	breaking, failing := 0, 0
	for _, c := range changes {
		text = terminal.AppendSafe(text, c.String())
		var victims []string
		for _, v := range c.Breaks {
			victims = append(victims, string(v))
		}
		if len(victims) > 0 {
			text, breaking = fmt.Appendf(text, " [breaks %s]", strings.Join(victims, " and ")), breaking+1
		}
		if slices.ContainsFunc(c.Breaks, func(v diff.Victim) bool { return slices.Contains(fatal, v) }) {
			failing++
		}
		text = append(text, '\n')
	}
	text = fmt.Appendf(text, "changes: %d, breaking: %d", len(changes), breaking)
	if failing != breaking {
		text = fmt.Appendf(text, ", failing: %d", failing)
	}
	text = append(text, '\n')
	if asJSON {
		data, err := json.MarshalIndent(struct {
			Breaking int           `json:"breaking"`
			Failing  int           `json:"failing"`
			Changes  []diff.Change `json:"changes"`
		}{breaking, failing, changes}, "", "  ")
		if err != nil {
			return err
		}
		text = append(terminal.SafeJSON(data), '\n')
	}
	if _, err := os.Stdout.Write(text); err != nil || failing == 0 {
		return err
	}
	return errReported
}

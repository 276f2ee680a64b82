package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/diff"
	"github.com/eventgen/eventgen/text/terminal"
)

var diffCommand = &command{
	name:      "diff",
	arguments: "[flags] OLD NEW",
	summary:   "List the changes between two catalogs or recordings, and fail if one breaks",
	details: `A change may break callers (Go code), readers (of old recordings beside new ones) or tracers.
Either input may be - for standard input, and recordings may be packed or in a folder.`,
	examples: `git show main:events/metadata.xml | eventgen diff - events/metadata.xml
eventgen diff --json production.jfr metadata.xml`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		asJSON := flags.Bool("json", false, "print one JSON object")
		return func(args []string) error {
			if err := expect(args, 2, 2, "the old and the new catalog or recording"); err != nil {
				return err
			}
			old, err := load(args[0])
			if err != nil {
				return err
			}
			current, err := load(args[1])
			if err != nil {
				return err
			}
			return printChanges(diff.Compare(old, current), *asJSON)
		}
	},
}

// load is gen.Load, and mentions the files that were skipped.
func load(path string) (*catalog.Catalog, error) {
	c, skipped, err := gen.Load(path)
	mention(skipped)
	return c, err
}

func printChanges(changes []diff.Change, asJSON bool) error {
	var text []byte
	breaking := 0
	for _, c := range changes {
		text = terminal.AppendSafe(text, c.String())
		var victims []string
		for _, v := range c.Breaks {
			victims = append(victims, string(v))
		}
		if len(victims) > 0 {
			text, breaking = fmt.Appendf(text, " [breaks %s]", strings.Join(victims, " and ")), breaking+1
		}
		text = append(text, '\n')
	}
	text = fmt.Appendf(text, "changes: %d, breaking: %d\n", len(changes), breaking)
	if asJSON {
		data, err := json.MarshalIndent(struct {
			Breaking int           `json:"breaking"`
			Changes  []diff.Change `json:"changes"`
		}{breaking, changes}, "", "  ")
		if err != nil {
			return err
		}
		text = append(terminal.SafeJSON(data), '\n')
	}
	if _, err := os.Stdout.Write(text); err != nil || breaking == 0 {
		return err
	}
	return errReported
}

package main

import (
	"cmp"
	"os"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view"
)

var summaryCommand = &command{
	name:      "summary",
	arguments: "[flags] FILE...",
	summary:   "Count the events of each type, with their sizes and durations",
	details:   readingDetails,
	examples: `eventgen summary app.jfr
eventgen summary --events Request --by path app.jfr
eventgen summary --json --by @labels.pod replica-*.jfr`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		by := flags.StringArray("by", nil, "give a row for each value of this `field`")
		asJSON := flags.Bool("json", false, "print one JSON object")
		r := newReader(flags)
		return func(args []string) error {
			if len(*by) > 1 {
				return usagef("--by takes one field")
			}
			return r.read(args, func(q *query.Query) error {
				stop := showProgress(q)
				summary := view.Summarize(q, cmp.Or(*by...))
				stop()
				switch {
				case !q.Readable() || q.Unmatched() != nil && (summary.Events == 0 || len(*by) > 0):
					return nil
				case *asJSON:
					return summary.WriteJSON(os.Stdout)
				}
				return summary.WriteText(os.Stdout)
			})
		}
	},
}

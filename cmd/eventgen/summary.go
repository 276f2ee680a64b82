package main

import (
	"cmp"
	"os"

	"github.com/spf13/pflag"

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
			in, err := r.open(args)
			if err != nil {
				return err
			}
			stop := showProgress(in)
			summary := view.Summarize(in, cmp.Or(*by...))
			stop()
			switch {
			case !in.Readable() || summary.Events == 0 && in.Unmatched() != nil:
			case *asJSON:
				err = summary.WriteJSON(os.Stdout)
			default:
				err = summary.WriteText(os.Stdout)
			}
			return cmp.Or(err, in.Err())
		}
	},
}

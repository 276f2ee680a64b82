package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view"
)

var printCommand = &command{
	name:      "print",
	arguments: "[flags] FILE...",
	summary:   "Print the events of recordings, in order of time",
	details:   readingDetails,
	examples: `eventgen print app.jfr
eventgen print --events Request --min-duration 100ms --where tenant.name=acme app.jfr
eventgen print --json --since 10m /var/lib/app/recordings | jq .path`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		asJSON := flags.Bool("json", false, "print JSON Lines: an object for each event")
		r := newReader(flags)
		return func(args []string) error {
			// The heap is mostly chunks, which hold no pointers, so collecting sooner costs little.
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(50)
			}
			render := view.PrintText
			if *asJSON {
				render = view.PrintJSON
			}
			return r.read(args, func(q *query.Query) error {
				stop := func() {}
				// On a terminal the events are the progress, and a pager may be using it.
				if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
					stop = showProgress(q)
				}
				err := render(os.Stdout, q)
				stop()
				mention(view.Cautions(q.Facts()))
				return err
			})
		}
	},
}

package main

import (
	"cmp"
	"errors"
	"os"
	"runtime/debug"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/explain"
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/internal/view"
)

var explainCommand = &command{
	name:      "explain",
	arguments: "[flags] FILE...",
	summary:   "Say where the time of the slowest events went, and who they waited for",
	details:   readingDetails + "\nIt takes events that have a goroutine and a duration, and needs a recording with the execution trace for all but their own steps.",
	examples: `eventgen explain app.jfr
eventgen explain --events http.Request --where route=/checkout --since 1h --top 10 /var/lib/app/recordings
eventgen explain --json app.jfr | jq '.parts[0]'`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		top := flags.Int("top", 3, "explain this `many` events")
		asJSON := flags.Bool("json", false, "print JSON Lines: an object for each event")
		r := newReader(flags)
		return func(args []string) error {
			if *top < 1 || *top > explain.MaxTop {
				return usagef("--top must be from 1 to %d", explain.MaxTop)
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(400 << 20) // which only makes the collector hurry
			}
			return r.read(args, func(q *query.Query) error {
				stop := showProgress(q)
				trace := explain.Open(q)
				result := trace.Explain(*top, view.SpellEvent)
				stop()
				switch {
				case len(result.Explanations) == 0:
					return cmp.Or(faultsOf(q), errors.New(`the files have no event that passes the filters, and has a duration and a goroutine (thread="true")`))
				case *asJSON:
					defer mention(view.ExplainRemarks(result))
					return cmp.Or(view.ExplainJSON(os.Stdout, result), trace.Err())
				}
				return cmp.Or(view.ExplainText(os.Stdout, result), trace.Err())
			})
		}
	},
}

package main

import (
	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/view"
)

var reportCommand = &command{
	name:      "report",
	arguments: "--out OUT [flags] FILE...",
	summary:   "Write a page with charts, the slowest events and flame graphs",
	details:   readingDetails,
	examples: `eventgen report --out report.html app.jfr
eventgen report --out last-hour.html --since 1h /var/lib/app/recordings`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		out := flags.String("out", "", "the HTML `file` to write, or - for standard output")
		r := newReader(flags)
		return func(args []string) error { return r.writeTo(*out, args, view.Report) }
	},
}

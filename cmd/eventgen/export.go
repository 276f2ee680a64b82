package main

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/export"
	"github.com/eventgen/eventgen/internal/query"
)

var exportCommand = &command{
	name:      "export",
	arguments: "--format perfetto|pprof --out OUT [flags] FILE...",
	summary:   "Convert recordings to a timeline for Perfetto, or a profile for pprof",
	details:   readingDetails,
	examples: `eventgen export --format perfetto --out trace.json app.jfr
eventgen export --format pprof --weight duration --out app.pprof app.jfr`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		format := flags.String("format", "", "the `format`: perfetto or pprof")
		out := flags.String("out", "", "the `file` to write, or - for standard output")
		weight := flags.String("weight", "count", "what a profile adds up: count, duration or a `field`")
		r := newReader(flags)
		return func(args []string) error {
			render := export.Perfetto
			switch {
			case *format == "pprof":
				render = func(w io.Writer, q *query.Query) error { return export.Pprof(w, q, *weight) }
			case *format != "perfetto":
				return usagef("--format must be perfetto or pprof")
			case flags.Changed("weight"):
				return usagef("--weight applies to --format pprof only")
			}
			return r.writeTo(*out, args, render)
		}
	},
}

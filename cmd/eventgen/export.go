package main

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/export"
	"github.com/eventgen/eventgen/internal/query"
)

var exportCommand = &command{
	name:      "export",
	arguments: "--format perfetto|pprof|jfr|trace --out OUT [flags] FILE...",
	summary:   "Convert recordings for Perfetto, pprof, JFR's flame-graph tools or go tool trace",
	details:   readingDetails + "\nA filter that chooses events leaves only the CPU samples that were taken inside those.",
	examples: `eventgen export --format perfetto --out trace.json app.jfr
eventgen export --format pprof --weight duration --out app.pprof app.jfr
eventgen export --format pprof --cpu --events http.Request --min-duration 100ms --out slow.pprof app.jfr
eventgen export --format jfr --out samples.jfr app.jfr
eventgen export --format trace --out app.trace app.jfr`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		format := flags.String("format", "", "the `format`: perfetto, pprof, jfr or trace")
		out := flags.String("out", "", "the `file` to write, or - for standard output")
		weight := flags.String("weight", "count", "what a profile adds up: count, duration or a `field`")
		cpu := flags.Bool("cpu", false, "make the profile of the trace's CPU samples, and not of events")
		r := newReader(flags)
		return func(args []string) error {
			var remarks []string
			render := map[string]func(io.Writer, *query.Query) error{
				"perfetto": export.Perfetto,
				"pprof":    func(w io.Writer, q *query.Query) error { return export.Pprof(w, q, *weight) },
				"jfr":      export.JFR,
				"trace": func(w io.Writer, q *query.Query) error {
					remark, err := export.RawTrace(w, q)
					remarks = append(remarks, remark)
					return err
				},
			}[*format]
			switch {
			case render == nil:
				return usagef("--format must be perfetto, pprof, jfr or trace")
			case flags.Changed("weight") && (*format != "pprof" || *cpu):
				return usagef("--weight applies to --format pprof only, and not with --cpu")
			case *cpu && *format != "pprof":
				return usagef("--cpu applies to --format pprof only")
			case *cpu:
				render = export.CPUProfile
			}
			err := r.writeTo(*out, args, render)
			if err == nil {
				mention(remarks)
			}
			return err
		}
	},
}

package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/export"
	"github.com/eventgen/eventgen/internal/query"
)

var scrubCommand = &command{
	name:      "scrub",
	arguments: "--out OUT [flags] FILE...",
	summary:   "Copy recordings without their sensitive fields, and without chosen fields or events",
	details: readingDetails + `
Sensitive fields always go, and by default the execution trace. The filters choose events that go, or with --keep those that stay.
Nothing of what is removed stays in the copy, but another field that has the same value keeps it.`,
	examples: `eventgen scrub --out ticket.jfr app.jfr
eventgen scrub --out ticket.jfr --fields Request.path,tenant.name,@labels.host app.jfr
eventgen scrub --out ticket.jfr --events InitialEnvironmentVariable,InitialSystemProperty,StringFlag,SystemProcess --fields jvmArguments,jvmFlags,javaArguments jvm.jfr
eventgen scrub --out ticket.jfr --keep --since 10m /var/lib/app/recordings`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		var options export.ScrubOptions
		out := flags.String("out", "", "the `file` to write, or - for standard output")
		flags.Func("fields", "remove these `fields` too, with commas: names, paths such as tenant.name, Type.name or @labels.pod", addPatterns(&options.Fields))
		r := newReaderThat("remove", flags)
		flags.BoolVar(&options.Keep, "keep", false, "keep the events that the filters choose, and remove the others")
		flags.BoolVar(&options.KeepTrace, "keep-trace", false, "keep the execution trace, with whatever the program has given to trace.Log")
		r.expectsDamage = true
		return func(args []string) error {
			if options.Keep && r.filter.IsEmpty() {
				return usagef("--keep needs a filter, such as --events, to choose the events that stay")
			}
			var done export.Scrubbed
			err := r.writeTo(*out, args, func(w io.Writer, q *query.Query) (err error) {
				done, err = export.Scrub(w, q, options)
				return err
			})
			if err != nil {
				return err
			}
			fields := "removed no field: these files have no value that they mark as sensitive; --fields names others"
			if len(done.Fields) > 0 {
				fields = "removed " + strings.Join(done.Fields, ", ")
			}
			if done.HadTrace && !options.KeepTrace {
				defer mention([]string{"removed the execution trace; --keep-trace leaves it in for explain"})
			}
			mention([]string{fields, fmt.Sprintf("events saved: %d, removed: %d", done.Saved, done.Removed)})
			return nil
		}
	},
}

package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/export"
	"github.com/eventgen/eventgen/internal/query"
)

var repairCommand = &command{
	name:      "repair",
	arguments: "--out OUT [flags] FILE...",
	summary:   "Save all that can be read of cut or damaged recordings as a sound one",
	details:   readingDetails + "\nIt also drops the room that a killed program had reserved, and with a filter makes an excerpt.",
	examples: `eventgen repair --out whole.jfr cut.jfr
eventgen repair --out incident.jfr --since "2027-01-02 15:00" --until "2027-01-02 15:05" /var/lib/app/recordings`,
	setup: func(flags *pflag.FlagSet) func([]string) error {
		out := flags.String("out", "", "the `file` to write, or - for standard output")
		r := newReader(flags)
		r.expectsDamage = true
		return func(args []string) error {
			events := 0
			err := r.writeTo(*out, args, func(w io.Writer, q *query.Query) (err error) {
				events, err = export.Repair(w, q)
				return err
			})
			if err == nil {
				fmt.Fprintf(os.Stderr, "eventgen: saved %d events\n", events)
			}
			return err
		}
	},
}

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/cmd/eventgen/internal/stamp"
	"github.com/eventgen/eventgen/text/terminal"
)

var stampCommand = &command{
	name:      "stamp",
	arguments: "BINARY",
	summary:   "Add the notes by which tracers find the USDT probes of a Linux program",
	details:   "Run it after each build. Stamping twice changes nothing.",
	examples: `go build -o app . && eventgen stamp app
readelf -n app`,
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error {
			if err := expect(args, 1, 1, "a program"); err != nil {
				return err
			}
			if info, err := os.Stat(args[0]); err == nil && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a regular file", args[0])
			}
			binary, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			stamped, probes, err := stamp.Stamp(binary)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, p := range probes {
				const bpftraceLimit = 6
				fmt.Println(terminal.Safe(p.Name))
				if len(p.Arguments) > bpftraceLimit {
					fmt.Fprintf(os.Stderr, "eventgen: warning: %s has %d arguments, and bpftrace 0.17 on amd64 reads only %d\n", terminal.Safe(p.Name), len(p.Arguments), bpftraceLimit)
				}
			}
			if bytes.Equal(binary, stamped) {
				return nil
			}
			return writeFile(args[0], 0o777, func(w io.Writer) error {
				_, err := w.Write(stamped)
				return err
			})
		}
	},
}

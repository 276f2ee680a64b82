package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

func overview(w io.Writer) error {
	var text strings.Builder
	text.WriteString("eventgen compiles an XML catalog of events into Go, and reads their recordings.\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(&text, "  %-9s %s\n", c.name, c.summary)
	}
	text.WriteString(`
With no command, eventgen generates. "eventgen help COMMAND" gives the flags.
The exit status is 0 when done, 1 for bad input or a failed check, and 2 for bad usage.

Examples:
  eventgen init events
  eventgen --out . --docs EVENTS.md
  eventgen print app.jfr
`)
	_, err := io.WriteString(w, text.String())
	return err
}

func (c *command) help(w io.Writer, flags *pflag.FlagSet) error {
	text := fmt.Sprintf("%s\n\n%s.\n", strings.TrimSpace("Usage: eventgen "+c.name+" "+c.arguments), c.summary)
	if c.details != "" {
		text += c.details + "\n"
	}
	if flags.HasFlags() {
		text += "\nFlags:\n" + flags.FlagUsagesWrapped(100)
	}
	text += "\nExamples:\n  " + strings.ReplaceAll(c.examples, "\n", "\n  ") + "\n"
	_, err := io.WriteString(w, text)
	return err
}

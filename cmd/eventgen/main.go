// Command eventgen compiles an XML catalog of events into Go, and reads the
// recordings that the generated code makes. Run "eventgen help" for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/text/names"
	"github.com/eventgen/eventgen/text/terminal"
)

// A command is a subcommand of eventgen.
type command struct {
	name, arguments, summary string
	details, examples        string
	// setup defines the flags, and returns the function that takes the other arguments.
	setup func(*pflag.FlagSet) func(args []string) error
}

var commands = []*command{
	generateCommand, initCommand, docsCommand, diffCommand, xsdCommand, stampCommand,
	printCommand, summaryCommand, explainCommand, exportCommand, reportCommand, repairCommand, recoverCommand, scrubCommand, versionCommand,
}

// The exit statuses.
const (
	done = iota
	badInput
	badUsage
)

// A usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported fails a command whose output has said why.
var errReported = errors.New("failed")

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	c, args, err := choose(args)
	if c != nil {
		err = c.run(args)
	}
	var usage usageError
	switch {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return done
	case errors.As(err, &usage):
		report(err)
		if c == nil {
			fmt.Fprintln(os.Stderr, `Run "eventgen help" for the commands.`)
		} else {
			fmt.Fprintf(os.Stderr, "Run \"eventgen help %s\" for usage.\n", c.name)
		}
		return badUsage
	case !errors.Is(err, errReported):
		report(err)
	}
	return badInput
}

func find(name string) *command {
	if i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name }); i >= 0 {
		return commands[i]
	}
	return nil
}

// choose returns the command to run, or nil if it has answered a call for help.
func choose(args []string) (*command, []string, error) {
	if len(args) == 0 {
		return generateCommand, nil, nil
	}
	switch first := args[0]; {
	case find(first) != nil:
		return find(first), args[1:], nil
	case first == "--version" || first == "-version":
		return versionCommand, args[1:], nil
	case first == "help" && len(args) > 1:
		if find(args[1]) == nil {
			return nil, nil, unknownCommand(args[1])
		}
		return find(args[1]), []string{"--help"}, nil
	case first == "help" || first == "--help" || first == "-help" || first == "-h":
		return nil, nil, overview(os.Stdout)
	case !strings.ContainsAny(first, `-./\`):
		if info, err := os.Stat(first); err != nil || info.IsDir() {
			return nil, nil, unknownCommand(first)
		}
	}
	return generateCommand, args, nil
}

func unknownCommand(name string) error {
	known := []string{"help"}
	for _, c := range commands {
		known = append(known, c.name)
	}
	return usagef("there is no command %q%s", name, names.Hint(name, slices.Values(known)))
}

func (c *command) run(args []string) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	action := c.setup(flags)
	err := parse(flags, args)
	if errors.Is(err, pflag.ErrHelp) {
		return c.help(os.Stdout, flags)
	}
	if err != nil {
		return usageError{err}
	}
	return action(flags.Args())
}

// report prints an error. A catalog's faults come with their source, as a compiler's do.
func report(err error) {
	const maxExcerpts = 100
	var faults catalog.Faults
	if !errors.As(err, &faults) {
		mention(strings.Split(err.Error(), "\n"))
		return
	}
	var text strings.Builder
	for i, fault := range faults {
		text.WriteString(fault.Error() + "\n")
		if i < maxExcerpts {
			text.WriteString(fault.Pos.Excerpt())
		}
	}
	fmt.Fprint(os.Stderr, text.String())
}

// mention prints lines on standard error.
func mention(lines []string) {
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, "eventgen:", terminal.Safe(line))
	}
}

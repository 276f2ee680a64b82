package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/signal"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/internal/atomicfile"
	"github.com/eventgen/eventgen/internal/setting"
	"github.com/eventgen/eventgen/internal/view"
)

// This file holds what the commands that read recordings share.

const readingDetails = `FILE is a recording, a folder of them, or - for standard input.`

// A reader opens recordings under the filter that its flags describe.
type reader struct{ filter view.Filter }

func newReader(flags *pflag.FlagSet) *reader {
	r := &reader{}
	f := &r.filter
	flags.Func("events", "only these event `types`, with commas: full or short names, or globs", addPatterns(&f.Events))
	flags.Func("categories", "only these `categories`, with commas: names or globs", addPatterns(&f.Categories))
	flags.Func("since", "only events that last until this `time`: RFC 3339, a local date and time, or an age such as 10m", setTime(&f.Since))
	flags.Func("until", "only events that start before this `time`", setTime(&f.Until))
	flags.Func("min-duration", "only events that last at least this `long`", func(s string) (err error) {
		f.MinDuration, err = setting.ParseTimespan(s)
		return err
	})
	flags.Func("where", "only events with `field=value`; also != < <= > >=, and paths such as tenant.name or @labels.pod; may be repeated", func(s string) error {
		condition, err := view.ParseCondition(s)
		f.Where = append(f.Where, condition)
		return err
	})
	return r
}

func addPatterns(list *[]string) func(string) error {
	return func(s string) error {
		for pattern := range strings.SplitSeq(s, ",") {
			pattern = strings.TrimSpace(pattern)
			if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
				return fmt.Errorf("%q is not a name or a glob", pattern)
			}
			*list = append(*list, pattern)
		}
		return nil
	}
}

func setTime(t *time.Time) func(string) error {
	return func(s string) (err error) {
		*t, err = view.ParseTime(s, time.Now())
		return err
	}
}

func (r *reader) open(args []string) (*view.Input, error) {
	if err := expect(args, 1, math.MaxInt, "a recording, a folder of them, or - for standard input"); err != nil {
		return nil, err
	}
	if f := &r.filter; !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return nil, usagef("--since must be before --until")
	}
	return view.Open(args, os.Stdin, &r.filter)
}

// writeTo renders the recordings into the file out, and returns them for their
// damage to be reported. If nothing can be read, no file is touched.
func (r *reader) writeTo(out string, args []string, render func(io.Writer, *view.Input) error) (*view.Input, error) {
	if out == "" {
		return nil, usagef("name the output with --out; - is standard output")
	}
	in, err := r.open(args)
	if err != nil {
		return nil, err
	}
	if in.Holds(out) {
		return nil, usagef("%s is also an input: choose another --out", out)
	}
	defer showProgress(in)()
	// What is made from a recording is as private as that is.
	return in, writeFile(out, 0o600, func(w io.Writer) error {
		if err := render(w, in); err != nil || in.Readable() {
			return err
		}
		return in.Err()
	})
}

// writeFile replaces a file once all of it is written. "-" is standard output.
func writeFile(name string, mode fs.FileMode, write func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		b := bufio.NewWriterSize(w, 64<<10)
		if err := write(b); err != nil {
			return err
		}
		return b.Flush()
	}
	if name == "-" {
		return buffered(os.Stdout)
	}
	file, err := atomicfile.Create(name, mode)
	if err != nil {
		return err
	}
	defer file.Discard()
	interrupts, written := make(chan os.Signal, 1), make(chan error, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	go func() { written <- buffered(file) }()
	select {
	case <-interrupts:
		return errors.New("interrupted")
	case err := <-written:
		if err != nil {
			return err
		}
	}
	return file.Commit()
}

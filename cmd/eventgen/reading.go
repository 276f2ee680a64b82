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
	"github.com/eventgen/eventgen/internal/query"
	"github.com/eventgen/eventgen/text/setting"
)

// This file holds what the commands that read recordings share.

const readingDetails = `FILE is a recording, a folder with recordings at any depth, or - for standard input. Files may be
packed with gzip, zstd, lz4 or zip. An event that several files hold counts once.`

// A reader opens recordings under the filter that its flags describe.
type reader struct {
	filter query.Filter
	// expectsDamage says that damage is reported, and does not fail the command.
	expectsDamage bool
}

func newReader(flags *pflag.FlagSet) *reader { return newReaderThat("only", flags) }

// newReaderThat takes the word with which the help says what a filter does.
func newReaderThat(verb string, flags *pflag.FlagSet) *reader {
	r := &reader{}
	f := &r.filter
	flags.Func("events", verb+" these event `types`, with commas: full or short names, or globs", addPatterns(&f.Events))
	flags.Func("categories", verb+" these `categories`, with commas: names or globs", addPatterns(&f.Categories))
	flags.Func("since", verb+" events that last until this `time`: as logs print it, in seconds since 1970, or an age such as 10m", setTime(&f.Since))
	flags.Func("until", verb+" events that start before this `time`", setTime(&f.Until))
	flags.Func("min-duration", verb+" events that last at least this `long`", func(s string) (err error) {
		f.MinDuration, err = setting.ParseTimespan(s)
		return err
	})
	flags.Func("where", verb+" events with `field=value`; also != < <= > >=, and paths such as tenant.name or @labels.pod; 1MB is 1MiB; may be repeated", func(s string) error {
		condition, err := query.ParseCondition(s)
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
		*t, err = query.ParseTime(s, time.Now())
		return err
	}
}

// read opens the recordings for use, and then says on standard error which files were
// skipped. If use succeeds, the error is that of a slip in the filter, and of any damage.
func (r *reader) read(args []string, use func(*query.Query) error) error {
	if err := expect(args, 1, math.MaxInt, "a recording, a folder of them, or - for standard input"); err != nil {
		return err
	}
	if f := &r.filter; !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return usagef("--since must be before --until")
	}
	defer mentionUnrecovered(args) // last, where it is seen, and also for a folder that has no file yet
	q, err := query.Open(args, os.Stdin, &r.filter)
	if err != nil {
		return err
	}
	defer q.Close()
	err = use(q)
	mention(q.Skipped())
	if err != nil {
		return err
	}
	if damage := q.Err(); damage != nil && r.expectsDamage {
		report(damage)
		return nil
	}
	return faultsOf(q)
}

// faultsOf returns the damage in the recordings, and the slips in the filter.
func faultsOf(q *query.Query) error { return errors.Join(q.Err(), q.Unmatched()) }

// writeTo renders the recordings into the file out. If nothing can be read, or the filter
// has a slip, no file is touched.
func (r *reader) writeTo(out string, args []string, render func(io.Writer, *query.Query) error) error {
	if out == "" {
		return usagef("name the output with --out; - is standard output")
	}
	return r.read(args, func(q *query.Query) error {
		if q.Holds(out) {
			return usagef("%s is also an input: choose another --out", out)
		}
		stop := showProgress(q)
		// What is made from a recording is as private as that is.
		err := writeFile(out, 0o600, func(w io.Writer) error {
			if err := render(w, q); err != nil || q.Readable() && q.Unmatched() == nil {
				return err
			}
			return faultsOf(q)
		})
		stop()
		if err == nil {
			mention(q.Facts().Overlaps)
		}
		return err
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

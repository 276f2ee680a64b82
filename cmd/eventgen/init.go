package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/text/terminal"
)

var initCommand = &command{
	name:      "init",
	arguments: "[DIR]",
	summary:   "Start a package of events: a catalog, its XML schema and a go:generate line",
	details:   "DIR defaults to the current folder. A file that is there already is kept.",
	examples: `eventgen init events
go generate ./events`,
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error {
			if err := expect(args, 0, 1, ""); err != nil {
				return err
			}
			files, err := gen.Starter(append(args, ".")[0])
			if err != nil {
				return err
			}
			for _, f := range files {
				switch err := writeNew(f); {
				case errors.Is(err, fs.ErrExist):
					fmt.Println("kept", terminal.Safe(f.Path))
				case err != nil:
					return err
				default:
					fmt.Println("wrote", terminal.Safe(f.Path))
				}
			}
			_, err = fmt.Println(`Edit the catalog, and then run "go generate ./...".`)
			return err
		}
	},
}

func writeNew(f gen.File) error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(f.Contents)
	err = errors.Join(err, file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(f.Path))
	}
	return nil
}

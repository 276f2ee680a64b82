package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"
)

var versionCommand = &command{
	name:     "version",
	summary:  "Print eventgen's version",
	examples: "eventgen version",
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error {
			if err := expect(args, 0, 0, ""); err != nil {
				return err
			}
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			_, err := fmt.Printf("eventgen %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}
	},
}

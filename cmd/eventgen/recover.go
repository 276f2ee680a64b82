package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/text/terminal"
)

var recoverCommand = &command{
	name:      "recover",
	arguments: "PATH...",
	summary:   "Finish the recordings that a crash has left in shared memory",
	details: `PATH is the program's Path, Dir or CrashDir, or a folder above those. It prints the files that have the recordings' ends.
Run it as the program's user, on its host and with its /dev/shm. The program's next Start does the same.
If the program has a BufferDir of its own, give that in EVENTGEN_BUFFER_DIR where PATH is a folder above, or where it has another name.`,
	examples: `eventgen recover app.jfr
eventgen recover /var/lib/app/recordings`,
	setup: func(*pflag.FlagSet) func([]string) error {
		return func(args []string) error {
			if err := expect(args, 1, math.MaxInt, "the program's Path, Dir or CrashDir"); err != nil {
				return err
			}
			var errs []error
			for _, path := range args {
				files, err := flight.Recover(path)
				for _, file := range files {
					fmt.Println(terminal.Safe(file))
				}
				if errs = append(errs, err); err == nil && files == nil {
					mention([]string{"nothing awaits recovery for " + path + "; a process that still runs keeps its buffer"})
				}
			}
			return errors.Join(errs...)
		}
	},
}

// mentionUnrecovered names the paths whose last events are not yet in any file. Of thousands it looks at the last, which
// are the newest where a shell has listed them.
func mentionUnrecovered(paths []string) {
	const most = 32
	for _, path := range paths[max(0, len(paths)-most):] {
		if path != "-" && flight.Unrecovered(path) > 0 {
			mention([]string{fmt.Sprintf("a process that recorded to %s has died, and its last events wait in shared memory: run \"eventgen recover %[1]s\"", path)})
		}
	}
}

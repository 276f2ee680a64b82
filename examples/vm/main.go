// Command vm simulates a small virtual machine, to show the uses of the reference
// catalog. It writes vm.jfr and verbosegc.xml, and prints the classes it unloads.
//
//	go run ./examples/vm --out /tmp/vm
//	go run ./examples/vm --out /tmp/vm --hold 10s & jstat -class PID
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/eventgen/eventgen/generated"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/perfdata"
	"github.com/eventgen/eventgen/runtime/verbose"
)

func main() {
	out := flag.String("out", ".", "the `folder` for vm.jfr and verbosegc.xml")
	hold := flag.Duration("hold", 0, "keep working this `long`, with the counters published for jstat")
	verboseClass := flag.Bool("verbose-class", true, "print each class that is unloaded")
	flag.Parse()
	if err := run(*out, *hold, *verboseClass); err != nil {
		log.Fatal(err)
	}
}

func run(out string, hold time.Duration, verboseClass bool) (err error) {
	finish := func(f func() error) { err = errors.Join(err, f()) }
	if hold > 0 {
		counters, err := perfdata.Publish(perfdata.Options{})
		if err != nil {
			return err
		}
		defer finish(counters.Close)
		fmt.Fprintf(os.Stderr, "try: jstat -class %d\n", os.Getpid())
	}

	gcLog, err := verbose.Open(verbose.Options{
		Root: "verbosegc", Version: "1.0",
		Agents: []verbose.Agent{verbose.ToFile(filepath.Join(out, "verbosegc.xml"))},
	}, generated.VerboseConcurrentKickoff())
	if err != nil {
		return err
	}
	defer finish(gcLog.Close)

	unloading := generated.VerboseClassUnload()
	unloading.Off = !verboseClass // classLog.Switch changes that while the machine runs
	classLog, err := verbose.Open(verbose.Options{Name: "class", Agents: []verbose.Agent{verbose.ToWriter(os.Stdout)}}, unloading)
	if err != nil {
		return err
	}
	defer finish(classLog.Close)

	m := newMachine()
	rec, err := flight.Start(flight.Options{
		Name: "vm", Path: filepath.Join(out, "vm.jfr"),
		Settings: flight.Settings{{Event: "ObjectCountAfterGC", Name: "enabled", Value: "true"}},
	})
	if err != nil {
		return err
	}
	defer finish(rec.Stop)

	m.boot()
	for deadline := time.Now().Add(hold); m.applications < 4 || time.Now().Before(deadline); {
		m.runApplication()
		if hold > 0 {
			time.Sleep(250 * time.Millisecond)
		}
	}
	return nil
}

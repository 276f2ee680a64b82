package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"eventgen": main, "record": record, "crash": crash})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TZ", "UTC")
			env.Setenv("ROOT", tt.Root())
			env.Setenv("BUFFERS", tt.SharedMemory(t))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARGS... runs eventgen, which must exit with that status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("eventgen", args[1:]...)); ok {
					got = exit.ExitCode()
				}
				if strconv.Itoa(got) != args[0] {
					ts.Fatalf("the exit status is %d", got)
				}
			},
			// cut FILE N OUT copies all but the last N bytes.
			"cut": func(ts *testscript.TestScript, _ bool, args []string) {
				data := ts.ReadFile(args[0])
				ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(data[:len(data)-tt.Must(strconv.Atoi(args[1]))]), 0o666))
			},
		},
	})
}

const hostile = "</pre></script><img src=x>\x1b[2J\u009b\u202e\"\n"

// record PATH POD OFFSET writes a recording whose events have fixed times.
func record() {
	settings := tt.Must(flight.ParseSettings("Counters#enabled=false,Work#stackTrace=false,Sampled#throttle=1/h"))
	rec := tt.Must(flight.Start(flight.Options{Path: os.Args[1], Labels: map[string]string{"pod": os.Args[2], "pid": "1"}, Settings: settings}))
	base := time.Date(2027, 1, 2, 15, 4, 5, 0, time.UTC).Add(tt.Must(time.ParseDuration(os.Args[3])))
	at := func(ms int) time.Time { return base.Add(time.Duration(ms) * time.Millisecond) }
	work := func(name string, size uint64, start, end int) {
		var e events.EventWork
		e.SetName(name)
		e.SetSize(size)
		e.SetStartTime(at(start))
		e.SetEndTime(at(end))
		e.Commit()
	}
	work("late", 2048, 200, 500)
	work("early", 100, 0, 10)
	work("early", 1<<63+1, 205, 600) // overlaps the first
	var refs events.EventRefs
	refs.SetStartTime(at(20))
	refs.SetTenant(events.InternTenant(events.Tenant{Name: "acme", Tier: 2}))
	refs.Commit()
	var texts events.EventTexts
	texts.SetStartTime(at(30))
	texts.SetText(hostile)
	texts.SetColor(events.ColorSeaGreen)
	texts.Commit()
	var arrays events.EventArrays
	arrays.SetStartTime(at(40))
	arrays.SetWaits([]time.Duration{time.Second})
	arrays.SetTenants([]event.Ref[events.Tenant]{{}, refs.GetTenant()})
	arrays.Commit()
	var gauge events.EventGauge
	gauge.SetStartTime(at(50))
	gauge.SetN(-7)
	gauge.Commit()
	if os.Args[2] == "rich" {
		_ = rec.Configure(tt.Must(flight.ParseSettings("Work#stackTrace=true"))) // Stop is checked
		work(hostile, 1, 700, 1700)
		for range 5 {
			new(events.EventSampled).Commit()
		}
	}
	if err := rec.Stop(); err != nil {
		panic(err)
	}
}

// crash OPTIONS POD records as the flag says, and dies of a panic while a job is in flight.
func crash() {
	options := flight.Flag{Options: flight.Options{Labels: map[string]string{"pod": os.Args[2], "pid": "1"}}}
	tt.Must(0, options.Set(os.Args[1]+",Counters#enabled=false"))
	tt.Must(flight.Start(options.Options))
	var hung events.EventJob
	hung.SetName(hostile)
	hung.Begin()
	scene.Numbers(0, 12)
	panic(hostile)
}

package event_test

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen"
	tt "github.com/eventgen/eventgen/internal/testtools"
)

func TestTheGatesInline(t *testing.T) {
	tt.PlainOnly(t)
	cmd := exec.Command("go", "build", "-gcflags=-m", "./internal/testtools/testevents")
	cmd.Dir = tt.Root()
	report := string(tt.Must(cmd.CombinedOutput()))
	tt.Contains(t, report, "can inline EventWork.Enabled\n")
	for _, method := range []string{"(*EventWork).Begin", "(*EventWork).End", "(*EventWork).ShouldCommit", "(*EventWork).Commit", "(*EventSampled).Commit", "(*EventArrays).Commit"} {
		tt.Contains(t, report, "can inline "+method+"\n")
	}
	if moved := regexp.MustCompile(`events.eventgen.go.*(moved to heap: e|leaking param: e)\n`).FindString(report); moved != "" {
		t.Error(moved)
	}
}

func TestTheAssemblySuitsAPlugin(t *testing.T) {
	tt.PlainOnly(t)
	tt.Run(t, tt.Root(), "go", "build", "-asmflags=-dynlink", "./runtime/...")
}

func TestTheTagOffDropsTheCodeBehindGates(t *testing.T) {
	tt.PlainOnly(t)
	for tags, want := range map[string]bool{"": true, "eventgen_off": false} {
		program := tt.Build(t, "./examples/vm", "-tags", tags)
		symbols := tt.Run(t, "", "go", "tool", "nm", program)
		tt.Equal(t, "has the census's writer with tags "+tags, strings.Contains(symbols, "(*EventObjectCountAfterGC).commit"), want)
		tt.Equal(t, "prints with tags "+tags, tt.Run(t, t.TempDir(), program) != "", want)
	}
}

func TestGeneratedCodeChecksTheRuntimesVersion(t *testing.T) {
	tt.PlainOnly(t)
	source := tt.Read(t, tt.Root(), "internal/testtools/testevents/other/catalog.eventgen.go")
	guard := source[:strings.Index(source, "// This runs before")]
	for cure, skewed := range map[string]string{
		"go get ":         strings.Replace(guard, "MaxVersion - 2", "MaxVersion - 99", 1),
		"run go generate": strings.Replace(guard, "2 - event.MinVersion", "1 - event.MinVersion", 1),
	} {
		dir := tt.NewModule(t)
		tt.Write(t, dir, "guard.go", skewed)
		_, err := tt.Try(dir, "go", "build", ".")
		tt.Fails(t, err, "overflows")
		line := strings.Count(skewed[:strings.Index(skewed, cure)], "\n") + 1
		tt.Contains(t, err.Error(), "guard.go:"+strconv.Itoa(line)+":")
	}
}

func TestAnInitOfTheGeneratedPackageCanCommit(t *testing.T) {
	tt.PlainOnly(t)
	dir := tt.NewModule(t)
	tt.Write(t, dir, "a.go", `package main
import ("fmt"; "`+tt.Module+`/runtime/flight")
func init() { rec, _ := flight.Start(flight.Options{}); new(EventBoot).Commit(); fmt.Print(rec.Stats().Events) }
func main() {}`)
	output := tt.Must(gen.Generate(gen.Config{Catalog: tt.Write(t, dir, "a.xml", `<Metadata><Event name="Boot"/></Metadata>`), Out: dir}))
	tt.Check(t, output.Write())
	tt.Equal(t, "events", tt.Run(t, dir, "go", "run", "."), "1")
}

const cgoProgram = `package main

// void viaC(void); void viaThread(void);
import "C"
import (
	"fmt"
	"log"

	events "` + tt.Module + `/internal/testtools/testevents"
	"` + tt.Module + `/runtime/flight"
)

//export back
func back() { new(events.EventWork).Commit() }

func main() {
	rec, err := flight.Start(flight.Options{Path: "out.jfr"})
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		C.viaC()
		C.viaThread()
	}
	if err := rec.Stop(); err != nil {
		log.Fatal(err)
	}
	for e := range flight.ReadFile[events.EventWork]("out.jfr") {
		for _, f := range e.Stack() {
			fmt.Print(f.Function, " ")
		}
		fmt.Println()
	}
}
`

// The C code uses the frame pointer's register for something else.
const cgoCallers = `#include <pthread.h>
void back(void);
void viaC(void) {
#ifdef __x86_64__
	__asm__ volatile("mov $0xdead, %%rbp" ::: "rbp");
#endif
	back();
	__asm__ volatile("");
}
static void *run(void *unused) { viaC(); return unused; }
void viaThread(void) { pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); }
`

func TestStacksThroughACallbackFromC(t *testing.T) {
	tt.PlainOnly(t)
	tt.Need(t, "gcc")
	t.Setenv("CGO_ENABLED", "1")
	t.Setenv("CGO_CFLAGS", "-O2 -fomit-frame-pointer")
	dir := tt.NewModule(t)
	tt.Write(t, dir, "main.go", cgoProgram)
	tt.Write(t, dir, "callers.c", cgoCallers)
	stacks := strings.Split(strings.TrimSpace(tt.Run(t, dir, "go", "run", ".")), "\n")
	tt.Equal(t, "events", len(stacks), 6)
	for i, stack := range stacks {
		if !strings.HasPrefix(stack, "main.back ") || strings.Contains(stack, "main.main ") != (i%2 == 0) {
			t.Errorf("stack %d is %s", i, stack)
		}
	}
}

const racyProgram = `package main

import (
	"time"

	events "` + tt.Module + `/internal/testtools/testevents"
	"` + tt.Module + `/runtime/flight"
)

var shared int

func main() {
	flight.Start(flight.Options{})
	go func() { shared++; new(events.EventWork).Commit() }()
	time.Sleep(200 * time.Millisecond)
	new(events.EventWork).Commit()
	shared++
}
`

func TestCommitsHideNoRaceOfTheProgram(t *testing.T) {
	tt.PlainOnly(t)
	tt.Need(t, "gcc")
	dir := tt.NewModule(t)
	tt.Write(t, dir, "main.go", racyProgram)
	_, err := tt.Try(dir, "go", "run", "-race", ".")
	tt.Fails(t, err, "Found 1 data race", "main.main.func1")
}

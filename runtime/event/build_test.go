package event_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/jfr"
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
	tt.Contains(t, report, "inlining call to buffer.Record.String\n")
	if moved := regexp.MustCompile(`events.eventgen.go.*(moved to heap: e|leaking param: e)\n`).FindString(report); moved != "" {
		t.Error(moved)
	}
}

func TestRebuiltForAPluginTheAssemblyIsSound(t *testing.T) {
	tt.Rebuilds(t)
	tt.Run(t, tt.Root(), "go", "build", "-asmflags=-dynlink", "./runtime/...")
}

func TestRebuiltWithTheTagOffAProgramDropsTheCodeBehindGates(t *testing.T) {
	tt.Rebuilds(t)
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
		"go get ":         strings.Replace(guard, "MaxVersion - 4", "MaxVersion - 99", 1),
		"run go generate": strings.Replace(guard, "4 - event.MinVersion", "1 - event.MinVersion", 1),
	} {
		dir := tt.NewModule(t)
		tt.Write(t, dir, "guard.go", skewed)
		_, err := tt.Try(dir, "go", "build", ".")
		tt.Fails(t, err, "overflows")
		line := strings.Count(skewed[:strings.Index(skewed, cure)], "\n") + 1
		tt.Contains(t, err.Error(), "guard.go:"+strconv.Itoa(line)+":")
	}
}

func TestNoFileDependsOnTheVersionOfGo(t *testing.T) {
	tt.PlainOnly(t)
	files := func(tags string) string {
		return tt.Run(t, tt.Root(), "go", "list", "-tags", tags, "-f", "{{.GoFiles}} {{.SFiles}}", "./runtime/...")
	}
	tt.Equal(t, "the files under later versions", files("go1.28,go1.29,go1.99"), files(""))
}

const recordingProgram = `package main

import (
	"fmt"

	events "` + tt.Module + `/internal/testtools/testevents"
	"` + tt.Module + `/runtime/flight"
)

func main() {
	rec, _ := flight.Start(flight.Options{Path: "out.jfr"})
	new(events.EventWork).Commit()
	new(events.EventNumbered).Commit()
	fmt.Println(rec.Stop(), rec.Stats().Portable)
	for e := range flight.ReadFile[events.EventWork]("out.jfr") {
		fmt.Println(e.Goroutine(), e.Stack()[0].Function)
	}
	for e := range flight.ReadFile[events.EventNumbered]("out.jfr") {
		fmt.Println(e.Goroutine())
	}
}
`

// A later Go is played by registers that lead to memory of another layout.
const otherRuntime = `package sys

import "unsafe"

const hasRegisters = true

var otherG [64]uintptr

func readRegisters() (uint64, unsafe.Pointer) { return uint64(time.Since(origin)), unsafe.Pointer(&otherG) }
func readFrame() (uintptr, unsafe.Pointer)    { return 0xdead, unsafe.Pointer(&otherG) }
`

func TestRebuiltOnARuntimeThatFailsTheChecksAProgramGoesThePortableWay(t *testing.T) {
	tt.Rebuilds(t)
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("this processor has no quick way")
	}
	dir, sys := tt.NewModule(t), filepath.Join(tt.Root(), "runtime", "internal", "sys")
	tt.Write(t, dir, "main.go", recordingProgram)
	overlay := tt.Must(json.Marshal(map[string]map[string]string{"Replace": {
		filepath.Join(sys, "registers.go"):                   tt.Write(t, dir, "other.txt", strings.Replace(otherRuntime, `"unsafe"`, `("time"; "unsafe")`, 1)),
		filepath.Join(sys, "registers_"+runtime.GOARCH+".s"): "",
	}}))
	tt.Contains(t, tt.Run(t, dir, "go", "run", "-overlay", tt.Write(t, dir, "overlay.json", string(overlay)), "."), "goroutine ids stack traces]\n1 main.main\n1\n")
	for c, err := range jfr.Chunks(strings.NewReader(tt.Read(t, dir, "out.jfr"))) {
		tt.Contains(t, tt.Must(c, err).Recording.Portable, "goroutine ids, stack traces")
	}
}

func TestAProgramThatOnlyCommitsStaysSmall(t *testing.T) {
	tt.PlainOnly(t)
	dir := tt.NewModule(t)
	size := func(source string) int64 {
		tt.Write(t, dir, "main.go", source)
		tt.Run(t, dir, "go", "build", "-o", "program", ".")
		return tt.Must(os.Stat(filepath.Join(dir, "program"))).Size()
	}
	catalog := `<Metadata><Event name="Query" thread="true" stackTrace="true"><Field name="table" type="string"/></Event></Metadata>`
	tt.Check(t, tt.Must(gen.Generate(gen.Config{Catalog: tt.Write(t, dir, "a.xml", catalog), Out: filepath.Join(dir, "events")})).Write())
	without := size(`package main; func main() { println() }`)
	with := size(`package main; import "` + tt.Scratch + `/events"
func main() { var e events.EventQuery; e.Begin(); println(); e.SetTable("t"); e.Commit() }`)
	if with-without > 250<<10 {
		t.Errorf("committing adds %d KiB", (with-without)>>10)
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

func TestRebuiltForTheRaceDetectorCommitsHideNoRaceOfTheProgram(t *testing.T) {
	tt.Rebuilds(t)
	tt.Need(t, "gcc")
	dir := tt.NewModule(t)
	tt.Write(t, dir, "main.go", racyProgram)
	_, err := tt.Try(dir, "go", "run", "-race", ".")
	tt.Fails(t, err, "Found 1 data race", "main.main.func1")
}

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/gen/golang"
)

func write(path, contents string) string {
	check(os.WriteFile(path, []byte(contents), 0o666))
	return path
}

// repeatEvents returns a catalog with each event so many times, under new names.
func repeatEvents(source string, times int) string {
	source = regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(source, "")
	all := strings.Join(regexp.MustCompile(`(?s)<Event [^>]*/>|<Event .*?</Event>`).FindAllString(source, -1), "\n")
	var more strings.Builder
	for i := range times - 1 {
		more.WriteString(regexp.MustCompile(`(<Event [^>]*?name="\w+)`).ReplaceAllString(all, fmt.Sprint("${1}Copy", i)))
	}
	return strings.Replace(source, "</Metadata>", more.String()+"</Metadata>", 1)
}

func generateSuite() {
	path := must(filepath.Abs(filepath.Join(os.Getenv("EVENTGEN_CATALOGS"), "jdk25.xml")))
	source, dir := string(must(os.ReadFile(path))), must(os.MkdirTemp(scratch, ""))
	out := filepath.Join(dir, "events")
	generate := func(path string) (took, memory float64) {
		check(os.RemoveAll(out))
		return execute(dir, eventgen(), "--out", out, path)
	}
	header("Catalog", "Seconds", "MiB", "`gofmt -l` of the result", "Ratio", "Target")
	for _, times := range []int{100, 10, 1} {
		larger := write(filepath.Join(dir, "metadata.xml"), repeatEvents(source, times))
		var memory float64
		runs := max(1, 9/times)
		took := median(runs, func() (took float64) { took, memory = generate(larger); return took })
		gofmt := median(runs, func() float64 { took, _ := execute(dir, "gofmt", "-l", out); return took })
		row(fmt.Sprintf("The events of `jdk25.xml`, times %d", times), figure(took), figure(memory), figure(gofmt), figure(took/gofmt), atMost(took/gofmt, 2.5))
	}

	events := must(catalog.Load(path)).Events
	lines := 0
	for _, file := range must(filepath.Glob(filepath.Join(out, "*.go"))) {
		lines += bytes.Count(must(os.ReadFile(file)), []byte("\n"))
	}
	root := filepath.Dir(must(os.Getwd()))
	write(filepath.Join(dir, "go.mod"), strings.Replace(string(must(os.ReadFile("../go.mod"))), module, "scratch", 1)+"require "+module+" v0.0.0\nreplace "+module+" => "+root+"\n")
	write(filepath.Join(dir, "go.sum"), string(must(os.ReadFile("../go.sum"))))
	sizeOf := func(imports, body string) float64 {
		write(filepath.Join(dir, "main.go"), `package main; import ("`+module+`/runtime/flight"; `+imports+`); func main() { if len(flight.Recordings()) > 0 { flight.Start(flight.Options{}); `+body+`} }`)
		execute(dir, "go", "build", "-ldflags=-s -w", "-o", "program")
		return float64(must(os.Stat(filepath.Join(dir, "program"))).Size())
	}
	var commits strings.Builder
	for _, e := range events {
		commits.WriteString("new(events." + golang.EventName(e) + ").Commit();")
	}
	without, unused, used := sizeOf("", ""), sizeOf(`_ "scratch/events"`, ""), sizeOf(`"scratch/events"`, commits.String())
	write(filepath.Join(out, "changed.go"), "package events\nconst Changed = `"+dir+"`\n")
	compile, _ := execute(dir, "go", "build", "./events")

	trace := exec.Command(filepath.Join(dir, "program"))
	trace.Env = []string{"GODEBUG=inittrace=1"}
	start := regexp.MustCompile(`init scratch/events @\S+ ms, (.*)`).FindSubmatch(must(trace.CombinedOutput()))
	n := float64(len(events))
	header(fmt.Sprintf("The code for the %d events of `jdk25.xml`", len(events)), "Figure")
	row("Lines for each event, with the types", figure(float64(lines)/n))
	row("Compile time for each event", figure(1e3*compile/n)+" ms")
	row("Binary size for each event that is committed", figure((used-without)/n)+" bytes")
	row("Binary size for each that is not", figure((unused-without)/n)+" bytes")
	row("The package's `init`, in all", string(start[1]))
}

package gen_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/gen"
	"github.com/eventgen/eventgen/internal/export"
	"github.com/eventgen/eventgen/internal/query"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
)

// A version is one of a catalog's, each of which lists only the names of the one before. Its program
// records one event if it is given a file, and else prints what it reads of each type in a folder.
type version struct{ catalog, commit, read string }

var versions = []version{
	{`<Event name="A"><Field name="mail" type="string"/><Field name="key" type="string" sensitive="true"/></Event>`,
		`var e events.EventA; e.SetMail("secret1")`, `show((*events.EventA).GetMail)`},
	{`<Event name="B" was="A"><Field name="address" was="mail" type="string"/><Field name="pin" was="key" type="string" sensitive="true"/></Event>`,
		`var e events.EventB; e.SetAddress("secret2")`, `show((*events.EventB).GetAddress)`},
	{`<Event name="C" was="B"><Field name="email" was="address" type="string" sensitive="true"/></Event><Event name="A"><Field name="mail" type="string"/></Event>`,
		`var a events.EventA; a.SetMail("other"); a.Commit(); var e events.EventC`, `show((*events.EventC).GetEmail); show((*events.EventA).GetMail)`},
	{`<Event name="C"><Field name="email" type="string"/></Event><Event name="A"><Field name="mail" type="string"/></Event>`,
		`var e events.EventA`, `show((*events.EventA).GetMail)`},
	{`<Event name="C" was="B"><Field name="email" was="address" type="string"/></Event>`, `var e events.EventC`, `show((*events.EventC).GetEmail)`},
	{`<Event name="Fork" was="A"><Field name="to" was="mail" type="string" sensitive="true"/></Event>`, `var e events.EventFork`, `show((*events.EventFork).GetTo)`},
}

const versionProgram = `package main
import ("fmt"; "os"; "strings"; "%[1]s/runtime/event"; "%[1]s/runtime/flight"; events "%[1]s/scratch/run%[2]d/events")
func show[E any, P interface{ event.Loadable[E]; Withheld() []string }](get func(P) string) {
	for e, err := range flight.ReadFile[E, P](os.Args[1]) { fmt.Print(get(&e), P(&e).Withheld(), err, " ") }
	fmt.Print(";")
}
func main() {
	if !strings.HasSuffix(os.Args[1], ".jfr") { %[4]s; return }
	rec, _ := flight.Start(flight.Options{Path: os.Args[1]})
	%[3]s; e.Commit()
	rec.Stop()
}`

func TestAChainOfRenamesHoldsInAnyOrderOfStarts(t *testing.T) {
	tt.PlainOnly(t)
	dir := tt.NewModule(t)
	for i, v := range versions {
		home := filepath.Join(dir, fmt.Sprint("run", i+1))
		tt.Check(t, tt.Must(gen.Generate(gen.Config{Catalog: tt.Write(t, home, "metadata.xml", "<Metadata>"+v.catalog+"</Metadata>"), Out: filepath.Join(home, "events")})).Write())
		tt.Write(t, home, "main.go", fmt.Sprintf(versionProgram, tt.Module, i+1, v.commit, v.read))
	}
	tt.Run(t, dir, "go", "build", "-ldflags=-s -w", "-o", "bin/", "./...")
	run := func(program, argument string) string {
		return tt.Run(t, dir, filepath.Join(dir, "bin", program), argument)
	}
	record := func(programs ...string) string {
		folder := t.TempDir()
		for _, program := range programs {
			run(program, filepath.Join(folder, program+".jfr"))
		}
		return folder
	}
	folder := record("run1", "run3", "run2")
	rows := ask.Open(t, ask.Only(), folder).Summarize("").Rows
	tt.Equal(t, "types", fmt.Sprintln(len(rows), rows[0].Type, rows[0].Count, rows[1].Type), "2 app.C 3 app.A\n")
	tt.Equal(t, "as the second version reads it", run("run2", folder), "secret1[pin] <nil> [address] <nil> secret2[pin] <nil> ;")
	tt.Equal(t, "as the third, whose A is another event", run("run3", folder), "secret1[] <nil> [email] <nil> secret2[] <nil> ;other[] <nil> ;")
	rows = ask.Open(t, ask.Only(), record("run1", "run2", "run5", "run4")).Summarize("").Rows
	tt.Equal(t, "types, when a version without was uses A anew", fmt.Sprintln(len(rows), rows[0].Type, rows[0].Count, rows[1].Type), "2 app.C 3 app.A\n")
	for _, folder := range []string{folder, record("run1", "run2", "run6")} {
		scrubbed := ask.Render(t, func(w io.Writer, q *query.Query) error {
			_, err := export.Scrub(w, q, export.ScrubOptions{})
			return err
		}, ask.Open(t, ask.Only(), folder))
		tt.Equal(t, "a secret is left", strings.Contains(scrubbed, "secret"), false)
	}
}

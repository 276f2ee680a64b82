package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/generated"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestTheFiveUses(t *testing.T) {
	tt.PlainOnly(t)
	dir := filepath.Join(t.TempDir(), "new")
	lines := tt.Run(t, "", tt.Build(t, "./examples/vm"), "--out", dir)
	tt.Contains(t, lines, "[Unloading class com.acme.Order 0x00007f3a1c0b0800]\n")
	tt.Contains(t, tt.Read(t, dir, "verbosegc.xml"), "Kickoff threshold reached", `nurseryfreebytes="0"`, "Unloading of classes requested", "</verbosegc>\n")
	path := filepath.Join(dir, "vm.jfr")

	stamps := map[uint32]int64{}
	for e, err := range flight.ReadFile[generated.EventObjectCountAfterGC](path) {
		tt.Check(t, err)
		if first, ok := stamps[e.GetGCID()]; ok && first != e.StartTime().UnixNano() {
			t.Errorf("the census of collection %d has two times", e.GetGCID())
		}
		stamps[e.GetGCID()] = e.StartTime().UnixNano()
	}
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		jdk.Agrees(t, path)
		tt.Equal(t, "unloaded classes", jdk.Counts(t, path)["vm.ClassUnload"], strings.Count(lines, "\n"))
		tt.Contains(t, jdk.Run(t, "jfr", "print", path), "vm.MetaspaceOOM {", "classLoader = null", "main.sendFailure[...]()",
			`updater = "Raised for an allocation"`, "objectClass = com.acme.Order (classLoader = app-1)", `state = "Empty"`, `state = "Full"`, "loadedClassCount = 14")
	})
	tt.Run(t, dir, tt.Need(t, "xmllint"), "--noout", "verbosegc.xml")
}

func TestAProgramLinksOnlyTheOutputsItUses(t *testing.T) {
	tt.PlainOnly(t)
	dir := tt.NewModule(t)
	tt.Write(t, dir, "main.go", `package main
import "`+tt.Module+`/generated"
func main() { new(generated.EventConcurrentKickoff).Commit() }`)
	tt.Run(t, dir, "go", "build", "-o", "program")
	symbols := tt.Run(t, dir, "go", "tool", "nm", "program")
	tt.Contains(t, symbols, "EventConcurrentKickoff).commit")
	for _, unused := range []string{"runtime/verbose", "runtime/usdt", "runtime/perfdata", "runtime/flight", "event.Hook", "log/slog", "net/http"} {
		if strings.Contains(symbols, unused) {
			t.Errorf("the program links %s", unused)
		}
	}
}

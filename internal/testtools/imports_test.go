package testtools_test

import (
	"slices"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

// reach returns all that each package of the module imports, directly or not. Those of the module
// go by their folders. Tests do not count.
func reach(t *testing.T) map[string][]string {
	listing := tt.Run(t, tt.Root(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(listing, tt.Module+"/", "./")) {
		packages := strings.Fields(line)
		all[packages[0]] = packages[1:]
	}
	return all
}

func isWithin(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") })
}

const core = "./runtime/internal/"

var testSupport = []string{"./internal/testtools", "./internal/fixture"}

func TestImportsFollowTheLayers(t *testing.T) {
	tt.PlainOnly(t)
	recording := []string{core + "chunk", core + "store", "./runtime/flight"}
	all := reach(t)
	for _, rule := range []struct {
		why       string
		from, not []string
	}{
		{"the folders form no circle", []string{"./text"}, []string{"./runtime", "./internal", "./gen", "./cmd"}},
		{"the folders form no circle", []string{"./runtime"}, []string{"./internal", "./gen", "./cmd"}},
		{"the folders form no circle", []string{"./internal"}, []string{"./gen", "./cmd"}},
		{"the folders form no circle", []string{"./gen"}, []string{"./cmd"}},
		{"test support is no part of the product", []string{"./text", "./runtime", "./instrument", "./internal", "./gen", "./cmd", "./generated", "./examples"}, testSupport},
		{"programs need none of the generator's libraries", []string{"./runtime"}, []string{"github.com/dave/jennifer", "github.com/beevik/etree", "github.com/spf13/pflag"}},
		{"only the commands parse the trace", []string{"./runtime", "./instrument"}, []string{"golang.org/x/exp"}},
		{"an adapter starts no recording", []string{"./instrument"}, recording},
		{"a program that only records needs no profiler", []string{"./runtime/flight"}, []string{"runtime/pprof"}},
		{"events flow one way", []string{core + "sys", core + "wire", core + "pool"}, []string{core + "buffer"}},
		{"events flow one way", []string{core + "buffer"}, slices.Concat(recording, []string{core + "registry"})},
		{"events flow one way", []string{core + "chunk"}, recording[1:]},
		{"generated code reaches no recording", []string{"./generated", "./examples/shop/events"}, recording},
		{"a program that only commits stays small", []string{"./runtime/event", "./runtime/eventimpl", "./examples/shop/events"}, []string{"./runtime/jfr", "fmt", "os"}},
		{"the format knows no blocks and no recordings", []string{"./runtime/jfr", "./runtime/fileset"}, slices.Concat(recording, []string{core + "buffer", core + "registry"})},
		{"reading needs no recorder", []string{"./internal/query", "./internal/explain", "./internal/view", "./internal/export"}, recording},
	} {
		checked := 0
		for pkg, imports := range all {
			if !isWithin(pkg, rule.from...) || isWithin(pkg, testSupport...) {
				continue
			}
			checked++
			if i := slices.IndexFunc(imports, func(other string) bool { return isWithin(other, rule.not...) }); i >= 0 {
				t.Errorf("%s reaches %s, but %s", pkg, imports[i], rule.why)
			}
		}
		if checked < len(rule.from) {
			t.Errorf("some of %q are no packages", rule.from)
		}
	}
}

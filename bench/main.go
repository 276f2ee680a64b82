// Command bench times eventgen beside its peers, and prints Markdown tables with the
// targets. It runs on Linux, and wants the machine to itself.
//
//	go run -C bench . [SUITE]...
//
// With no suite it runs "commit". "all" is every suite but "once", "soak" and "starved". JDK 25 or later
// must be in EVENTGEN_JDKS or PATH, and "generate" needs EVENTGEN_CATALOGS.
package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

type suite struct {
	name string
	run  func()
}

var suites = []suite{
	{"commit", commitSuite}, {"shapes", shapeSuite}, {"attributes", attributeSuite}, {"outputs", outputSuite}, {"production", productionSuite},
	{"crash", crashSuite}, {"adapters", adapterSuite}, {"trace", traceSuite}, {"explain", explainSuite},
	{"footprint", footprintSuite}, {"read", readSuite}, {"commands", commandSuite}, {"generate", generateSuite}, {"once", onceSuite}, {"soak", soakSuite},
	{"starved", starvedSuite},
}

// scratch is the folder for all files, and is removed at the end.
var scratch string

func main() {
	log.SetFlags(0)
	chosen := os.Args[1:]
	if len(chosen) == 0 {
		chosen = []string{"commit"}
	}
	scratch = must(os.MkdirTemp("", "eventgen-bench"))
	defer os.RemoveAll(scratch)
	if role := roles[chosen[0]]; role != nil {
		role()
		return
	}
	for _, name := range chosen {
		if name != "all" && !slices.ContainsFunc(suites, func(s suite) bool { return s.name == name }) {
			log.Fatalf("there is no suite %q; there are all, commit, shapes, attributes, outputs, production, crash, adapters, trace, explain, footprint, read, commands, generate, once, soak and starved", name)
		}
	}
	cpu := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(append(must(os.ReadFile("/proc/cpuinfo")), "model name: unknown"...))[1]
	fmt.Printf("%s, %d cores, %s\n", cpu, runtime.NumCPU(), runtime.Version())
	for _, s := range suites {
		if slices.Contains(chosen, s.name) || chosen[0] == "all" && !slices.Contains([]string{"once", "soak", "starved"}, s.name) {
			fmt.Printf("\n## %s\n", s.name)
			s.run()
		}
	}
}

// roles are what this program does when it starts itself.
var roles = map[string]func(){"-portable": reportOwnShapes, "-idle": idle, "-die": die, "-later": func() { compareHeadlines("With the tag `go1.28`. ") }}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func header(columns ...string) {
	fmt.Println()
	row(columns...)
	fmt.Println(strings.Repeat("| --- ", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// figure keeps three digits.
func figure(v float64) string {
	decimals := 0
	for limit := 99.95; v < limit && v > 0 && decimals < 4; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", decimals, v)
}

func atMost(v, target float64) string  { return verdict("at most", target, v <= target) }
func atLeast(v, target float64) string { return verdict("at least", target, v >= target) }

func verdict(bound string, target float64, met bool) string {
	return fmt.Sprintf("%s %g: %s", bound, target, map[bool]string{true: "met", false: "**missed**"}[met])
}

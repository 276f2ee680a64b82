package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// onceSuite runs the test that each event arrives exactly once at full size, in each kind of build, and that of all the JDK's catalogs.
func onceSuite() {
	header("Ten million events, under flushes, collections and changes of `GOMAXPROCS`", "Seconds", "Exactly once, as the JDKs count them")
	for _, kind := range []struct{ name, command string }{
		{"Plain", "go test"}, {"The race detector", "go test -race"}, {"`purego`", "go test -tags purego"},
		{"arm64 under qemu", "GOARCH=arm64 go test -exec qemu-aarch64"},
	} {
		runTests(kind.name, kind.command+" -count 1 -timeout 1h -run FileExactlyOnce ./runtime/flight -args -events 10000000")
	}
	header("The JDK's own catalogs", "Seconds", "Each event reads back, also in the JDKs")
	runTests("Those of JDK 8, 11, 17 and 25", "EVENTGEN_REBUILD=1 go test -count 1 -run TheJDKsCatalogs ./gen -args -every-catalog")
}

// runTests sets CI, with which a test fails if it finds no JDK.
func runTests(name, command string) {
	cmd := exec.Command("env", strings.Fields("CI=true "+command)...)
	cmd.Dir = ".."
	var out []byte
	var err error
	took := seconds(func() { out, err = cmd.CombinedOutput() })
	row(name, figure(took), map[bool]string{true: "yes", false: "**no**"}[err == nil])
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s", out)
	}
}

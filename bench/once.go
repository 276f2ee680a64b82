package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// onceSuite runs the test that each event arrives exactly once at full size, in each kind of build.
func onceSuite() {
	header("Ten million events, under flushes, collections and changes of `GOMAXPROCS`", "Seconds", "Exactly once, as the JDKs count them")
	for _, kind := range []struct{ name, command string }{
		{"Plain", "go test"}, {"The race detector", "go test -race"}, {"`purego`", "go test -tags purego"},
		{"arm64 under qemu", "GOARCH=arm64 go test -exec qemu-aarch64"},
	} {
		// With CI set, the test fails if it finds no JDK.
		cmd := exec.Command("env", strings.Fields("CI=true "+kind.command+" -count 1 -timeout 1h -run FileExactlyOnce ./runtime/flight -args -events 10000000")...)
		cmd.Dir = ".."
		var out []byte
		var err error
		took := seconds(func() { out, err = cmd.CombinedOutput() })
		row(kind.name, figure(took), map[bool]string{true: "yes", false: "**no**"}[err == nil])
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s", out)
		}
	}
}

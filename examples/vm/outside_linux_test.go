package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/eventgen/eventgen/generated"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

// hold starts the program, and returns once its counters are published.
func hold(t *testing.T, program, dir string) *exec.Cmd {
	cmd := exec.Command(program, "--out", dir, "--hold", "2m")
	cmd.Env = append(os.Environ(), "EVENTGEN_BUFFER_DIR="+tt.SharedMemory(t)) // it is killed
	stderr := tt.Must(cmd.StderrPipe())
	tt.Check(t, cmd.Start())
	t.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have ended
		for _, stale := range tt.Must(filepath.Glob("/tmp/hsperfdata_*/" + strconv.Itoa(cmd.Process.Pid))) {
			_ = os.Remove(stale) // a JVM may have swept it
		}
	})
	tt.Contains(t, tt.Must(bufio.NewReader(stderr).ReadString('\n')), "jstat -class")
	return cmd
}

func TestTheJDKsToolsWatchTheProcessAndLeaveItAlive(t *testing.T) {
	tt.PlainOnly(t)
	program := tt.Build(t, "./examples/vm")
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		dir := t.TempDir()
		cmd := hold(t, program, dir)
		pid := strconv.Itoa(cmd.Process.Pid)
		for _, tool := range [][]string{{"jcmd", pid, "VM.version"}, {"jstack", pid}} {
			if out, err := jdk.Try(tool[0], tool[1:]...); err == nil {
				t.Errorf("%s attached: %s", tool[0], out)
			}
		}
		tt.Contains(t, jdk.Run(t, "jcmd", pid, "PerfCounter.print"), "java.cls.sharedLoadedClasses=2\n")
		tt.Contains(t, jdk.Run(t, "jstat", "-class", "-t", pid), "Timestamp")

		// The counts are true if the recording, which takes every load, passed through them.
		// jstat may look while one application replaces another, and then looks again.
		var loaded int
		tt.Eventually(t, "jstat shows one application loaded, and the earlier ones unloaded", func() bool {
			row := strings.Fields(strings.Split(jdk.Run(t, "jstat", "-class", pid), "\n")[1])
			t.Log("jstat shows", row)
			loaded = tt.Must(strconv.Atoi(row[0]))
			applications := (loaded - 2) / 3
			return applications > 0 && loaded == 2+3*applications && row[2] == strconv.Itoa(3*(applications-1)) && row[1] == strconv.Itoa(2+12*applications)+".0"
		})
		shownAt := time.Now()
		tt.Eventually(t, "the recording has the loads that jstat showed", func() bool {
			n := 0
			for e, err := range flight.ReadFile[generated.EventClassLoad](filepath.Join(dir, "vm.jfr")) {
				if err == nil && e.StartTime().Before(shownAt) {
					n++
				}
			}
			return n >= loaded
		})

		tt.Check(t, cmd.Process.Signal(syscall.SIGTERM))
		tt.Fails(t, cmd.Wait(), "terminated") // by this signal, and no earlier one
	})
}

func debug(t *testing.T, program string, commands ...string) string {
	args := []string{"-batch", "-nx", "-ex", "set language c"}
	for _, command := range commands {
		args = append(args, "-ex", command)
	}
	return tt.Run(t, t.TempDir(), tt.Need(t, "gdb"), append(args, program)...)
}

func TestRebuiltInEachModeAProgramShowsTracersItsProbes(t *testing.T) {
	tt.Rebuilds(t)
	t.Setenv("EVENTGEN_BUFFER_DIR", tt.SharedMemory(t)) // gdb kills the program
	eventgen, readelf, strip := tt.Build(t, "./cmd/eventgen"), tt.Need(t, "readelf"), tt.Need(t, "strip")
	// A PIE needs the standard library compiled anew, which is quicker without optimizing.
	pie := []string{"-buildmode=pie", "-gcflags=std=-N -l -dwarf=false"}
	for name, flags := range map[string][]string{
		"plain": nil, "PIE": pie, "-s -w": {"-ldflags=-s -w"}, "external": append(pie, "-ldflags=-linkmode=external"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("CGO_ENABLED", map[bool]string{true: "1", false: "0"}[name == "external"])
			program := tt.Build(t, "./examples/vm", flags...)
			tt.Equal(t, "probes", tt.Run(t, "", eventgen, "stamp", program), "vm:class__loaded\nvm:class__unloaded\n")
			once := tt.Must(os.ReadFile(program))
			if tt.Run(t, "", eventgen, "stamp", program); !bytes.Equal(once, tt.Must(os.ReadFile(program))) {
				t.Error("a second stamp changed the program")
			}
			for range 2 { // as stamped, and as stripped
				tt.Contains(t, tt.Run(t, "", readelf, "-n", program), "Provider: vm", "Name: class__loaded", "Name: class__unloaded")
				tt.Contains(t, tt.Run(t, t.TempDir(), program), "[Unloading class")
				tt.Contains(t, debug(t, program, "break -probe-stap vm:class__loaded", "run", "set language c",
					`eval "p *(char*)$_probe_arg0@%d", $_probe_arg1`, "p/x $_probe_arg2", "p/d $_probe_arg3"), `$1 = "java.lang.Object"`, "$2 = 0x7f3a1c0b0000", "$3 = 1")
				tt.Run(t, "", strip, program)
			}
		})
	}
	t.Run("arm64", func(t *testing.T) {
		t.Setenv("GOARCH", "arm64")
		program := tt.Build(t, "./examples/vm", pie...)
		tt.Run(t, "", eventgen, "stamp", program)
		tt.Contains(t, tt.Run(t, "", readelf, "-n", program), "Name: class__loaded", "Arguments: 8@[x0, 8] -8@[x0, 0] 8@[x0, 16] 1@[x0, 32]")
	})
	_, err := tt.Try("", eventgen, "stamp", tt.Build(t, "./examples/shop"))
	tt.Fails(t, err, "it has no probes")
}

func TestATracerOpensTheGate(t *testing.T) {
	tt.PlainOnly(t)
	dir := tt.NewModule(t)
	tt.Write(t, dir, "main.go", `package main
import ("fmt"; "time"; events "`+tt.Module+`/internal/testtools/testevents")
func main() {
	var e events.EventFormats
	fmt.Println("enabled:", e.Enabled())
	e.SetStartTime(time.Unix(1, 0))
	e.SetEndTime(time.Unix(3, 0))
	e.SetN(-5)
	e.SetColor(events.ColorInfrared)
	e.SetNode(events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: "acme"})}))
	e.Commit()
	var login events.EventLogin
	login.SetEmail("alice@example.com")
	login.SetPin(1234)
	login.SetSite("shop")
	login.SetUser(events.InternUser(events.User{Email: "alice@example.com"}))
	login.Commit()
}`)
	program := filepath.Join(dir, "program")
	tt.Run(t, dir, "go", "build", "-o", program)
	tt.Run(t, "", tt.Build(t, "./cmd/eventgen"), "stamp", program)
	tt.Equal(t, "without a tracer", tt.Run(t, dir, program), "enabled: false\n")
	out := debug(t, program, "break -probe-stap test:formats", "run", "set language c",
		"p $_probe_argc", "p $_probe_arg1", "p $_probe_arg2", "p *(char*)$_probe_arg3@4", "p $_probe_arg5", "p $_probe_arg6", "continue")
	tt.Contains(t, out, "enabled: true", "exited normally")
	tt.Equal(t, "arguments", strings.Join(regexp.MustCompile(`(?m)^\$.*`).FindAllString(out, -1), "; "), `$1 = 8; $2 = 0; $3 = -5; $4 = "acme"; $5 = -5; $6 = 2000000000`)

	out = debug(t, program, "break -probe-stap test:login", "run", "set language c", `eval "p *(char*)$_probe_arg0@%d", $_probe_arg1`,
		"p $_probe_arg2", "p *(char*)$_probe_arg3@4", `eval "p *(char*)$_probe_arg5@%d", $_probe_arg6`)
	tt.Contains(t, out, `$1 = "@withheld"`, "$2 = 0\n", `$3 = "shop"`, `$4 = "@withheld"`)
}

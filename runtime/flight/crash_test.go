package flight_test

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

// TestMain lets the test's own program play one that records, and dies.
func TestMain(m *testing.M) {
	role := os.Getenv("EVENTGEN_TEST_ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	options := flight.Options{Path: os.Args[1], ChunkSize: 512 << 10, BufferDir: os.Getenv("EVENTGEN_TEST_BUFFERS")}
	if filepath.Ext(os.Args[1]) == "" {
		options.Path, options.Dir, options.MaxSize = "", os.Args[1], 1<<20
	}
	switch role {
	case "stdout":
		_, err := flight.Start(flight.Options{Path: os.Args[1]})
		fmt.Println(err)
		return
	case "panic":
		options = flight.Options{}
	case "load": // so that some kills come as a chunk ends
		options.ChunkSize = 128 << 10
	}
	rec := tt.Must(flight.Start(options))
	switch role {
	case "tenant":
		var e events.EventRefs
		e.SetTenant(events.InternTenant(events.Tenant{Name: os.Args[2]}))
		e.Commit()
	case "load":
		go func() {
			for i := 0; ; i++ {
				var e events.EventWork
				e.SetName(strconv.Itoa(i))
				if e.Commit(); i%50 == 0 {
					time.Sleep(time.Microsecond)
				}
			}
		}()
		for n := 0; ; n += 100 {
			if commitNumbers(n, n+100); rec.Flush() == nil {
				fmt.Println(n + 100)
			}
		}
	case "wait":
		commitNumbers(0, tt.Must(strconv.Atoi(os.Args[2])))
		fmt.Println(rec.Flush())
		_, _ = io.ReadAll(os.Stdin) // until the test closes it
		commitNumbers(-1, 0)
	case "panic":
		defer rec.DumpOnPanic(os.Args[1])
		for n := range 3 {
			commitNumbers(n, n+1)
			panicIn(rec, os.Args[1])
		}
		commitNumbers(3, 10)
		panic("the original cause")
	}
	if err := rec.Stop(); err != nil {
		log.Fatal(err)
	}
}

func child(t *testing.T, role string, args ...string) *exec.Cmd {
	args = append([]string{tt.Must(os.Executable())}, args...)
	if emulator := os.Getenv("EVENTGEN_EMULATOR"); emulator != "" {
		args = append([]string{emulator}, args...)
	}
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "EVENTGEN_TEST_ROLE="+role, "EVENTGEN_TEST_BUFFERS=off") // so a kill leaves only the files
	return cmd
}

// launch returns once the child has printed a line.
func launch(t *testing.T, cmd *exec.Cmd) (stdin io.Closer, first string, rest *bufio.Reader) {
	t.Helper()
	stdin, rest = tt.Must(cmd.StdinPipe()), bufio.NewReader(tt.Must(cmd.StdoutPipe()))
	tt.Check(t, cmd.Start())
	first, err := rest.ReadString('\n')
	tt.Check(t, err)
	return stdin, first, rest
}

// killUnderLoad returns how many numbers had been flushed.
func killUnderLoad(t *testing.T, path string, after time.Duration) int {
	cmd := child(t, "load", path)
	_, first, rest := launch(t, cmd)
	time.Sleep(after)
	tt.Check(t, cmd.Process.Kill())
	lines := strings.Fields(first + string(tt.Must(io.ReadAll(rest))))
	_ = cmd.Wait() // it was killed
	return tt.Must(strconv.Atoi(lines[len(lines)-1]))
}

// refusedBy has one JVM read all files, since each would take longer to start than to read.
func refusedBy(t *testing.T, jdk tt.JDK, paths []string) []string {
	reader := tt.Write(t, t.TempDir(), "Refused.java", `class Refused {
		public static void main(String[] paths) {
			for (String path : paths) {
				try (var file = new jdk.jfr.consumer.RecordingFile(java.nio.file.Path.of(path))) {
					while (file.hasMoreEvents()) file.readEvent();
				} catch (Throwable refusal) {
					System.out.println(path);
				}
			}
		}
	}`)
	return strings.Fields(jdk.Run(t, "java", append([]string{reader}, paths...)...))
}

func TestKillsLoseNothingThatWasFlushed(t *testing.T) {
	tt.PlainOnly(t)
	eventgen, r := tt.Build(t, "./cmd/eventgen"), rand.New(rand.NewPCG(1, 1))
	paths, dir := make([]string, 60), t.TempDir()
	for i := range paths {
		paths[i] = filepath.Join(dir, strconv.Itoa(i)+".jfr")
		flushed := killUnderLoad(t, paths[i], time.Duration(r.Int64N(int64(15*time.Millisecond))))
		// A kill while the file grows leaves damage to report, after the events.
		out, _ := tt.Try("", eventgen, "print", "--json", "--events", "Numbered", "--where", "n<"+strconv.Itoa(flushed), paths[i])
		seen := map[string]bool{}
		for line := range strings.Lines(out) {
			seen[line[strings.LastIndex(line, ":"):]] = true
		}
		if lines := strings.Count(out, "\n"); lines != flushed || len(seen) != flushed {
			t.Fatalf("kill %d: %d events were flushed, and print shows %d of them in %d lines", i, flushed, len(seen), lines)
		}
	}
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		refused := refusedBy(t, jdk, paths)
		for _, path := range refused {
			tt.Run(t, "", eventgen, "repair", "--out", path+".repaired.jfr", path)
			jdk.Run(t, "jfr", "print", path+".repaired.jfr")
		}
		// About one kill in a hundred falls while the file grows. With no room reserved, one in five would hurt.
		if len(refused) > len(paths)/12 {
			t.Errorf("the JDK refused %d of %d files as they lay", len(refused), len(paths))
		}
	})
}

func TestARestartKeepsTheEarlierFile(t *testing.T) {
	path := tempPath(t)
	var stdins []io.Closer
	var cmds []*exec.Cmd
	for _, count := range []string{"10", "20", "30"} { // all run at once
		cmd := child(t, "wait", path, count)
		stdin, _, _ := launch(t, cmd)
		stdins, cmds = append(stdins, stdin), append(cmds, cmd)
	}
	for i, cmd := range cmds {
		tt.Check(t, stdins[i].Close())
		tt.Check(t, cmd.Wait())
	}
	var counts []int
	for _, file := range tt.Must(filepath.Glob(filepath.Join(filepath.Dir(path), "*"))) {
		got := numbers(t, tt.Must(os.ReadFile(file)))
		tt.Equal(t, file, got, span(-1, len(got)-1))
		counts = append(counts, len(got))
	}
	slices.Sort(counts)
	tt.Equal(t, "events in the files", counts, []int{11, 21, 31})
}

func TestACrashLoopKeepsTheFirstCrash(t *testing.T) {
	dir, buffers := filepath.Join(t.TempDir(), "folder"), tt.SharedMemory(t) // where no other test's Start recovers them
	crash := func(count string) {
		cmd := child(t, "wait", dir, count)
		cmd.Env = append(cmd.Env, "EVENTGEN_TEST_BUFFERS="+buffers)
		launch(t, cmd)
		tt.Check(t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}
	crash("77")
	for range 6 {
		crash("20000")
	}
	crashes := tt.Must(filepath.Glob(filepath.Join(dir, "*-crash.jfr")))
	tt.Equal(t, "the oldest crash", numbers(t, tt.Must(os.ReadFile(crashes[0]))), span(0, 77))
	if n := len(numbers(t, onDisk(flight.Options{Dir: dir}))); n > 4*20000 {
		t.Errorf("a folder of 1 MiB holds %d events", n)
	}
}

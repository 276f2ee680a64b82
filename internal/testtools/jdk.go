package testtools

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A JDK is an installed one, of version 17 or later.
type JDK struct {
	Home    string
	Version int
}

// JDKs returns the installed JDKs. In CI they include 17 and 25.
func JDKs(t testing.TB) []JDK {
	t.Helper()
	homes := filepath.SplitList(os.Getenv("EVENTGEN_JDKS"))
	if program, err := exec.LookPath("jfr"); err == nil && len(homes) == 0 {
		homes = []string{filepath.Dir(filepath.Dir(Must(filepath.EvalSymlinks(program))))}
	}
	var jdks []JDK
	has := map[int]bool{}
	for _, home := range homes {
		release, _ := os.ReadFile(filepath.Join(home, "release"))
		if match := regexp.MustCompile(`JAVA_VERSION="(\d+)`).FindSubmatch(release); match != nil {
			if version := Must(strconv.Atoi(string(match[1]))); version >= 17 {
				jdks, has[version] = append(jdks, JDK{home, version}), true
			}
		}
	}
	if len(jdks) == 0 || os.Getenv("CI") != "" && (!has[17] || !has[25]) {
		Missing(t, "JDK 17 and 25, with their homes in EVENTGEN_JDKS")
	}
	return jdks
}

// EachJDK runs a subtest for each JDK.
func EachJDK(t *testing.T, test func(*testing.T, JDK)) {
	t.Helper()
	t.Run("jdk", func(t *testing.T) {
		for _, jdk := range JDKs(t) {
			t.Run(strconv.Itoa(jdk.Version), func(t *testing.T) { test(t, jdk) })
		}
	})
}

// Try runs one of the JDK's tools, set up to start quickly and to print UTF-8.
func (j JDK) Try(tool string, args ...string) (string, error) {
	var options []string
	for _, option := range []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Duser.timezone=UTC", "-Duser.language=en"} {
		if tool != "java" {
			option = "-J" + option
		}
		options = append(options, option)
	}
	return Try("", filepath.Join(j.Home, "bin", tool), append(options, args...)...)
}

// Run is Try for a tool that must succeed.
func (j JDK) Run(t testing.TB, tool string, args ...string) string {
	t.Helper()
	out, err := j.Try(tool, args...)
	if err != nil {
		t.Fatalf("%v\n%.500s", err, out)
	}
	return out
}

// A JDKEvent is an event as "jfr print --json" gives it.
type JDKEvent struct {
	Type   string
	Values map[string]json.RawMessage
}

// Value returns a field, or a path with dots, as compact JSON.
func (e JDKEvent) Value(path string) string {
	values := e.Values
	var raw json.RawMessage
	for name := range strings.SplitSeq(path, ".") {
		raw, values = values[name], nil
		_ = json.Unmarshal(raw, &values) // the last step need not be an object
	}
	compact, _ := json.Marshal(raw)
	return string(compact)
}

// Events returns what "jfr print --json" makes of a file, given further arguments.
func (j JDK) Events(t testing.TB, path string, args ...string) []JDKEvent {
	t.Helper()
	var printed struct{ Recording struct{ Events []JDKEvent } }
	Check(t, json.Unmarshal([]byte(j.Run(t, "jfr", append(append([]string{"print", "--json"}, args...), path)...)), &printed))
	return printed.Recording.Events
}

// Counts returns the number of events of each type, according to "jfr summary".
func (j JDK) Counts(t testing.TB, path string) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, row := range regexp.MustCompile(`(?m)^ (\S+\.\S+) +(\d+) +\d+$`).FindAllStringSubmatch(j.Run(t, "jfr", "summary", path), -1) {
		if name := strings.ToLower(row[1]); row[2] != "0" && name != "jdk.metadata" && name != "jdk.checkpoint" {
			counts[row[1]] += Must(strconv.Atoi(row[2]))
		}
	}
	return counts
}

// RecordNumbers has a JVM commit demo.Numbered events, whose field n counts from 0,
// and returns its folder. That holds early.jfr with 5000 of them, late.jfr with 8000, and
// the JVM's own chunks under repository. The JVM ends in a burst, with no time to finish the last.
func (j JDK) RecordNumbers(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	source := Write(t, dir, "Numbers.java", `import jdk.jfr.*;
import java.nio.file.Path;
public class Numbers {
    @Name("demo.Numbered") static class Numbered extends Event { int n; }
    static int next;
    static void commit(int count) {
        while (count-- > 0) { Numbered e = new Numbered(); e.n = next++; e.commit(); }
    }
    public static void main(String[] args) throws Exception {
        Recording r = new Recording();
        r.start();
        for (int flush = 0; flush < 2; flush++) { commit(1000); Thread.sleep(1200); }
        commit(3000);
        r.dump(Path.of(args[0], "early.jfr"));
        commit(3000);
        r.dump(Path.of(args[0], "late.jfr"));
        commit(200_000);
        Thread.sleep(100);
        Runtime.getRuntime().exec(new String[] {"sh", "-c", "kill -9 " + ProcessHandle.current().pid()}).waitFor();
    }
}`)
	_, err := j.Try("java", "-XX:FlightRecorderOptions:repository="+filepath.Join(dir, "repository"), source, dir)
	Fails(t, err, "killed")
	Check(t, os.Remove(source))
	return dir
}

// Record returns the path of a real JVM's recording with settings=profile. The JVM
// compiles a program and runs it, which gives events of many kinds.
func (j JDK) Record(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	source := Write(t, dir, "Work.java", `import jdk.jfr.*;
public class Work {
    @Name("demo.Mixed") static class Mixed extends Event {
        String text; char letter; byte small; short medium; float ratio; double exact; boolean flag; Class<?> type; Thread other;
        @Timespan(Timespan.MILLISECONDS) long wait;
        @Timestamp long at;
    }
    public static void main(String[] args) throws Exception {
        String[] texts = {null, "", "plain", "caf\u00e9", "\u65e5\u672c\u8a9e", "long enough for the pool of strings to take it"};
        for (int i = 0; i < 60; i++) {
            Mixed e = new Mixed();
            e.begin();
            e.text = texts[i % texts.length]; e.letter = (char) ('a' + i); e.small = (byte) -i; e.medium = (short) (i * -500);
            e.ratio = i / 7f; e.exact = i / -7d; e.flag = i % 2 == 0; e.type = Work.class; e.other = Thread.currentThread();
            e.wait = i; e.at = 1700000000000L + i;
            e.commit();
        }
        System.gc();
        Thread.sleep(30);
    }
}`)
	path := filepath.Join(dir, "jvm.jfr")
	// The environment and the other processes of this machine are not the test's business.
	j.Run(t, "java", "-XX:StartFlightRecording:settings=profile,jdk.InitialEnvironmentVariable#enabled=false,jdk.SystemProcess#enabled=false,filename="+path, source)
	return path
}

// Package testtools runs the outside programs that the tests check eventgen with.
//
// A test that needs something which is missing is skipped, or fails if CI is set.
// These variables say where things are:
//
//	EVENTGEN_JDKS      the homes of JDKs, as in PATH; by default, that of the jfr in PATH
//	EVENTGEN_CATALOGS  a folder with the JDK's catalogs, jdk8.xml to jdk25.xml
//	EVENTGEN_SETTINGS  a folder with the JDK's .jfc files
//
// With EVENTGEN_REBUILD set, the tests that call [Rebuilds] run too.
package testtools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Missing ends a test that lacks something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Need returns the path of a program.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" in PATH")
	}
	return path
}

// Shared returns the files that match a pattern in the folder that a variable names.
func Shared(t testing.TB, variable, pattern string) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(os.Getenv(variable), pattern))
	if os.Getenv(variable) == "" || len(files) == 0 {
		Missing(t, variable+" to name a folder with "+pattern)
	}
	return files
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns a value that a test cannot go on without.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Contains fails the test unless the text holds all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%.3000s", part, text)
		}
	}
}

// Fails fails the test unless the error holds all the parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	Contains(t, err.Error(), parts...)
}

// Eventually waits for something that another goroutine or process does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until", what)
		}
	}
}

// Try runs a program in dir and returns its standard output. The error holds the rest.
func Try(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), errors.Join(errors.New(cmd.String()), err, errors.New(stderr.String()))
	}
	return stdout.String(), nil
}

// Run is Try for a program that must succeed.
func Run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	out, err := Try(dir, program, args...)
	if err != nil {
		t.Fatalf("%v\n%.3000s", err, out)
	}
	return out
}

// Root returns the folder of eventgen's module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// IsPlain reports whether this is the ordinary run of the tests: not short, with no
// race detector and no build tag.
func IsPlain() bool {
	info, _ := debug.ReadBuildInfo()
	return !testing.Short() && !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-race" || s.Key == "-tags" })
}

// PlainOnly skips, in every other run, a test that would only repeat itself, as one does that
// builds programs of its own, or that needs the full speed.
func PlainOnly(t testing.TB) {
	t.Helper()
	if !IsPlain() {
		t.Skip("this test does not depend on how it was built, and is part of the plain run")
	}
}

// Rebuilds skips a test that compiles much anew, as for another mode or module, unless EVENTGEN_REBUILD is set. Such tests
// are a third of all the time after a change to the runtime. Their names begin with TestRebuilt, by which .ci/run finds them.
func Rebuilds(t testing.TB) {
	t.Helper()
	if !strings.HasPrefix(t.Name(), "TestRebuilt") {
		t.Fatal("no run would find this test by its name")
	}
	if os.Getenv("EVENTGEN_REBUILD") == "" {
		t.Skip("this test needs EVENTGEN_REBUILD=1")
	}
}

// Scale returns the size of a test: full in the plain run, and else reduced.
func Scale(full, reduced int) int {
	if IsPlain() {
		return full
	}
	return reduced
}

// Build compiles a package of this module, and returns the program's path.
func Build(t testing.TB, pkg string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(pkg)+map[string]string{"windows": ".exe"}[runtime.GOOS])
	Run(t, Root(), "go", slices.Concat([]string{"build", "-o", program}, flags, []string{pkg})...)
	return program
}

// SteadyDir is t.TempDir with the same path in each run. Go's build cache goes by the paths of
// source files, so what has not changed there is not compiled again.
func SteadyDir(t testing.TB) string {
	t.Helper()
	parent := filepath.Join(Must(os.UserCacheDir()), "eventgen-test")
	Check(t, os.MkdirAll(parent, 0o700))
	for n := 0; ; n++ {
		dir := filepath.Join(parent, fmt.Sprintf("%x-%d", crc32.ChecksumIEEE([]byte(t.Name())), n))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, os.ErrExist) {
			Check(t, err)
			t.Cleanup(func() { Check(t, os.RemoveAll(dir)) })
			return dir
		}
	}
}

// Write makes a file and its folder, and returns its path.
func Write(t testing.TB, dir, name, contents string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(contents), 0o666)))
	return path
}

// Read returns the contents of a file.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Check(t, err)
	return string(data)
}

// Module is eventgen's, and Scratch that of [NewModule].
const (
	Module  = "github.com/eventgen/eventgen"
	Scratch = Module + "/scratch"
)

// NewModule returns the folder of an empty module that uses this checkout. Its name
// lets it import internal packages.
func NewModule(t testing.TB) string {
	t.Helper()
	dir := SteadyDir(t)
	goMod := strings.Replace(Read(t, Root(), "go.mod"), Module, Scratch, 1)
	Write(t, dir, "go.mod", goMod+"\nrequire "+Module+" v0.0.0\nreplace "+Module+" => \""+filepath.ToSlash(Root())+"\"\n")
	Write(t, dir, "go.sum", Read(t, Root(), "go.sum"))
	return dir
}

// Difference shows the first lines in which two texts differ.
func Difference(got, want string) string {
	g, w := strings.Split(got, "\n"), strings.Split(want, "\n")
	for len(g) > 0 && len(w) > 0 && g[0] == w[0] {
		g, w = g[1:], w[1:]
	}
	return fmt.Sprintf("\ngot  %q\nwant %q", g[:min(3, len(g))], w[:min(3, len(w))])
}

// Equal fails the test unless two values are deeply equal.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\ngot  %.2000s\nwant %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// NoLeaks fails the test if a goroutine that the function starts, or that those
// start, is left blocked for good.
func NoLeaks(t *testing.T, work func()) {
	t.Helper()
	pprof.Do(t.Context(), pprof.Labels("test", t.Name()), func(context.Context) { work() })
	time.Sleep(20 * time.Millisecond) // a goroutine shows as leaked only once it has blocked
	var profile strings.Builder
	Check(t, pprof.Lookup("goroutineleak").WriteTo(&profile, 1))
	for stack := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(stack, strconv.Quote(t.Name())) {
			t.Error("a goroutine has leaked:\n" + stack)
		}
	}
}

// Nested returns a catalog whose event holds so many levels of inline structs, T1
// outermost. The innermost has the given field.
func Nested(levels int, field string) string {
	var text strings.Builder
	text.WriteString(`<Metadata><Event name="Deep">`)
	closing := "</Event>"
	for level := 1; level <= levels; level++ {
		fmt.Fprintf(&text, `<Field name="inner" type="T%d" struct="true"/>%s<Type name="T%[1]d">`, level, closing)
		closing = "</Type>"
	}
	return text.String() + field + "</Type></Metadata>"
}

// Concat returns the contents of files, and of all files in folders, as cat would.
func Concat(t testing.TB, paths ...string) (all []byte) {
	t.Helper()
	for _, path := range paths {
		Check(t, filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				all = append(all, Read(t, path)...)
			}
			return err
		}))
	}
	return all
}

package perfdata

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
)

func TestJstatReadsTheCounters(t *testing.T) {
	events.CounterDepth.Set(-12)
	events.CounterLimit.Set(1 << 40)
	p := tt.Must(publish(t.TempDir(), Options{Name: "tester"}))
	defer p.Close()
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		tt.Contains(t, jdk.Run(t, "jstat", "-J-Djstat.showUnsupported=true", "-snap", "file:"+p.Path()),
			"test.depth=-12\n", "test.limit=1099511627776\n", `sun.rt.javaCommand="tester"`)
	})
}

func TestTheFileIsPrivateLockedAndPutBack(t *testing.T) {
	p := tt.Must(publish(t.TempDir(), Options{Interval: time.Millisecond}))
	info := tt.Must(os.Stat(p.Path()))
	if info.Mode() != 0o600 || info.Size()%int64(os.Getpagesize()) != 0 {
		t.Errorf("the file has mode %v and %d bytes", info.Mode(), info.Size())
	}
	_, err := openLocked(p.Path(), 0)
	tt.Fails(t, err, "locked")
	_, err = Publish(Options{})
	tt.Fails(t, err, "already")

	for _, harm := range []func(string) error{func(path string) error { return os.Truncate(path, 0) }, os.Remove} {
		tt.Check(t, harm(p.Path()))
		tt.Eventually(t, "the file is whole again", func() bool {
			now, err := os.Stat(p.Path())
			return err == nil && now.Size() == info.Size()
		})
	}
	tt.Check(t, p.Close())
	tt.Check(t, p.Close())
	tt.Equal(t, "files after Close", len(tt.Must(os.ReadDir(filepath.Dir(p.Path())))), 0)
}

// prepare returns a root, and the path that the file has under it.
func prepare(t *testing.T) (root, path string) {
	root = t.TempDir()
	p := tt.Must(publish(root, Options{}))
	tt.Check(t, p.Close())
	return root, p.Path()
}

func lock(t *testing.T, path string) {
	file := tt.Must(os.Open(path))
	t.Cleanup(func() { tt.Check(t, file.Close()) })
	tt.Check(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
}

func TestWhatBelongsToOthersIsLeftAlone(t *testing.T) {
	for name, set := range map[string]func(path, other string) error{
		"a link":         func(path, other string) error { return os.Symlink(other, path) },
		"a second name":  func(path, other string) error { return os.Link(other, path) },
		"an open folder": func(path, _ string) error { return os.Chmod(filepath.Dir(path), 0o775) },
		"a linked folder": func(path, other string) error {
			tt.Check(t, os.Remove(filepath.Dir(path)))
			return os.Symlink(filepath.Dir(other), filepath.Dir(path))
		},
		"a lock": func(path, _ string) error {
			lock(t, tt.Write(t, "", path, "theirs"))
			return nil
		},
	} {
		root, path := prepare(t)
		other := tt.Write(t, t.TempDir(), "other", "theirs")
		tt.Check(t, set(path, other))
		if _, err := publish(root, Options{}); err == nil {
			t.Fatalf("%s was accepted", name)
		}
		if data, err := os.ReadFile(path); tt.Read(t, other) != "theirs" || err == nil && string(data) != "theirs" {
			t.Errorf("with %s, a file was changed", name)
		}
	}
}

func TestStaleFilesAreSwept(t *testing.T) {
	const dead = 1 << 30 // above any process id
	root, path := prepare(t)
	dir := filepath.Dir(path)
	stale, locked, alive := tt.Write(t, dir, strconv.Itoa(dead), ""), tt.Write(t, dir, strconv.Itoa(dead+1), ""), tt.Write(t, dir, strconv.Itoa(os.Getppid()), "")
	lock(t, locked)
	tt.Check(t, tt.Must(publish(root, Options{})).Close())
	for path, stays := range map[string]bool{stale: false, locked: true, alive: true} {
		_, err := os.Stat(path)
		tt.Equal(t, path+" stays", err == nil, stays)
	}
}

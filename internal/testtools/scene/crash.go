package scene

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

// Remains are the files that a kill would leave of a recording.
type Remains struct {
	// Buffer is the path of the one in shared memory, and pattern matches those at the recording's place.
	Buffer, pattern string
	files           map[string][]byte
}

// Observe reads them as they are. It returns nil if one has vanished meanwhile.
func Observe(rec *flight.Recording) *Remains {
	o := rec.Options()
	r := &Remains{Buffer: tt.Must(filepath.Glob(filepath.Join(o.BufferDir, "*"+rec.ID()+"*")))[0], pattern: o.Path, files: map[string][]byte{}}
	if o.Path == "" {
		r.pattern = filepath.Join(o.Dir+o.CrashDir, "*")
	}
	for _, path := range append(tt.Must(filepath.Glob(r.pattern)), r.Buffer) {
		var err error
		if r.files[path], err = os.ReadFile(path); err != nil {
			return nil
		}
	}
	return r
}

// Freeze is Observe at a moment at which the recorder writes nothing.
func Freeze(t testing.TB, rec *flight.Recording) (r *Remains) {
	t.Helper()
	tt.Eventually(t, "the files stay the same", func() bool {
		before := r
		r = Observe(rec)
		return before != nil && r != nil && maps.EqualFunc(before.files, r.files, bytes.Equal)
	})
	return r
}

// Restore puts them back, in place of what the recording has made of them, once it has stopped. Files that
// are unchanged stay in place, since a neighbour may have them open.
func (r *Remains) Restore(t testing.TB) {
	t.Helper()
	changed := maps.Clone(r.files)
	for _, path := range tt.Must(filepath.Glob(r.pattern)) {
		if data, had := r.files[path]; had && bytes.Equal(data, tt.Must(os.ReadFile(path))) {
			delete(changed, path)
		} else {
			tt.Check(t, os.Remove(path))
		}
	}
	for path, data := range changed {
		tt.Check(t, os.WriteFile(path, data, 0o600))
	}
}

// Crash ends a recording as a kill would, and returns the path of the buffer that it leaves.
func Crash(t testing.TB, rec *flight.Recording) string {
	t.Helper()
	r := Freeze(t, rec)
	_ = rec.Stop() // a dead process tells of no losses
	r.Restore(t)
	return r.Buffer
}

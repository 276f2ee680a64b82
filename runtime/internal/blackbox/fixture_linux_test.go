package blackbox_test

import (
	"archive/zip"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/view"
	"github.com/eventgen/eventgen/runtime/flight"
)

// Each archive has what one process left that panicked with a Path, a Dir and a ring, on a little-endian
// processor: the buffers, and the three places. It never changes, nor do the events that are expected of it.
func TestTheFrozenBuffersStillRecover(t *testing.T) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		t.Skip("a buffer has the byte order of its host")
	}
	for _, version := range []string{"v1"} {
		archive, dir := tt.Must(zip.OpenReader("testdata/"+version+".zip")), t.TempDir()
		defer archive.Close()
		tt.Check(t, os.CopyFS(dir, archive))
		for _, buffer := range filesIn(filepath.Join(dir, "buffers")) {
			tt.Check(t, os.Chmod(buffer, 0o600))
		}
		t.Setenv("EVENTGEN_BUFFER_DIR", filepath.Join(dir, "buffers"))
		for _, place := range []string{"path.jfr", "dir", "ring"} {
			tt.Must(flight.Recover(filepath.Join(dir, place)))
			printed := ask.Render(t, view.PrintJSON, ask.Open(t, ask.Only(), filepath.Join(dir, place)))
			tt.Equal(t, place+" of "+version, printed, tt.Read(t, "testdata", version+"-"+place+".jsonl"))
		}
	}
}

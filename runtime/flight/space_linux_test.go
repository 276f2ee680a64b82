package flight_test

import (
	"syscall"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/runtime/flight"
)

// usage returns the length of a file, and the disk space that it takes.
func usage(t *testing.T, path string) (length, space int64) {
	t.Helper()
	var stat syscall.Stat_t
	tt.Check(t, syscall.Stat(path, &stat))
	return stat.Size, 512 * stat.Blocks
}

func TestARealVolumeThatIsSmallerThanTheFolder(t *testing.T) {
	checkSmallVolume(t, flight.Options{Dir: tt.Mount(t, "size=1m")})
}

func TestAQuietFileTakesNoSpaceAhead(t *testing.T) {
	path := tempPath(t)
	rec := start(t, flight.Options{Path: path})
	commitNumbers(0, 10)
	dump(t, rec) // ends the first chunk
	commitNumbers(10, 20)
	tt.Check(t, rec.Flush())
	if length, space := usage(t, path); space > length/2 {
		t.Errorf("the file has a length of %d, and takes %d", length, space)
	}
}

func TestABusyFileGivesBackTheSpaceThatItTookAhead(t *testing.T) {
	const chunkSize, n = 256 << 10, 200_000
	options := flight.Options{Path: tempPath(t), ChunkSize: chunkSize}
	rec := start(t, options)
	commitNumbers(0, n)
	tt.Check(t, rec.Stop())
	if length, space := usage(t, options.Path); space > length+chunkSize/4 {
		t.Errorf("the file has a length of %d, and takes %d", length, space)
	}
	tt.Equal(t, "events", len(numbers(t, onDisk(options))), n)
}

package flight

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/blackbox"
	"github.com/eventgen/eventgen/runtime/internal/disk"
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/internal/store"
)

// Recover finishes the recordings that dead processes have left in shared memory for a Path, a Dir or a
// CrashDir, or for any of those below a folder. It returns the files that have their ends: none if nothing awaits
// recovery. [Start] does the same for its own place.
//
// It needs neither the dead program nor its catalog, but must run as the same user and see the same shared memory. It leaves
// running processes alone, after half a second's wait for one at that path, which may have just been killed. It is safe to kill, or
// to run beside another. A buffer that it cannot recover stays, and is named in the error.
func Recover(path string) (files []string, err error) {
	const patience = time.Minute
	place, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	for _, rescue := range rescuesAt(place) {
		rescue.Lingering = 500 * time.Millisecond
		more, failed := rescue.Recover(place, false, patience)
		files, err = append(files, more...), errors.Join(err, failed)
	}
	if err == nil && files == nil {
		_, err = os.Stat(path) // so that a slip in the name is not taken for all being well
	}
	return files, err
}

// Unrecovered returns how many recordings await [Recover] of a path.
func Unrecovered(path string) (recordings int) {
	if place, err := filepath.Abs(path); err == nil {
		for _, rescue := range rescuesAt(place) {
			recordings += rescue.Count(place)
		}
	}
	return recordings
}

func rescuesAt(place string) []*blackbox.Rescue {
	volume := &disk.Volume{System: disk.Native{}}
	return rescuesFor(volume, bufferDirOr(""), store.BufferDirsAt(volume, place, true))
}

// rescuesFor returns one for each folder in which a place may have buffers: a BufferDir, those that its files name, and the default.
func rescuesFor(volume *disk.Volume, bufferDir string, named []string) (rescues []*blackbox.Rescue) {
	dirs := append(named, filepath.Clean(bufferDir), shm.DefaultDir)
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if dir != off {
			rescues = append(rescues, &blackbox.Rescue{Volume: volume, Dir: dir})
		}
	}
	return rescues
}

package shm

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// DefaultDir is the system's shared memory.
const DefaultDir = "/dev/shm"

// ErrNotInMemory is the error for a folder on a disk, where a page that is being written back would stall a commit.
var ErrNotInMemory = errors.New("is not on tmpfs")

// A File is the file of this process. Its methods are safe to call from any goroutine.
type File struct {
	Path string

	mu      sync.Mutex
	file    *os.File // nil once it is removed
	header  header
	cells   map[Name]*cell
	offsets map[*sys.Region]int64
	// takesOutput says that the room after the file's end is kept for the text of a crash.
	takesOutput bool
}

type cell struct {
	serial uint64
	turns  [2]struct{ offset, room int64 }
}

// Create makes a file for a recording with an id and a place, under a name that nobody can foresee.
func Create(dir, id, place string) (*File, error) {
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, prefix+id+"-"+digest(place)+"-"+strings.ToLower(rand.Text())+suffix)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, file: file, cells: map[Name]*cell{}, offsets: map[*sys.Region]int64{}}
	f.header = header{magic: magic, version: Version, first: pageSize, end: pageSize}
	if err = lockAsOwner(file); err == nil {
		err = f.writeHeader()
	}
	if err != nil {
		f.Remove()
		return nil, err
	}
	return f, nil
}

// checkFolder makes the folder if it is missing, and would be in shared memory.
func checkFolder(dir string) error {
	space, err := Space(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && dir != DefaultDir && parent != dir && checkFolder(parent) == nil {
		return os.MkdirAll(dir, 0o700)
	}
	if err == nil && !space.IsMemory {
		return fmt.Errorf("%s %w", dir, ErrNotInMemory)
	}
	return err
}

// A Capacity describes a file system.
type Capacity struct {
	IsMemory bool
	Free     int64
}

// Share returns the most that a process may have, if it has so much already.
func (c Capacity) Share(held int64) int64 { return (c.Free + held) / 4 }

var pageSize = int64(os.Getpagesize())

func (f *File) writeHeader() error {
	_, err := f.file.WriteAt(sys.BytesOf(&f.header), 0)
	return err
}

// checkShare fails if the file may not take so many more bytes.
func (f *File) checkShare(more int64) error {
	if f.file == nil {
		return os.ErrClosed
	}
	space, held, err := spaceAround(f.file)
	if err == nil && held+more > space.Share(held) {
		err = fmt.Errorf("%s has %d KiB free, and the buffers may take a quarter of that, but need %d KiB", filepath.Dir(f.Path), (space.Free+held)>>10, (held+more+1023)>>10)
	}
	return err
}

// allocate gives pages to a stretch of the file.
func (f *File) allocate(offset, size int64) error {
	if err := f.checkShare(size); err != nil {
		return err
	}
	return allocate(f.file, offset, size)
}

// extend adds an extent whose body lies so far after its head. fill gives that its pages, at an offset in the file.
func (f *File) extend(name Name, body, size int64, fill func(offset int64) error) error {
	if f.file == nil {
		return os.ErrClosed
	}
	at, head := f.header.end, extentHead{Name: name, body: body, size: (body + size + pageSize - 1) / pageSize * pageSize}
	head.checksum = head.sum()
	defer f.keepRoomForOutput()
	// The file never gets shorter, since Go's runtime may be appending the text of a crash just now.
	err := lengthen(f.file, at+head.size)
	if err == nil {
		err = fill(at + body)
	}
	if err == nil {
		_, err = f.file.WriteAt(sys.BytesOf(&head), at)
	}
	if err != nil {
		punch(f.file, at, head.size)
		return err
	}
	f.header.end += head.size
	return f.writeHeader()
}

// Map adds an extent of zeros. If it is sparse, each part of it needs Fill before it is touched.
func (f *File) Map(name Name, size int, isSparse bool) (region *sys.Region, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err = f.extend(name, pageSize, int64(size), func(offset int64) (err error) {
		if region, err = mapFile(f.file, offset, size); err != nil {
			return err
		}
		if f.offsets[region] = offset; isSparse {
			return nil
		}
		if err := f.checkShare(int64(size)); err != nil {
			return err
		}
		populate(region.Bytes)
		return allocate(f.file, offset, int64(size))
	})
	if err != nil && region != nil {
		delete(f.offsets, region)
		Detach(region) // or it would keep the file alive
		return nil, err
	}
	return region, err
}

func (f *File) offsetOf(region *sys.Region, part []byte) int64 {
	return f.offsets[region] + int64(uintptr(unsafe.Pointer(&part[0]))-uintptr(unsafe.Pointer(&region.Bytes[0])))
}

// Fill gives pages to a part of a sparse extent.
func (f *File) Fill(region *sys.Region, part []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.allocate(f.offsetOf(region, part), int64(len(part)))
}

// Empty takes them back.
func (f *File) Empty(region *sys.Region, part []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		punch(f.file, f.offsetOf(region, part), int64(len(part)))
	}
}

// Put replaces the contents of a cell. After an error, or a kill, it has either those or the ones before.
func (f *File) Put(name Name, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		return os.ErrClosed
	}
	c := cmp.Or(f.cells[name], new(cell))
	f.cells[name] = c
	// Both turns get their room at once, since there may be none by the next time.
	for i, size := 0, cellHeadSize+int64(len(data)); i < len(c.turns); i++ {
		if turn := &c.turns[i]; turn.room < size {
			room := max(size+size/2, pageSize-extentHeadSize)
			var body int64
			if err := f.extend(name, extentHeadSize, room, func(offset int64) error { body = offset; return f.allocate(offset, room) }); err != nil {
				return err
			}
			turn.offset, turn.room = body, room
		}
	}
	head := cellHead{serial: c.serial + 1, size: uint64(len(data))}
	head.checksum = head.sum(data)
	if _, err := f.file.WriteAt(append(sys.BytesOf(&head), data...), c.turns[c.serial%2].offset); err != nil {
		return err
	}
	c.serial++
	return nil
}

// MarkSpilled notes that something is missing from the file for lack of room.
func (f *File) MarkSpilled() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil && f.header.spilled == 0 {
		f.header.spilled = 1
		_ = f.writeHeader() // its page is there
	}
}

// Output returns a file for debug.SetCrashOutput, which the caller closes. It appends to this one.
func (f *File) Output() (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		return nil, os.ErrClosed
	}
	f.takesOutput = true
	f.keepRoomForOutput()
	return os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|noFollow, 0)
}

// keepRoomForOutput gives pages to what follows the file's end, which lies past the last extent if one has been refused.
func (f *File) keepRoomForOutput() {
	if !f.takesOutput {
		return
	}
	if info, err := f.file.Stat(); err == nil {
		_ = allocate(f.file, max(f.header.end, info.Size()), 64<<10) // the text may find room all the same
	}
}

// IsDeleted reports whether somebody else has removed the file.
func (f *File) IsDeleted() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.file != nil && !hasName(f.file)
}

// Remove deletes the file. Its pages go once all its regions are detached.
func (f *File) Remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_, _ = os.Remove(f.Path), f.file.Close() // or a later Start takes it for a crash
		f.file, f.offsets = nil, nil
	}
}

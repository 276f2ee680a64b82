package shm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// An Entry is something that has the name of a buffer file.
type Entry struct {
	Path string
	// ID is that of its recording.
	ID     string
	digest string
}

// MayBeOf is false if the recording had another place.
func (e Entry) MayBeOf(place string) bool { return e.digest == digest(place) }

// List returns those in a folder. One that cannot be read has none.
func List(dir string) (entries []Entry) {
	found, _ := os.ReadDir(dir)
	for _, e := range found {
		if rest, ok := strings.CutPrefix(e.Name(), prefix); ok && strings.HasSuffix(rest, suffix) {
			id, rest, _ := strings.Cut(rest, "-")
			digest, _, _ := strings.Cut(rest, "-")
			entries = append(entries, Entry{filepath.Join(dir, e.Name()), id, digest})
		}
	}
	return entries
}

// Has reports whether a folder has an entry for a recording.
func Has(dir, id string) bool {
	return slices.ContainsFunc(List(dir), func(e Entry) bool { return e.ID == id })
}

var (
	// ErrInUse says that the owner of a file lives.
	ErrInUse = errors.New("its process is running")
	// ErrDamaged says that a file is not as an owner could have left it.
	ErrDamaged = errors.New("it is damaged, and will be deleted once it is an hour old")
)

// A Leftover is the open file of a process that has died.
type Leftover struct {
	Entry
	// Info is as of Open.
	Info fs.FileInfo
	file *os.File
}

// Open fails unless the entry is a private file of this user, with no other name, whose owner has died.
func (e Entry) Open() (*Leftover, error) {
	info, err := os.Lstat(e.Path)
	if err == nil {
		err = checkTrust(info)
	}
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(e.Path, os.O_RDWR|noFollow, 0)
	if err != nil {
		return nil, err
	}
	// Another file may have taken the name since.
	if info, err = file.Stat(); err == nil {
		err = checkTrust(info)
	}
	if err == nil {
		err = checkOwnerIsDead(file)
	}
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return &Leftover{e, info, file}, nil
}

// Close also ends the caller's turn.
func (l *Leftover) Close() { _ = l.file.Close() } // writes to memory have no late errors

// TakeTurn keeps all others from recovering or deleting the file, and reports false if one is at it, or has deleted it.
// It waits so long for the other to finish.
func (l *Leftover) TakeTurn(patience time.Duration) bool {
	return stall.Poll(patience, func() bool { return lockTurn(l.file) }) && !l.IsGone()
}

// IsGone reports whether the file has been deleted.
func (l *Leftover) IsGone() bool { return !hasName(l.file) }

// Remove deletes the file, in the caller's turn.
func (l *Leftover) Remove() error { return os.Remove(l.Path) }

// setAside is a bit of the mode that means nothing else for a file.
const setAside = fs.ModeSticky

// SetAside frees the pages that hold only zeros, and marks the file, in the caller's turn.
func (l *Leftover) SetAside() {
	const step = 32 << 10
	if l.Info.Mode()&setAside != 0 {
		return
	}
	data, zeros, used := make([]byte, step), make([]byte, step), int64(0)
	for at, more := nextData(l.file, 0); more; at, more = nextData(l.file, at+step) {
		if n, _ := l.file.ReadAt(data, at); !bytes.Equal(data[:n], zeros[:n]) {
			punch(l.file, used, at-used)
			used = at + step
		}
	}
	punch(l.file, used, l.Info.Size()-used)
	_ = os.Chtimes(l.Path, time.Time{}, l.Info.ModTime()) // or it stays longer
	_ = l.file.Chmod(l.Info.Mode() | setAside)            // or it is read again
}

// AsSetAside describes a trusted file that has that mark, and is otherwise nil. It is much quicker than Open.
func (e Entry) AsSetAside() fs.FileInfo {
	if info, err := os.Lstat(e.Path); err == nil && info.Mode()&setAside != 0 && checkTrust(info) == nil {
		return info
	}
	return nil
}

// Contents returns those of the file.
func (l *Leftover) Contents() (*Contents, error) { return Read(l.file, l.Info.Size()) }

// Contents are the extents of a file.
type Contents struct {
	// Spilled is as [File.MarkSpilled] left it.
	Spilled bool
	// Extents has the bodies, by name and in order.
	Extents map[Name][]*io.SectionReader
	// rest is what follows them.
	rest *io.SectionReader
}

// Output returns what Go's runtime wrote as it crashed, up to a limit.
func (c *Contents) Output() string {
	const limit = 32 << 20
	var text []byte
	// If the process died while the file grew, the text lies among zeros, or after an extent that was not yet counted.
	var head extentHead
	at, piece := int64(0), make([]byte, 64<<10)
	if _, err := c.rest.ReadAt(sys.BytesOf(&head), 0); err == nil && head.checksum == head.sum() {
		at = extentHeadSize
	}
	for n := len(piece); n == len(piece) && len(text) < limit; at += int64(n) {
		n, _ = c.rest.ReadAt(piece, at) // what can be read is of use
		text = append(text, bytes.Trim(piece[:n], "\x00")...)
	}
	return strings.ReplaceAll(string(text), "\x00", "")
}

// Read finds the extents of a file.
func Read(file io.ReaderAt, size int64) (*Contents, error) {
	var h header
	if _, err := file.ReadAt(sys.BytesOf(&h), 0); err != nil || h.magic != magic {
		return nil, ErrDamaged
	}
	if h.version != Version {
		return nil, fmt.Errorf("it has format %d, which takes a later eventgen", h.version)
	}
	// The file of an owner that died just after writing the header is shorter than a page.
	if h.first <= 0 || h.first > h.end || h.end > size && h.end != h.first {
		return nil, ErrDamaged
	}
	c := &Contents{Spilled: h.spilled != 0, Extents: map[Name][]*io.SectionReader{}, rest: io.NewSectionReader(file, h.end, max(0, size-h.end))}
	for at := h.first; at < h.end; {
		var head extentHead
		_, err := file.ReadAt(sys.BytesOf(&head), at)
		if err != nil || head.checksum != head.sum() || head.body < extentHeadSize || head.body > head.size || head.size > h.end-at {
			return nil, ErrDamaged
		}
		c.Extents[head.Name] = append(c.Extents[head.Name], io.NewSectionReader(file, at+head.body, head.size-head.body))
		at += head.size
	}
	return c, nil
}

// Cell returns the last contents of a cell that are whole, or nil. A kill can spoil only one write, and only
// one that spans pages. Anything else is damage.
func (c *Contents) Cell(name Name) (latest []byte, err error) {
	var serial uint64
	const leastPage = 4096
	wasTorn := false
	for _, body := range c.Extents[name] {
		var head cellHead
		if _, err := body.ReadAt(sys.BytesOf(&head), 0); err != nil || head.size > uint64(body.Size()-cellHeadSize) {
			return nil, ErrDamaged
		}
		data := make([]byte, head.size)
		switch n, _ := body.ReadAt(data, cellHeadSize); {
		case head == cellHead{}:
		case n < len(data) || head.checksum != head.sum(data):
			if wasTorn || extentHeadSize+cellHeadSize+int64(len(data)) <= leastPage {
				return nil, ErrDamaged
			}
			wasTorn = true
		case head.serial > serial:
			serial, latest = head.serial, data
		}
	}
	return latest, nil
}

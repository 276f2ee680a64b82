package blackbox

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	_ "github.com/eventgen/eventgen/runtime/event" // for the built-in types
	"github.com/eventgen/eventgen/runtime/internal/shm"
	"github.com/eventgen/eventgen/runtime/jfr"
)

// A specimen is a buffer file. It is mostly zeros, so only the lines that are not get changed.
type specimen struct {
	file  []byte
	lines []int
}

const lineSize = 64

func newSpecimen() (s specimen) {
	archive := tt.Must(zip.OpenReader("testdata/v1.zip"))
	defer archive.Close()
	for _, name := range tt.Must(fs.Glob(archive, "buffers/*")) {
		if file := tt.Must(fs.ReadFile(archive, name)); bytes.Contains(file, []byte(jfr.InMemory+"\x11/tmp/fixture/ring")) {
			s.file = file
		}
	}
	for at := 0; at+lineSize <= len(s.file); at += lineSize {
		if bytes.Count(s.file[at:at+lineSize], []byte{0}) < lineSize {
			s.lines = append(s.lines, at)
		}
	}
	return s
}

// recoverWith takes changes of four bytes each: two for a line, one for a place in it and one for a value.
func (s specimen) recoverWith(t *testing.T, changes []byte) bool {
	for change := range slices.Chunk(changes[:len(changes)&^3], 4) {
		at := s.lines[(int(change[0])<<8|int(change[1]))%len(s.lines)] + int(change[2])%lineSize
		defer func(before byte) { s.file[at] = before }(s.file[at])
		s.file[at] = change[3]
	}
	contents, err := shm.Read(bytes.NewReader(s.file), int64(len(s.file)))
	return err == nil && recoverContents(t, contents)
}

// recoverContents fails the test if a recovery that succeeds has written what cannot be read. It reports whether it has succeeded.
func recoverContents(t *testing.T, contents *shm.Contents) bool {
	identity, err := readIdentity(contents)
	if err != nil {
		return false
	}
	w, err := readWreck(contents, identity, time.Time{})
	var written bytes.Buffer
	if err != nil || w == nil || w.writeAll(&written) != nil {
		return false
	}
	for _, err := range jfr.Events(&written) {
		tt.Check(t, err)
	}
	return true
}

func TestADamagedBufferGivesAnErrorOrASoundRecording(t *testing.T) {
	s, r := newSpecimen(), rand.NewChaCha8([32]byte{15})
	tt.Equal(t, "the sound buffer is recovered", s.recoverWith(t, nil), true)
	outcomes := map[bool]int{}
	for range tt.Scale(300, 30) {
		changes := make([]byte, 4)
		tt.Must(r.Read(changes))
		outcomes[s.recoverWith(t, changes)]++
	}
	tt.Equal(t, "kinds of outcome", len(outcomes), 2)
}

func FuzzBuffer(f *testing.F) {
	s := newSpecimen()
	f.Add([]byte{0, 1, 2, 3, 4, 5, 6, 7})
	f.Fuzz(func(t *testing.T, changes []byte) { s.recoverWith(t, changes) })
}

// FuzzCells changes what the checksums of a file would keep from its readers.
func FuzzCells(f *testing.F) {
	s := newSpecimen()
	contents := tt.Must(shm.Read(bytes.NewReader(s.file), int64(len(s.file))))
	for name := range contents.Extents {
		if name.Kind >= identityCell {
			f.Add(name.Kind, name.Index, tt.Must(contents.Cell(name)))
		}
	}
	f.Fuzz(func(t *testing.T, kind, index uint32, data []byte) {
		changed := *contents
		changed.Extents = maps.Clone(contents.Extents)
		changed.Extents[shm.Name{Kind: kind, Index: index}] = []*io.SectionReader{cellOf(data)}
		recoverContents(t, &changed)
	})
}

// cellOf returns the body of an extent that holds a cell.
func cellOf(data []byte) *io.SectionReader {
	head := binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint64(nil, 1), uint64(len(data)))
	sum := crc32.ChecksumIEEE(slices.Concat(head, make([]byte, 8), data))
	body := append(binary.NativeEndian.AppendUint64(head, uint64(sum)), data...)
	return io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
}

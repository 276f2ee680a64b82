package fileset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A packing is a format of compression, known by the bytes that open it.
type packing struct {
	magic string
	// open is nil for zip, which holds many files.
	open func(io.Reader) (io.ReadCloser, error)
}

// packingOf returns nil for a file that is not packed. Its table is no variable of the
// package, so that a program which reads no recording links only what the decoders
// initialize.
func packingOf(opening []byte) *packing {
	openZstd := func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r)
		return decoder.IOReadCloser(), err
	}
	openLZ4 := func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil }
	for _, format := range []packing{
		{"\x1f\x8b", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
		{"\x28\xb5\x2f\xfd", openZstd},
		{"\x50\x2a\x4d\x18", openZstd}, // the skippable frame with which pzstd begins
		{"\x04\x22\x4d\x18", openLZ4},
		{"\x02\x21\x4c\x18", openLZ4}, // its legacy frame
		{"PK\x03\x04", nil},
	} {
		if bytes.HasPrefix(opening, []byte(format.magic)) {
			return &format
		}
	}
	return nil
}

// OpeningSize is how many bytes [IsRecording] wants to see.
const OpeningSize = 8

// IsRecording reports whether a file that opens with these bytes is a recording, or
// is packed and so may hold some.
func IsRecording(opening []byte) bool {
	return bytes.HasPrefix(opening, []byte("FLR\x00")) || packingOf(opening) != nil
}

// peek returns the opening of a stream, and a reader of all of it.
func peek(r io.Reader) (io.Reader, []byte) {
	buffered := bufio.NewReaderSize(r, OpeningSize)
	opening, _ := buffered.Peek(OpeningSize) // reading on meets the end, or the error, again
	return buffered, opening
}

// The limits on unpacking. Recordings shrink by up to about ten times, but a killed
// process leaves reserved room, which shrinks to nothing.
const (
	freeUnpacked = 256 << 20
	maxRatio     = 100
	maxLayers    = 4
)

// A budget is what one file may still unpack to, with all the files within it.
type budget struct {
	bytes  int64
	layers int
}

func newBudget(packed int64) *budget { return &budget{freeUnpacked + maxRatio*packed, maxLayers} }

func (f *finder) unpack(s *source, format *packing, data *io.SectionReader, b *budget) error {
	if b.layers == 0 {
		return fmt.Errorf("%s: it is packed past the limit of %d layers: unpack it by hand", s.name, maxLayers)
	}
	b.layers--
	defer func() { b.layers++ }()
	if format.open != nil {
		return f.addPacked(s, b, func() (io.ReadCloser, error) { return format.open(bufio.NewReaderSize(data, 64<<10)) })
	}
	archive, err := zip.NewReader(data, data.Size())
	if archive == nil {
		f.cannotUnpack(s, err)
		return nil
	}
	before := f.found
	for _, member := range archive.File {
		const encrypted = 1
		switch within := (&source{name: s.name + "/" + member.Name, listed: true}); {
		case member.FileInfo().IsDir():
		case member.Flags&encrypted != 0:
			f.cannotUnpack(within, errors.New("it needs a password: unpack it by hand"))
		default:
			if err := f.addPacked(within, b, member.Open); err != nil {
				return err
			}
		}
	}
	if f.found == before {
		f.cannotUnpack(s, errors.New("it holds no recording"))
	}
	return nil
}

// addPacked takes what can be unpacked of a file, even if that is cut short. Of a file
// that is no recording it unpacks only the opening.
func (f *finder) addPacked(s *source, b *budget, open func() (io.ReadCloser, error)) error {
	packed, err := open()
	if err != nil {
		f.cannotUnpack(s, err)
		return nil
	}
	defer packed.Close()
	unpacked := &endsAtDamage{r: packed}
	r, opening := peek(unpacked)
	data := io.NewSectionReader(bytes.NewReader(opening), 0, int64(len(opening)))
	if IsRecording(opening) {
		data, err = f.spool.add(io.LimitReader(r, b.bytes+1))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	b.bytes -= data.Size()
	if b.bytes < 0 {
		return fmt.Errorf("%s: it unpacks past the limit of 256 MiB plus %d times its size: unpack it by hand", s.name, maxRatio)
	}
	if unpacked.damage != nil {
		// What begins as a recording is expected to be one, whatever its name.
		f.cannotUnpack(&source{name: s.name, listed: s.listed && !IsRecording(opening)}, unpacked.damage)
		if data.Size() == 0 {
			return nil
		}
	}
	return f.add(&source{name: s.name, data: data, listed: s.listed}, data, b)
}

func (f *finder) cannotUnpack(s *source, err error) {
	if s.isExpected() {
		f.cannotRead(s.name, fmt.Errorf("unpacking: %w", err))
	} else {
		f.skip(s.name, err.Error())
	}
}

// endsAtDamage turns a decoder's error into the end of the stream, and keeps it. An
// error in copying is then one of the spool.
type endsAtDamage struct {
	r      io.Reader
	damage error
}

func (e *endsAtDamage) Read(b []byte) (int, error) {
	if e.damage != nil {
		return 0, io.EOF
	}
	n, err := e.r.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		e.damage, err = err, io.EOF
	}
	return n, err
}

// A spool is one temporary file for all that was unpacked or piped in, since chunks are
// read in any order and some twice.
type spool struct {
	file *os.File
	size int64
	// named says that the file must still be removed.
	named bool
}

func (s *spool) add(r io.Reader) (*io.SectionReader, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "eventgen-")
		if err != nil {
			return nil, err
		}
		// Where an open file can lose its name, not even a kill leaves it behind.
		s.file, s.named = file, os.Remove(file.Name()) != nil
	}
	n, err := io.CopyBuffer(io.NewOffsetWriter(s.file, s.size), io.LimitReader(r, 1<<62), make([]byte, 256<<10))
	s.size += n
	return io.NewSectionReader(s.file, s.size-n, n), err
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	s.file = nil
	return err
}

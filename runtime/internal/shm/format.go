package shm

import (
	"hash/crc32"
	"strconv"
	"unsafe"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// Version is that of the stored format: of the structs here, and of all that others put in extents. They
// are in the processor's byte order, since a file never leaves its host.
const Version = 1

// A file's name has these around a recording's id, the digest of its place and a random part, with hyphens between those.
const prefix, suffix = "eventgen-", ".buffer"

var magic = [16]byte([]byte("eventgen buffers"))

type header struct {
	magic   [16]byte
	version uint32
	// spilled is 1 once the owner has found no room for something.
	spilled uint32
	// first and end are the offsets between which extents lie.
	first, end int64
}

// A Name says what an extent holds. Its numbers are the caller's, and several extents may have the same.
type Name struct{ Kind, Index uint32 }

// An extentHead opens an extent. Its offsets count from there.
type extentHead struct {
	Name
	body, size int64
	checksum   uint64
}

// A cellHead opens the body of a cell. A cell has two extents that take turns, so one is whole at any time.
type cellHead struct {
	serial, size, checksum uint64
}

const extentHeadSize, cellHeadSize = int64(unsafe.Sizeof(extentHead{})), int64(unsafe.Sizeof(cellHead{}))

func digest(place string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(place))), 16)
}

func (h extentHead) sum() uint64 {
	h.checksum = 0
	return uint64(crc32.ChecksumIEEE(sys.BytesOf(&h)))
}

func (h cellHead) sum(data []byte) uint64 {
	h.checksum = 0
	return uint64(crc32.Update(crc32.ChecksumIEEE(sys.BytesOf(&h)), crc32.IEEETable, data))
}

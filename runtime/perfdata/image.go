package perfdata

import (
	"encoding/binary"
	"os"
	"strings"
	"time"

	"github.com/eventgen/eventgen/runtime/counter"
)

// An image is the contents of a PerfData file of version 2.0: a prologue, and an
// entry for each name.
type image struct {
	data    []byte
	entries int
	// numbers holds the sources of each value, by its offset. Two catalogs may
	// declare one name, and their counts are then added.
	numbers map[int][]func() int64
}

const prologueSize, entryHeaderSize = 32, 20

var order = binary.LittleEndian

// The codes of units and variabilities are their places here, counting from 1.
const (
	unitNames        = "none bytes ticks events string hertz"
	variabilityNames = "constant monotonic variable"
)

func code(names, name string) byte {
	before, _, _ := strings.Cut(names, name)
	return byte(1 + strings.Count(before, " "))
}

func newImage(program string, counters []counter.Info) *image {
	m := &image{data: make([]byte, prologueSize), numbers: map[int][]func() int64{}}
	start := time.Now()
	// A first digit of 0 says that tools cannot attach. An empty text would not.
	m.text("sun.rt.jvmCapabilities", strings.Repeat("0", 64))
	m.text("sun.rt.javaCommand", program)
	m.text("java.rt.vmArgs", "")
	m.text("java.rt.vmFlags", "")
	offsets := map[string]int{}
	number := func(name, units, variability string, value func() int64) {
		if offsets[name] == 0 {
			offsets[name] = m.entry(name, 0, units, variability, make([]byte, 8))
		}
		m.numbers[offsets[name]] = append(m.numbers[offsets[name]], value)
	}
	number("sun.rt.createVmBeginTime", "none", "constant", start.UnixMilli)
	number("sun.os.hrt.frequency", "hertz", "constant", time.Second.Nanoseconds)
	number("sun.os.hrt.ticks", "ticks", "monotonic", func() int64 { return int64(time.Since(start)) })
	for _, c := range counters {
		number(c.Name, c.Units, c.Variability, c.Value)
	}

	const littleEndian, major, minor, ready = 1, 2, 0, 1
	copy(m.data, []byte{0xca, 0xfe, 0xc0, 0xc0, littleEndian, major, minor, ready})
	order.PutUint32(m.data[8:], uint32(len(m.data)))
	order.PutUint32(m.data[24:], prologueSize)
	order.PutUint32(m.data[28:], uint32(m.entries))
	// Tools that find the file by process id want whole pages, and zeros end the list.
	m.data = pad(append(m.data, 0), os.Getpagesize())
	return m
}

func pad(b []byte, multiple int) []byte { return append(b, make([]byte, -len(b)&(multiple-1))...) }

func (m *image) text(name, value string) {
	m.entry(name, len(value)+1, "string", "constant", append([]byte(value), 0))
}

// entry returns the offset of the value. capacity is 0 for a number.
func (m *image) entry(name string, capacity int, units, variability string, value []byte) int {
	const supported = 1
	kind := byte('J')
	if capacity > 0 {
		kind = 'B'
	}
	e := pad(append(append(make([]byte, entryHeaderSize), name...), 0), 8)
	valueOffset := len(e)
	e = pad(append(e, value...), 8)
	order.PutUint32(e, uint32(len(e)))
	order.PutUint32(e[4:], entryHeaderSize)
	order.PutUint32(e[8:], uint32(capacity))
	copy(e[12:], []byte{kind, supported, code(unitNames, units), code(variabilityNames, variability)})
	order.PutUint32(e[16:], uint32(valueOffset))
	valueOffset += len(m.data)
	m.data, m.entries = append(m.data, e...), m.entries+1
	return valueOffset
}

// refresh returns the contents with the values of this moment.
func (m *image) refresh() []byte {
	for offset, sources := range m.numbers {
		var sum int64
		for _, value := range sources {
			sum += value()
		}
		order.PutUint64(m.data[offset:], uint64(sum))
	}
	return m.data
}

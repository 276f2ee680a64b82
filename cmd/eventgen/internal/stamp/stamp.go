// Package stamp adds SystemTap's notes to a linked Go program, for the probes that
// package usdt has left in it.
package stamp

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eventgen/eventgen/runtime/usdt"
)

var order = binary.LittleEndian

// A Probe is one that was found.
type Probe struct {
	// Name reads "provider:name".
	Name string
	// Arguments are the operands in the note.
	Arguments []string

	offset    int // of the usdt.Probe in the file
	semaphore uint64
}

// A machine is what differs between processors.
type machine struct {
	// site is a no-op and a return.
	site []byte
	// operand is an offset from the register that points at the arguments.
	operand string
	// relative is the relocation that a position-independent program has for a pointer.
	relative uint32
}

var machines = map[elf.Machine]machine{
	elf.EM_X86_64:  {[]byte{0x90, 0xc3}, "%d(%%rax)", uint32(elf.R_X86_64_RELATIVE)},
	elf.EM_AARCH64: {[]byte{0x1f, 0x20, 0x03, 0xd5, 0xc0, 0x03, 0x5f, 0xd6}, "[x0, %d]", uint32(elf.R_AARCH64_RELATIVE)},
}

// Stamp returns the program with notes for its probes. A program that has them
// comes back as it is.
func Stamp(original []byte) ([]byte, []Probe, error) {
	file, err := elf.NewFile(bytes.NewReader(original))
	if err != nil {
		return nil, nil, errors.New("it is not an ELF file: probes work on Linux only")
	}
	m, ok := machines[file.Machine]
	if !ok || file.Class != elf.ELFCLASS64 || file.ByteOrder != order {
		return nil, nil, fmt.Errorf("it is for %v: probes work on amd64 and arm64 only", file.Machine)
	}
	p := &program{File: file, machine: m, data: slices.Clone(original)}
	probes, err := p.probes()
	if err != nil {
		return nil, nil, err
	}
	table, ok := p.table()
	switch {
	case len(probes) == 0 || !ok:
		return nil, nil, errors.New(`it has no probes: they take an event with probe="name" that the program commits, and a build without the tags purego and eventgen_off`)
	case len(probes) > usdt.Sites:
		return nil, nil, fmt.Errorf("it has %d probes; the limit is %d", len(probes), usdt.Sites)
	}
	var base uint64
	if s := file.Section(baseSection); s != nil { // from C code with probes of its own
		base = s.Addr
	}
	var notes []byte
	for i, probe := range probes {
		order.PutUint64(p.data[probe.offset+siteField:], uint64(i+1))
		notes = appendNote(notes, probe, table+uint64(i*len(m.site)), base)
	}
	if err := p.addNotes(notes); err != nil {
		return nil, nil, err
	}
	return p.data, probes, nil
}

func appendNote(b []byte, p Probe, site, base uint64) []byte {
	const owner, noteType = "stapsdt\x00", 3
	var body []byte
	for _, address := range []uint64{site, base, p.semaphore} {
		body = order.AppendUint64(body, address)
	}
	body = append(body, strings.Replace(p.Name, ":", "\x00", 1)+"\x00"+strings.Join(p.Arguments, " ")+"\x00"...)
	for _, word := range []int{len(owner), len(body), noteType} {
		b = order.AppendUint32(b, uint32(word))
	}
	return pad(append(append(b, owner...), body...), 4)
}

func pad(b []byte, multiple int) []byte { return append(b, make([]byte, -len(b)&(multiple-1))...) }

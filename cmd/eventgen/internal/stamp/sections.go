package stamp

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	noteSection = ".note.stapsdt"
	// gdb lists no probes without baseSection.
	baseSection = ".stapsdt.base"
	// bpftrace works out a semaphore's place in the file from the address and offset of
	// probesSection, which any section of the same segment will serve for. It must
	// come before noteSection.
	probesSection = ".probes"
)

// addNotes appends the notes, the sections' names and their headers to the file.
// Nothing new is loaded and nothing overlaps, so strip leaves the program sound.
func (p *program) addNotes(notes []byte) error {
	existing := p.contents(p.Section(noteSection))
	if bytes.Contains(existing, notes) {
		return nil
	}
	var header elf.Header64
	if _, err := binary.Decode(p.data, order, &header); err != nil {
		return err
	}
	headers := make([]elf.Section64, len(p.Sections))
	if _, err := binary.Decode(p.data[header.Shoff:], order, headers); err != nil || int(header.Shstrndx) >= len(headers) {
		return errors.New("its section headers are damaged")
	}
	names := slices.Clone(p.contents(p.Sections[header.Shstrndx]))
	nameOf := func(name string) uint32 {
		names = append(names, name+"\x00"...)
		return uint32(len(names) - len(name) - 1)
	}
	indexOf := func(name string) int {
		return slices.IndexFunc(p.Sections, func(s *elf.Section) bool { return s.Name == name })
	}
	place := func(h *elf.Section64, contents []byte) {
		p.data = pad(p.data, 8)
		h.Off, h.Size, p.data = uint64(len(p.data)), uint64(len(contents)), append(p.data, contents...)
	}
	add := func(name string, kind elf.SectionType, align uint64) *elf.Section64 {
		if i := indexOf(name); i >= 0 {
			return &headers[i]
		}
		headers = append(headers, elf.Section64{Name: nameOf(name), Type: uint32(kind), Addralign: align})
		return &headers[len(headers)-1]
	}

	if i := indexOf(".noptrdata"); i >= 0 && indexOf(probesSection) < 0 {
		headers[i].Name = nameOf(probesSection)
	}
	if indexOf(baseSection) < 0 {
		place(add(baseSection, elf.SHT_PROGBITS, 1), []byte{0})
	}
	place(add(noteSection, elf.SHT_NOTE, 4), slices.Concat(existing, notes))
	place(&headers[header.Shstrndx], names)

	p.data = pad(p.data, 8)
	header.Shoff, header.Shnum = uint64(len(p.data)), uint16(len(headers))
	_, err := binary.Encode(p.data, order, header)
	if err == nil {
		p.data, err = binary.Append(p.data, order, headers)
	}
	return err
}

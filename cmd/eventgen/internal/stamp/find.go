package stamp

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eventgen/eventgen/runtime/usdt"
)

// The layouts of usdt.Probe, usdt.Arg and event.Type in a program of 64 bits.
const (
	siteField, typeField, nameField, argumentsField, probeSize = 8, 16, 24, 40, 56
	dataField, argSize                                         = 8, 16
	semaphoreField                                             = 2
)

var magic = order.AppendUint64(nil, usdt.Magic)

// A program is an ELF file that is being changed.
type program struct {
	*elf.File
	machine
	data []byte
	// relocated holds the pointers that the loader fills in, by their addresses.
	relocated map[uint64]uint64
}

func (p *program) contents(s *elf.Section) []byte {
	if s == nil || s.Type == elf.SHT_NOBITS || s.Offset > uint64(len(p.data)) || s.FileSize > uint64(len(p.data))-s.Offset {
		return nil
	}
	return p.data[s.Offset:][:s.FileSize:s.FileSize]
}

// at returns the file's bytes for a range of memory, or nil.
func (p *program) at(address, size uint64) []byte {
	for _, s := range p.Sections {
		if contents, offset := p.contents(s), address-s.Addr; s.Flags&elf.SHF_ALLOC != 0 && offset < uint64(len(contents)) && size <= uint64(len(contents))-offset {
			return contents[offset:][:size]
		}
	}
	return nil
}

// table returns the address of the first site.
func (p *program) table() (uint64, bool) {
	pattern := slices.Concat(magic, bytes.Repeat(p.site, usdt.Sites))
	for _, s := range p.Sections {
		if i := bytes.Index(p.contents(s), pattern); i >= 0 && s.Flags&elf.SHF_EXECINSTR != 0 {
			return s.Addr + uint64(i+len(magic)), true
		}
	}
	return 0, false
}

func (p *program) loadRelocations() {
	const size = 24
	p.relocated = map[uint64]uint64{}
	for _, s := range p.Sections {
		for r := p.contents(s); s.Type == elf.SHT_RELA && len(r) >= size; r = r[size:] {
			if order.Uint32(r[8:]) == p.relative {
				p.relocated[order.Uint64(r)] = order.Uint64(r[16:])
			}
		}
	}
}

// probes returns the program's, in order of name. It needs no symbols.
func (p *program) probes() ([]Probe, error) {
	p.loadRelocations()
	section := p.Section(".data")
	data := p.contents(section)
	var probes []Probe
	for i := 0; i+probeSize <= len(data); i += 8 {
		if !bytes.HasPrefix(data[i:], magic) {
			continue
		}
		word := func(field int) uint64 {
			if target, ok := p.relocated[section.Addr+uint64(i+field)]; ok {
				return target
			}
			return order.Uint64(data[i+field:])
		}
		text := func(field int) string { return string(p.at(word(field), word(field+8))) }
		probe := Probe{Name: text(nameField), offset: int(section.Offset) + i, semaphore: word(typeField) + semaphoreField}
		if !strings.Contains(probe.Name, ":") {
			continue // the same number, by chance
		}
		// Tracers find a semaphore by its place in the file.
		if p.at(probe.semaphore, 2) == nil {
			return nil, fmt.Errorf("the semaphore of %s is not in the file", probe.Name)
		}
		probe.Arguments = p.operands(text(argumentsField))
		probes = append(probes, probe)
	}
	slices.SortStableFunc(probes, func(a, b Probe) int { return strings.Compare(a.Name, b.Name) })
	return probes, nil
}

func (m machine) operands(shapes string) []string {
	var list []string
	for i, shape := range strings.Fields(shapes) {
		if _, err := strconv.Atoi(shape); err != nil {
			list, shape = append(list, "8@"+fmt.Sprintf(m.operand, i*argSize+dataField)), "-8"
		}
		list = append(list, shape+"@"+fmt.Sprintf(m.operand, i*argSize))
	}
	return list
}

// Package packing turns the recorder's own structs into bytes for a buffer file, and back. A struct has
// one function that names its members in order, and serves both ways, so the two cannot drift apart.
package packing

import "encoding/binary"

// A Coder writes each member that it is given, or reads into it.
type Coder struct {
	data          []byte
	reads, failed bool
}

// Append appends the members that code names.
func Append(data []byte, code func(*Coder)) []byte {
	c := Coder{data: data}
	code(&c)
	return c.data
}

// Read fills in the members that code names, and returns the data after them. It reports false if the data ends too soon.
func Read(data []byte, code func(*Coder)) (rest []byte, ok bool) {
	c := Coder{data: data, reads: true}
	code(&c)
	return c.data, !c.failed
}

// Number codes an integer.
func (c *Coder) Number[T ~int | ~int64 | ~uint32 | ~uint64](member *T) {
	if !c.reads {
		c.data = binary.AppendUvarint(c.data, uint64(*member))
		return
	}
	v, size := binary.Uvarint(c.data)
	c.failed = c.failed || size <= 0
	*member, c.data = T(v), c.data[max(0, size):]
}

// Bool codes a boolean.
func (c *Coder) Bool(member *bool) {
	var bit int
	if *member {
		bit = 1
	}
	if c.Number(&bit); c.reads {
		*member = bit != 0
	}
}

// length codes the number of items that follow, each of which takes a byte or more.
func (c *Coder) length(n int) int {
	coded := uint64(n)
	if c.Number(&coded); c.reads && coded > uint64(len(c.data)) {
		c.data, c.failed = nil, true
		return 0
	}
	return int(coded)
}

// Text codes a string or bytes.
func (c *Coder) Text[T ~string | ~[]byte](member *T) {
	if n := c.length(len(*member)); c.reads {
		*member, c.data = T(c.data[:n:n]), c.data[n:]
	} else {
		c.data = append(c.data, *member...)
	}
}

// List codes a slice, with a function for one element.
func (c *Coder) List[T any](member *[]T, element func(*T)) {
	if n := c.length(len(*member)); c.reads {
		*member = make([]T, n)
	}
	for i := range *member {
		element(&(*member)[i])
	}
}

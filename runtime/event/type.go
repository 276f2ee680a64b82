package event

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/eventimpl"
	"github.com/eventgen/eventgen/runtime/internal/registry"
	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// A Type is an event type.
type Type eventimpl.Type

// ID returns the number under which this process records the type.
func (t *Type) ID() uint64 {
	registry.All() // which gives out the numbers
	return (*eventimpl.Type)(t).ID()
}

// Name returns the full name, such as "shop.Request".
func (t *Type) Name() string { return t.Schema.Name }

// Settings returns the settings that the type has, with the catalog's defaults.
func (t *Type) Settings() []Setting { return slices.Clone(t.Schema.Settings) }

// Enabled reports whether anything listens.
func (t *Type) Enabled() bool { return (*eventimpl.Type)(t).Enabled() }

// A Setting is one of an event type's settings. It has the strings Name and Default.
type Setting = eventimpl.Setting

// Loadable is met by a pointer to any generated event E.
type Loadable[E any] interface {
	*E
	Type() *Type
}

// A Frame is one call in the stack trace of an event that was read back. It has the strings
// Function and File, and the int Line.
type Frame = wire.Frame

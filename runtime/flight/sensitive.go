package flight

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/eventgen/eventgen/runtime/internal/hashing"
	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// A Disclosure says what a recording has of sensitive fields. As text it is "omit", "hash" or "show".
type Disclosure uint8

// The disclosures.
const (
	// Omit records nothing, and readers show the field as withheld.
	Omit = Disclosure(pool.Withheld)
	// Hash records a keyed hash as a string, by which events can be grouped. Booleans and enums stay withheld.
	Hash = Disclosure(pool.Hashed)
	// Show records the value.
	Show = Disclosure(pool.Shown)
)

var disclosures = []string{Omit: "omit", Hash: "hash", Show: "show"}

func (d Disclosure) String() string {
	if d > Show {
		return "Disclosure(" + strconv.Itoa(int(d)) + ")"
	}
	return disclosures[d]
}

// MarshalText is that of [encoding.TextMarshaler].
func (d Disclosure) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText is that of [encoding.TextUnmarshaler].
func (d *Disclosure) UnmarshalText(text []byte) error {
	i := slices.Index(disclosures, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is not omit, hash or show", text)
	}
	*d = Disclosure(i)
	return nil
}

var processHasher = sync.OnceValue(func() *pool.Redactor { return hashing.NewRedactor([]byte(rand.Text())) })

func (o *Options) redactor() *pool.Redactor {
	switch {
	case o.Sensitive != Hash:
		return &pool.Redactor{Form: pool.Form(o.Sensitive)}
	case len(o.HashKey) == 0:
		return processHasher()
	}
	return hashing.NewRedactor(o.HashKey)
}

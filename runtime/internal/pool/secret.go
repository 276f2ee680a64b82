package pool

import (
	"slices"

	"github.com/eventgen/eventgen/runtime/internal/wire"
)

// This file keeps the values of sensitive fields out of recordings. Generated code encodes a value
// whole, and marks where its secrets lie. A [Redactor] copies it in the form that a recording may have.

// A Form is what a recording has in place of a sensitive field.
type Form uint8

// The forms.
const (
	Withheld Form = iota // null
	Hashed               // a string with a keyed hash
	Shown                // the value
	Forms
)

// A SecretKind says how a sensitive field is encoded, so that equal values get equal hashes whatever
// their fields' types are. It is 0 for a field that is not sensitive.
type SecretKind uint8

// The kinds of secret.
const (
	// Unhashed has so few values that a hash would tell which, or is not set.
	Unhashed SecretKind = iota + 1
	Text                // a string or a symbol
	Int16
	Int32
	Int64
	Unsigned
	Reference
	Composite // any other
)

// A position in an Encoded is the length of its data and the number of its references up to there.
type position struct{ data, refs int }

// A secret is the place of a sensitive field that lies in no other.
type secret struct {
	from, to position
	kind     SecretKind
}

func (e *Encoded) end() position { return position{len(e.Data), len(e.Refs)} }

// Withholding makes an empty encoder leave out all secrets, also those of the values that it refers to.
func (e *Encoder) Withholding() *Encoder {
	e.withholds = true
	return e
}

// Secret begins a sensitive field, and reports whether to add its value. EndSecret must then follow that.
func (e *Encoder) Secret(kind SecretKind) bool {
	if e.withholds {
		e.Data = append(e.Data, wire.TagNull)
		return false
	}
	if e.openSecrets++; e.openSecrets == 1 {
		e.secrets = append(e.secrets, secret{from: e.end(), kind: kind})
	}
	return true
}

// EndSecret ends a sensitive field.
func (e *Encoder) EndSecret() {
	e.openSecrets--
	e.secrets[len(e.secrets)-1].to = e.end()
}

// HasSecrets reports whether the value, or one that it refers to, has a sensitive field.
func (e *Encoded) HasSecrets() bool {
	return len(e.secrets) > 0 || slices.ContainsFunc(e.Refs, func(r Ref) bool { return r.Constant().withheld != nil })
}

// A Redactor gives values in one recording's form. The zero value withholds.
type Redactor struct {
	Form Form
	// Hash adds the string for a secret, in the form Hashed. Its data has holes at the given offsets, less base.
	Hash func(to *Encoder, kind SecretKind, value Encoded, base int)
	// Salt stands for the key of Hash.
	Salt ID
}

var withholder Redactor

// Withhold returns the reference to a value without its secrets.
func Withhold(r Ref) Ref {
	if c := r.Constant(); c != nil && c.withheld != nil {
		return c.withheld.Ref()
	}
	return r
}

// Redact frees an encoder, and returns one with its value in the redactor's form.
func (r *Redactor) Redact(e *Encoder) *Encoder {
	if r.Form == Shown {
		return e
	}
	defer e.Free()
	return r.Copy(&e.Encoded)
}

// Use calls use with a value in the redactor's form, which is valid during the call.
func (r *Redactor) Use(value *Encoded, use func(*Encoded)) {
	if r.Form == Shown || !value.HasSecrets() {
		use(value)
		return
	}
	redacted := r.Copy(value)
	defer redacted.Free()
	use(&redacted.Encoded)
}

// Copy returns an encoder with a value in the redactor's form, which is not Shown.
func (r *Redactor) Copy(from *Encoded) *Encoder { return r.copy(from, nil) }

// copy is given the hashed constants that have been made on the way here, by the IDs of their originals.
func (r *Redactor) copy(from *Encoded, made map[ID]*Constant) *Encoder {
	to := NewEncoder()
	if to.TooLarge = from.TooLarge; to.TooLarge {
		return to
	}
	var at position
	copyUntil := func(end position) {
		for ; at.refs < end.refs; at.refs++ {
			hole := int(from.Holes[at.refs])
			to.Data, at.data = append(to.Data, from.Data[at.data:hole]...), hole
			to.Ref(r.constant(from.Refs[at.refs].Constant(), made).Ref())
		}
		to.Data = append(to.Data, from.Data[at.data:end.data]...)
	}
	for _, s := range from.secrets {
		copyUntil(s.from)
		if at = s.to; r.Form == Withheld || s.kind == Unhashed {
			to.Data = append(to.Data, wire.TagNull)
			continue
		}
		value := Encoded{Data: from.Data[s.from.data:s.to.data], Holes: from.Holes[s.from.refs:s.to.refs], Refs: from.Refs[s.from.refs:s.to.refs]}
		r.Hash(to, s.kind, value, s.from.data)
	}
	copyUntil(from.end())
	return to
}

// constant returns what stands for a constant in the redactor's form. The withheld form was made
// along with the constant. A hashed one is made when it is first needed, and is then in the cache.
func (r *Redactor) constant(c *Constant, made map[ID]*Constant) *Constant {
	if c.withheld == nil {
		return c
	}
	if r.Form == Withheld {
		return c.withheld
	}
	alias := ID{c.ID[0] ^ r.Salt[0], c.ID[1] ^ r.Salt[1]}
	if known := cached(alias); known != nil {
		return known.Value.(*Constant)
	}
	if made == nil {
		made = map[ID]*Constant{}
	} else if known := made[c.ID]; known != nil {
		return known
	}
	if c.isUnique { // it may be met again before it is done
		made[c.ID] = c.Pool.unfilled(alias)
	}
	hashed := c.Pool.redacted(r.copy(&c.Encoded, made), made[c.ID])
	made[c.ID] = hashed
	remember(&Constant{ID: alias, Value: hashed, weight: hashed.weight + constantSize})
	return hashed
}

// redacted frees an encoder, and returns the constant with its value: unique, unless that is nil. Values
// that differ only in what is left out become one constant, or their keys would tell them apart.
func (p *Pool) redacted(e *Encoder, unique *Constant) *Constant {
	defer e.Free()
	if unique != nil {
		return unique.fill(e, nil)
	}
	id := e.identify(&p.keys)
	c := cached(id)
	if c == nil {
		c = p.newConstant(id).fill(e, nil)
		remember(c.shareKey())
	}
	return c
}

// addWithheld gives a constant that has just got its value the form that it has by default.
func (c *Constant) addWithheld() *Constant {
	if c.isUnique || c.HasSecrets() {
		c.withheld = c.Pool.redacted(withholder.Copy(&c.Encoded), c.withheld)
		c.weight = min(c.weight+c.withheld.weight, maxWeight)
	}
	return c
}

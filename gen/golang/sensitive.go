package golang

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

// An event's writer stores nothing of a sensitive field, so by default such a field costs no time.
// For a recording that wants values or hashes, the runtime calls a second function, the discloser. The
// writer of an event with arrays calls that too, with an encoder that skips the secrets. So does the runtime, for
// an event in flight that it must cut to fit a slot.

func (x eventEmitter) holdsSensitive() bool {
	return slices.ContainsFunc(x.event.Fields, (*catalog.Field).HoldsSensitive)
}

func (x eventEmitter) discloser() {
	if !x.holdsSensitive() && !x.event.InFlight {
		return
	}
	var body []jen.Code
	if len(x.event.Fields) > 0 {
		body = append(body, jen.Id("e").Op(":=").Add(impl("EventOf")).Types(jen.Id(x.name)).Call(jen.Id("s")))
	}
	x.declare().Func().Id(discloserName(x.event)).Params(jen.Id("s").Op("*").Add(impl(stateField)), jen.Id("w").Op("*").Add(impl("Encoder"))).
		Block(append(body, x.encode(x.event.Fields, x.field)...)...)
}

// secretKind returns the runtime's name for the way in which a sensitive field is hashed.
func secretKind(f *catalog.Field) string {
	switch {
	case f.Base == catalog.Boolean || f.Type != nil && f.Type.IsEnum():
		return "Unhashed"
	case f.Array || f.Inline:
		return "Composite"
	case f.IsStruct():
		return "Reference"
	case f.TakesTwo():
		return "Text"
	case f.Unsigned && f.RecordedType() != "byte" || f.Base == catalog.Char:
		return "Unsigned"
	}
	return cmp.Or(map[string]string{"short": "Int16", "int": "Int32", "long": "Int64"}[f.RecordedType()], "Composite")
}

// secretKindAt is secretKind for one value. A number that is absent has no hash.
func (e *emitter) secretKindAt(f *catalog.Field, value *jen.Statement) jen.Code {
	var present []jen.Code
	if f.Optional {
		present = append(present, e.isSet(f))
	}
	if f.TimeUnit() > 0 && !f.Array {
		present = append(present, jen.Op("!").Add(value).Dot("IsZero").Call())
	}
	if present == nil {
		return impl(secretKind(f))
	}
	return impl("Optional").Call(allOf(present), impl(secretKind(f)), impl("Unhashed"))
}

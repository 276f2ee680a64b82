package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

var implicitGetters = map[*catalog.Field]string{catalog.StartTime: "StartTime", catalog.Duration: "Duration", catalog.Goroutine: "Goroutine"}

// valueAt returns the expression for the end of a path. Beyond a null reference,
// values are zero.
func (x eventEmitter) valueAt(p catalog.Path) *jen.Statement {
	if getter := implicitGetters[p[0]]; getter != "" {
		return jen.Id("e").Dot(getter).Call()
	}
	value := x.field(p[0])
	for i, f := range p[1:] {
		if !p[i].Inline {
			value.Dot("OrZero").Call()
		}
		value.Dot(FieldName(f))
	}
	return value
}

// presence returns the conditions under which a path has a value. Only its last
// reference need be tested, since all after a null one are null.
func (x eventEmitter) presence(p catalog.Path, knownSet bool) []jen.Code {
	var conditions []jen.Code
	if p[0].Optional && !knownSet {
		conditions = append(conditions, x.isSet(p[0]))
	}
	if p.Last().Base == catalog.Error {
		return append(conditions, x.valueAt(p).Op("!=").Nil())
	}
	for end := len(p); end > 0; end-- {
		if f := p[end-1]; f.IsStruct() && !f.Inline && !f.Array {
			return append(conditions, x.valueAt(p[:end]).Dot("HasValue").Call())
		}
	}
	return conditions
}

func allOf(conditions []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Separator: "&&"}, conditions...)
}

// idBytes returns an id as a slice. One at the end of a call has no address.
func idBytes(p catalog.Path, value *jen.Statement) *jen.Statement {
	if len(p) > 1 {
		value = jen.New(value)
	}
	return value.Index(jen.Op(":"))
}

package golang

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
	"github.com/eventgen/eventgen/runtime/jfr"
)

func (x eventEmitter) probe() {
	p := x.event.Probe
	if p == nil {
		return
	}
	var shapes []string
	for _, path := range p.Arguments {
		_, shape := argument(path.Last())
		shapes = append(shapes, shape)
	}
	var m members
	m.add("Magic", jen.Qual(usdtPath, "Magic"))
	m.add("Type", jen.Op("&").Add(x.eventType()))
	m.text("Name", p.String())
	m.text("Arguments", strings.Join(shapes, " "))
	x.declare().Var().Id(probeVariable(x.event)).Op("=").Qual(usdtPath, "Probe").Values(m...)
}

// fireProbe returns the statements that open the event's writer.
func (x eventEmitter) fireProbe() []jen.Code {
	if x.event.Probe == nil {
		return nil
	}
	var arguments []jen.Code
	for _, path := range x.event.Probe.Arguments {
		maker, _ := argument(path.Last())
		value := x.valueAt(path)
		switch { // tracers take arguments by number, so a withheld one keeps its place
		case path.IsSensitive() && path.Last().TakesTwo():
			maker, value = "String", jen.Lit(jfr.WithheldMark)
		case path.IsSensitive():
			maker, value = "Bool", jen.False()
		case isID(path.Last()):
			value = idBytes(path, value)
		}
		arguments = append(arguments, jen.Qual(usdtPath, maker).Call(value))
	}
	return []jen.Code{jen.If(x.eventType().Dot("Probed").Call(state())).Block(
		jen.Id(probeVariable(x.event)).Dot("Fire").Call(jen.Index().Qual(usdtPath, "Arg").Custom(lines("{", "}"), arguments...)))}
}

// argument returns the function of package usdt for a field, and the word that
// tells eventgen stamp its size.
func argument(f *catalog.Field) (maker, shape string) {
	switch {
	case f.IsText():
		return "String", "s"
	case f.Base == catalog.Error:
		return "Error", "s"
	case f.TakesTwo():
		return "Bytes", "s"
	case f.Type != nil:
		return "Integer", "-4"
	case f.TimeUnit() > 0:
		return "Time", "-8"
	case f.DurationUnit() > 0:
		return "Integer", "-8"
	case f.Base == catalog.Boolean:
		return "Bool", "1"
	case f.Base == catalog.Char:
		return "Integer", "2"
	case f.Base.Bits() == 0:
		return "Float", "8"
	case f.Unsigned:
		return "Integer", strconv.Itoa(f.Base.Bits() / 8)
	}
	return "Integer", strconv.Itoa(-f.Base.Bits() / 8)
}

package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

func (e *emitter) counters(c *catalog.Catalog) {
	sampler := c.Events[len(c.Events)-1]
	var infos []jen.Code
	sample := []jen.Code{jen.Var().Id("e").Id(EventName(sampler))}
	for _, counter := range c.Counters {
		name := CounterName(counter)
		e.declare(describe(name+" is the counter "+counter.FullName, counter.Decl, unitRemark(counter.Field))).
			Var().Id(name).Qual(counterPath, capitalize(counter.Variability)).Types(goType(counter.Field))
		var m members
		m.describe(counter.FullName, counter.Decl)
		m.text("Units", counter.Units)
		m.text("Variability", counter.Variability)
		m.add("Counter", jen.Op("&").Id(name))
		infos = append(infos, jen.Values(m...))
		sample = append(sample, jen.Id("e").Dot("Set"+FieldName(counter.Field)).Call(jen.Id(name).Dot("Load").Call()))
	}
	e.declare().Var().Id("_").Op("=").Qual(counterPath, "Register").Call(jen.Index().Qual(counterPath, "Info").Custom(lines("{", "}"), infos...))
	e.declare().Var().Id("_").Op("=").Id(periodicName(sampler)).Call(jen.Func().Params().Block(append(sample, jen.Id("e").Dot("Commit").Call())...))
}

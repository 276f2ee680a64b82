package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/eventgen/eventgen/gen/catalog"
)

func (e *emitter) types(c *catalog.Catalog) {
	for _, t := range c.Types {
		switch {
		case t.IsSymbol(): // a Go string, whose pool is written by hand
		case t.IsEnum():
			e.enum(t)
		default:
			e.structure(t)
			e.references(t)
			e.methods(t)
		}
	}
}

func (e *emitter) enum(t *catalog.Type) {
	name := TypeName(t)
	e.declare(describe(name+" is the enum "+t.FullName, t.Decl, "")).Type().Id(name).Int32()
	e.declare("The values of " + name + ".").Const().DefsFunc(func(g *jen.Group) {
		for _, v := range t.Values {
			doc := ""
			if v.Description != "" {
				doc = describe(ValueName(t, v)+" is "+v.Name, v.Decl, "")
			}
			g.Add(comment(doc)).Id(ValueName(t, v)).Id(name).Op("=").Lit(int(v.Number))
		}
	})
	e.declare().Var().Id(poolVariable(t)).Op("=").Add(enumTable(t))
	e.declare(`String returns what a recording shows: the label, else the name, else "unknown".`).
		Func().Params(jen.Id("v").Id(name)).Id("String").Params().String().
		Custom(oneLine, jen.Return(jen.Id(poolVariable(t)).Dot("Text").Call(jen.Int32().Call(jen.Id("v")))))
}

func (e *emitter) structure(t *catalog.Type) {
	e.declare(describe(TypeName(t)+" is the type "+t.FullName, t.Decl, "")).Type().Id(TypeName(t)).StructFunc(func(g *jen.Group) {
		for _, f := range t.Fields {
			opening := FieldName(f) + " is " + f.Name
			doc := describe(opening, f.Decl, unitRemark(f))
			if doc == opening+"." {
				doc = ""
			}
			g.Add(comment(doc)).Id(FieldName(f)).Add(goType(f))
		}
	})
}

func (e *emitter) references(t *catalog.Type) {
	name := TypeName(t)
	pool := func() *jen.Statement { return jen.Id(poolVariable(t)) }
	var m members
	m.add("Write", jen.Id(name).Dot("write"))
	if e.sharesMemory(t) {
		m.add("Clone", jen.Id(name).Dot("clone"))
	}
	e.declare().Var().Add(pool()).Op("=").Add(runtime("Pool")).Types(jen.Id(name)).Values(m...)

	e.declare("Intern" + name + " returns the reference to v. Equal values give equal references.").
		Func().Id("Intern" + name).Params(jen.Id("v").Id(name)).Add(refType(t)).
		Block(jen.Return(pool().Dot("Intern").Call(jen.Id("v"))))
	e.declare("Keyed" + name + " returns the reference to what a serializer gives for key.").
		Func().Id("Keyed" + name).Params(jen.Id("key").Uint64()).Add(refType(t)).
		Block(jen.Return(pool().Dot("Keyed").Call(jen.Id("key"))))
	e.declare(serializerName(t)+" adds a source of values for Keyed"+name+". It runs off the hot path, and may take locks.").
		Func().Id(serializerName(t)).
		Params(jen.Id("serialize").Func().Params(jen.Id("w").Op("*").Add(runtime("Serializer")).Types(jen.Id(name))), jen.Id("caching").Add(runtime("Caching"))).
		Params(jen.Id("remove").Func().Params()).
		Block(jen.Return(pool().Dot("Register").Call(jen.Lit(t.FullName), jen.Id("serialize"), jen.Id("caching"))))
}

func (e *emitter) methods(t *catalog.Type) {
	name := TypeName(t)
	field := func(f *catalog.Field) *jen.Statement { return jen.Id("v").Dot(FieldName(f)) }
	method := func(method string) *jen.Statement { return e.declare().Func().Params(jen.Id("v").Id(name)).Id(method) }

	method("write").Params(jen.Id("w").Op("*").Add(runtime("Writer"))).Block(e.writeFields(t.Fields, field)...)
	method("load").Params(jen.Id("from").Add(runtime("Value"))).Id(name).Block(slices.Concat(
		[]jen.Code{jen.Id("r").Op(":=").Id("from").Dot("Record").Call()},
		e.loadFields(t.Fields, field),
		[]jen.Code{jen.Return(jen.Id("v"))})...)
	if e.sharesMemory(t) {
		method("clone").Params().Id(name).BlockFunc(func(g *jen.Group) {
			for _, f := range t.Fields {
				switch deep := f.Inline && e.sharesMemory(f.Type); {
				case deep && f.Array:
					g.Add(field(f)).Op("=").Add(runtime("CloneEach")).Call(field(f), e.cloner(f.Type))
				case deep:
					g.Add(field(f)).Op("=").Add(e.cloner(f.Type)).Call(field(f))
				case f.IsText() && f.Array:
					g.Add(field(f)).Op("=").Add(runtime("CloneEach")).Call(field(f), jen.Qual("strings", "Clone"))
				case f.IsText(): // it may be a small part of a large one
					g.Add(field(f)).Op("=").Qual("strings", "Clone").Call(field(f))
				case f.Array:
					g.Add(field(f)).Op("=").Qual("slices", "Clone").Call(field(f))
				}
			}
			g.Return(jen.Id("v"))
		})
	}
	if e.inRuntime {
		e.declare().Func().Params(jen.Id(name)).Id("pool").Params().Op("*").Id("Pool").Types(jen.Id(name)).
			Custom(oneLine, jen.Return(jen.Op("&").Id(poolVariable(t))))
	}
}

func (e *emitter) cloner(t *catalog.Type) *jen.Statement {
	if e.isForeign(t) {
		return runtime("CloneBuiltin").Types(namedType(t))
	}
	return namedType(t).Dot("clone")
}

func (e *emitter) sharesMemory(t *catalog.Type) bool {
	holds, known := e.shares[t]
	if !known {
		holds = slices.ContainsFunc(t.Fields, func(f *catalog.Field) bool { return f.Array || f.IsText() || f.Inline && e.sharesMemory(f.Type) })
		e.shares[t] = holds
	}
	return holds
}

// isForeign reports whether a type's methods are out of the generated code's reach.
func (e *emitter) isForeign(t *catalog.Type) bool { return t.Builtin && !e.inRuntime }

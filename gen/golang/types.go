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
			if v.Description != "" || v.Was != nil {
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
			doc := describeField(opening, f)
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
	e.declare().Var().Add(pool()).Op("=").Add(impl("Pool")).Types(jen.Id(name)).Values(m...)

	intern := pool().Dot("Intern").Call(jen.Id("v"))
	if e.isComparable(t) {
		intern = impl("InternComparable").Call(jen.Op("&").Add(pool()), jen.Id("v"))
	}
	e.declare("Intern"+name+" returns the reference to v. Equal values give equal references.").
		Func().Id("Intern"+name).Params(jen.Id("v").Id(name)).Add(refType(t)).
		Custom(oneLine, jen.Return(refType(t).Call(intern)))
	e.declare("Keyed"+name+" returns the reference to what a serializer gives for key.").
		Func().Id("Keyed"+name).Params(jen.Id("key").Uint64()).Add(refType(t)).
		Custom(oneLine, jen.Return(refType(t).Call(pool().Dot("Keyed").Call(jen.Id("key")))))
	e.declare(serializerName(t)+" adds a source of values for Keyed"+name+". It runs off the hot path, and may take locks.").
		Func().Id(serializerName(t)).
		Params(jen.Id("serialize").Func().Params(jen.Id("w").Op("*").Add(public("Serializer")).Types(jen.Id(name))), jen.Id("caching").Add(public("Caching"))).
		Params(jen.Id("remove").Func().Params()).
		Block(jen.Return(impl("RegisterSerializer").Call(jen.Op("&").Add(pool()), jen.Lit(t.FullName), jen.Id("serialize"), jen.Id("caching").Op("==").Add(public("Cached")))))
}

func (e *emitter) methods(t *catalog.Type) {
	method := func(name string) *jen.Statement {
		return e.declare().Func().Params(jen.Id("v").Id(TypeName(t))).Id(name)
	}
	method("write").Params(jen.Id("w").Op("*").Add(impl("Encoder"))).Block(e.encode(t.Fields, membersOf(jen.Id("v")))...)
	if e.sharesMemory(t) {
		method("clone").Params().Id(TypeName(t)).Block(e.cloneBody(t)...)
	}
}

// cloneBody returns the statements that give v copies of its slices and strings, and return it.
func (e *emitter) cloneBody(t *catalog.Type) (body []jen.Code) {
	field := membersOf(jen.Id("v"))
	for _, f := range t.Fields {
		var copied jen.Code
		switch deep := f.Inline && e.sharesMemory(f.Type); {
		case deep && f.Array:
			copied = impl("CloneEach").Call(field(f), e.cloner(f.Type))
		case deep:
			copied = e.cloner(f.Type).Call(field(f))
		case f.IsText() && f.Array:
			copied = impl("CloneEach").Call(field(f), jen.Qual("strings", "Clone"))
		case f.IsText(): // it may be a small part of a large one
			copied = jen.Qual("strings", "Clone").Call(field(f))
		case f.Array:
			copied = jen.Qual("slices", "Clone").Call(field(f))
		default:
			continue
		}
		body = append(body, field(f).Op("=").Add(copied))
	}
	return append(body, jen.Return(jen.Id("v")))
}

func (e *emitter) cloner(t *catalog.Type) *jen.Statement {
	if e.isForeign(t) {
		return jen.Func().Params(jen.Id("v").Add(namedType(t))).Add(namedType(t)).Block(e.cloneBody(t)...)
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

// isComparable reports whether Go can compare a type's values, and whether those that are == are
// recorded alike. That fails for the two zeros of a float, and for an error whose text changes.
func (e *emitter) isComparable(t *catalog.Type) bool {
	is, known := e.comparable[t]
	if !known {
		is = !slices.ContainsFunc(t.Fields, func(f *catalog.Field) bool {
			return f.Array || f.Base == catalog.Float || f.Base == catalog.Double || f.Base == catalog.Error || f.Inline && !e.isComparable(f.Type)
		})
		e.comparable[t] = is
	}
	return is
}

// isForeign reports whether a type's methods are out of the generated code's reach.
func (e *emitter) isForeign(t *catalog.Type) bool { return t.Builtin && !e.inRuntime }

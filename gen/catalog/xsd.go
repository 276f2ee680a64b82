package catalog

import (
	"maps"
	"slices"

	"github.com/beevik/etree"
)

// XSD returns the XML schema of the catalog language, with which editors complete
// and explain elements and attributes.
func XSD() []byte {
	doc := etree.NewDocument()
	doc.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	doc.CreateComment(" The schema of eventgen catalogs, as printed by eventgen xsd. ")
	schema := child(&doc.Element, "schema", "xmlns:xs", "http://www.w3.org/2001/XMLSchema")
	for i := range language {
		spec := &language[i]
		if spec.name == root {
			document(child(schema, "element", "name", root, "type", root), spec.help)
		}
		t := child(schema, "complexType", "name", spec.name)
		if spec.name == template {
			child(child(t, "sequence"), "any", "processContents", "skip", "minOccurs", "0", "maxOccurs", "unbounded")
		}
		if len(spec.children) > 0 {
			choice := child(t, "choice", "minOccurs", "0", "maxOccurs", "unbounded")
			for _, name := range spec.children {
				document(child(choice, "element", "name", name, "type", name), specOf(name).help)
			}
		}
		for _, a := range spec.attributes {
			attribute := child(t, "attribute", "name", a.name, "type", xsdTypes[a.kind])
			if a.required {
				attribute.CreateAttr("use", "required")
			}
			document(attribute, a.help)
		}
	}

	known := prelude()
	types := slices.Concat(slices.Collect(maps.Keys(known.primitives)), slices.Collect(maps.Keys(known.types)))
	suggestions(schema, xsdTypes[typeName], types)
	suggestions(schema, xsdTypes[contentTypeName], slices.Collect(maps.Keys(known.contentTypes)))
	suggestions(schema, xsdTypes[period], []string{"beginChunk", "endChunk", "everyChunk", "1 s"})
	for _, kind := range slices.Sorted(maps.Keys(choices)) {
		enumeration(child(schema, "simpleType", "name", xsdTypes[kind]), choices[kind])
	}

	doc.Indent(2)
	data, _ := doc.WriteToBytes() // writing to memory does not fail
	return data
}

var xsdTypes = map[valueKind]string{
	text: "xs:string", flag: "xs:boolean",
	typeName: "TypeName", contentTypeName: "ContentTypeName", period: "Period", transition: "Transition",
	cycle: "Cycle", units: "Units", variability: "Variability",
}

func child(parent *etree.Element, tag string, attributes ...string) *etree.Element {
	e := parent.CreateElement("xs:" + tag)
	for pair := range slices.Chunk(attributes, 2) {
		e.CreateAttr(pair[0], pair[1])
	}
	return e
}

func document(e *etree.Element, help string) {
	child(child(e, "annotation"), "documentation").SetText(help)
}

// suggestions defines a type that takes any text, and for which editors offer values.
func suggestions(schema *etree.Element, name string, values []string) {
	union := child(child(schema, "simpleType", "name", name), "union", "memberTypes", "xs:string")
	enumeration(child(union, "simpleType"), values)
}

func enumeration(simpleType *etree.Element, values []string) {
	restriction := child(simpleType, "restriction", "base", "xs:token")
	for _, value := range slices.Sorted(slices.Values(values)) {
		child(restriction, "enumeration", "value", value)
	}
}

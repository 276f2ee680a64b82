package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A resolver turns nodes into the model. Declarations may come in any order, so it
// collects all names before it reads any field.
type resolver struct {
	parser
	prelude *resolver // nil while the prelude itself is read
	catalog *Catalog

	primitives   map[string]Field // as a field of that type starts out
	contentTypes map[string]ContentType
	types        map[string]*Type
	relations    map[string]*Relation
	javaNames    map[string]*node // the XmlTypes that stand for a Type
	typeNames    register         // of types and relations, which share a prefix
	fieldNodes   map[*Field]*node
	eventNodes   map[*Event]*node
}

func resolve(path string, data []byte, prelude *resolver) *resolver {
	r := &resolver{
		done: map[string]bool{}, prelude: prelude,
		primitives: map[string]Field{}, contentTypes: map[string]ContentType{},
		types: map[string]*Type{}, relations: map[string]*Relation{},
		javaNames: map[string]*node{}, typeNames: register{}, fieldNodes: map[*Field]*node{}, eventNodes: map[*Event]*node{},
	}
	top := r.file(path, data)
	if r.broken {
		return r
	}
	if prelude != nil {
		r.primitives, r.contentTypes, r.types = maps.Clone(prelude.primitives), maps.Clone(prelude.contentTypes), maps.Clone(prelude.types)
	}
	byKind := map[string][]*node{}
	for _, n := range top.children {
		byKind[n.spec.name] = append(byKind[n.spec.name], n)
	}
	r.catalog = &Catalog{Namespace: r.namespace(top, byKind), Description: top.get("description"), HasIncludes: len(byKind[root]) > 0}

	seen := register{}
	for _, n := range byKind["XmlContentType"] {
		r.claim(seen, n.get("name"), n, "name", "content type")
		r.contentTypes[n.get("name")] = r.contentType(n)
	}
	xmlTypes := register{}
	for _, n := range byKind["XmlType"] {
		r.claim(xmlTypes, n.get("name"), n, "name", "XmlType")
		r.xmlType(n)
	}
	typeNodes := map[*Type]*node{}
	for _, n := range top.children {
		switch n.spec.name {
		case "Relation":
			r.declareRelation(n)
		case "Type":
			if t := r.declareType(n, xmlTypes); t != nil {
				typeNodes[t] = n
			}
		}
	}
	for name, n := range r.javaNames {
		if r.types[name] == nil {
			r.fail(n, n.at("javaType"), "it needs a javaType that is a primitive, or a <Type> of the same name")
		}
	}

	for _, t := range r.catalog.Types {
		r.defineType(t, typeNodes[t])
		t.Was = r.earlierNames(typeNodes[t], r.typePrefix(), r.typeNames)
	}
	seen = register{}
	fullNames := register{}
	if counters := byKind["Counter"]; len(counters) > 0 {
		fullNames[r.catalog.Namespace+"."+countersEvent] = counters[0]
	}
	for _, n := range byKind["Event"] {
		e := r.event(n)
		if !r.claim(seen, e.Name, n, "name", "event") {
			e.Name = ""
		}
		r.catalog.Events, fullNames[e.FullName] = append(r.catalog.Events, e), n
	}
	for _, e := range r.catalog.Events {
		e.Was = r.earlierNames(r.eventNodes[e], r.catalog.Namespace+".", fullNames)
		r.checkTwins(e, seen)
	}
	r.checkNesting()
	markHolders(r.catalog.Types)
	probes := register{}
	for _, e := range r.catalog.Events {
		e.Verbose, e.Probe = r.verbose(e), r.probe(e, probes)
	}
	r.counters(byKind["Counter"], seen)
	return r
}

func (r *resolver) namespace(top *node, byKind map[string][]*node) string {
	namespace := top.get("namespace")
	switch fault := NamespaceFault(namespace); {
	case namespace == "" && len(byKind["XmlType"]) > 0:
		namespace = "jdk"
	case namespace == "":
		namespace = "app"
	case fault != "":
		r.fail(top, top.at("namespace"), "namespace %s: %s", quote(namespace), fault)
	}
	for _, included := range byKind[root] {
		if other := included.get("namespace"); other != "" && other != namespace {
			r.fail(included, included.at("namespace"), "an included file cannot change the namespace from %s to %s", quote(namespace), quote(other))
		}
	}
	return namespace
}

var annotationValues = map[string][]string{
	"DataAmount": {"BYTES", "BITS"}, "Timespan": slices.Sorted(maps.Keys(timespanUnits)), "Timestamp": {"TICKS", "MILLISECONDS_SINCE_EPOCH"},
	"Percentage": {""}, "MemoryAddress": {""}, "Frequency": {""}, "BooleanFlag": {""},
}

func (r *resolver) contentType(n *node) ContentType {
	c := ContentType{Name: n.get("name")}
	for _, item := range commaList(n.get("annotation")) {
		short, standard := strings.CutPrefix(strings.ReplaceAll(item, " ", ""), "jdk.jfr.")
		name, value, _ := strings.Cut(strings.TrimSuffix(short, ")"), "(")
		if _, twice := c.Find(name); standard && !twice && slices.Contains(annotationValues[name], value) {
			c.Annotations = append(c.Annotations, Annotation{name, value})
			continue
		}
		hint := r.faults.hint(item, func(yield func(string) bool) {
			for name, values := range annotationValues {
				for _, value := range values {
					if !yield("jdk.jfr." + Annotation{name, value}.String()) {
						return
					}
				}
			}
		})
		r.fail(n, n.at("annotation"), "unknown or repeated annotation %s%s", quote(item), hint)
	}
	return c
}

func commaList(s string) []string {
	var items []string
	for item := range strings.SplitSeq(s, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func baseOf(javaType string) (Base, bool) {
	if javaType == "java.lang.String" {
		return String, true
	}
	base := Base(javaType)
	return base, slices.Contains([]Base{Boolean, Byte, Char, Short, Int, Long, Float, Double, Error, TraceID, SpanID}, base)
}

func (r *resolver) xmlType(n *node) {
	base, ok := baseOf(n.get("javaType"))
	if !ok {
		r.javaNames[n.get("name")] = n
		return
	}
	f := Field{Base: base, Unsigned: n.flag("unsigned", false)}
	if f.Unsigned && base.Bits() == 0 {
		r.fail(n, n.at("unsigned"), "only an integer can be unsigned")
	}
	r.setContent(&f, n)
	r.primitives[n.get("name")] = f
	delete(r.types, n.get("name"))
}

func (r *resolver) typePrefix() string { return r.catalog.Namespace + ".types." }

func (r *resolver) declareRelation(n *node) {
	relation := &Relation{Decl: r.decl(n)}
	relation.FullName = r.typePrefix() + relation.Name
	if t := r.types[relation.Name]; t != nil && t.Builtin && t.FullName == relation.FullName {
		r.fail(n, n.at("name"), "its name is that of a built-in type")
	}
	if r.claim(r.typeNames, relation.FullName, n, "name", "type or relation") {
		r.relations[n.get("name")] = relation
		r.catalog.Relations = append(r.catalog.Relations, relation)
	}
}

// declareType returns nil for a declaration that means a built-in type.
func (r *resolver) declareType(n *node, xmlTypes register) *Type {
	t := &Type{Decl: r.decl(n), Builtin: r.prelude == nil}
	name := n.get("name")
	if known := r.types[name]; known != nil && known.Builtin && r.catalog.Namespace == "jdk" {
		return nil
	}
	t.FullName = r.typePrefix() + name
	if xmlType := r.javaNames[name]; xmlType != nil && xmlType.has("javaType") {
		// Outside the prelude, the JDK's own names are the built-in types'.
		if javaType := xmlType.get("javaType"); t.Builtin || strings.Contains(javaType, ".") && NamespaceFault(javaType) == "" {
			t.FullName = javaType
		}
	}
	if _, ok := r.primitives[name]; ok && xmlTypes[name] != nil {
		r.fail(n, n.at("name"), "the XmlType at %v has the same name", xmlTypes[name].pos)
	}
	if r.claim(r.typeNames, t.FullName, n, "name", "type or relation") {
		r.types[name] = t
		delete(r.primitives, name)
	} else {
		t.Name = ""
	}
	r.catalog.Types = append(r.catalog.Types, t)
	return t
}

func (r *resolver) defineType(t *Type, n *node) {
	t.Fields = r.fields(n)
	names, numbers, texts := register{}, register{}, register{}
	next := int64(1)
	var valueNodes []*node
	for _, child := range n.children {
		if child.spec.name != "Value" {
			continue
		}
		v := &Value{Decl: r.decl(child)}
		var err error
		if child.has("value") {
			next, err = parseNumber(child.get("value"))
		}
		v.Number = int32(next)
		switch {
		case err != nil || int64(v.Number) != next:
			r.fail(child, child.at("value"), "its value must be a whole number that fits 32 bits")
		case !r.claim(names, v.Name, child, "name", "value"):
			v.Name = ""
		case !r.claim(numbers, strconv.FormatInt(next, 10), child, "value", "number"):
		default:
			// Reading back tells values apart by their text.
			r.claim(texts, v.Text(), child, "label", "label")
		}
		t.Values, valueNodes = append(t.Values, v), append(valueNodes, child)
		next++
	}
	for i, v := range t.Values {
		v.Was = r.earlierNames(valueNodes[i], "", names)
	}
	switch {
	case !t.IsEnum() && len(t.Fields) == 0:
		r.fail(n, n.pos, "a type needs a <Field>, or <Value> elements to be an enum")
	case t.IsEnum() && len(t.Fields) == 0:
		t.Fields = []*Field{{Pos: n.pos, Name: "value", Base: String}}
	case t.IsEnum() && (len(t.Fields) > 1 || t.Fields[0].Base != String || t.Fields[0].Array):
		r.fail(n, t.Fields[0].Pos, "an enum has no field, or a single one of type string")
	case t.IsEnum() && t.Fields[0].Sensitive:
		r.fail(n, t.Fields[0].Pos, "an enum's own field cannot be sensitive: mark the fields that have this type")
	}
}

// markHolders sets HoldsSensitive. References may form cycles, so it spreads from each type to its users.
func markHolders(types []*Type) {
	users := map[*Type][]*Type{}
	var queue []*Type
	for _, t := range types {
		for _, f := range t.Fields {
			users[f.Type] = append(users[f.Type], t)
			if f.Sensitive {
				queue = append(queue, t)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !t.HoldsSensitive {
			t.HoldsSensitive, queue = true, append(queue, users[t]...)
		}
	}
}

// parseNumber takes a leading zero as people mean it, and not for octal.
func parseNumber(s string) (int64, error) {
	if strings.Contains(strings.ToLower(s), "0x") {
		return strconv.ParseInt(s, 0, 64)
	}
	return strconv.ParseInt(s, 10, 64)
}

package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// A Probe is the USDT probe of an event.
type Probe struct {
	Provider, Name string
	Arguments      []Path
}

func (p *Probe) String() string { return p.Provider + ":" + p.Name }

// maxProbeArguments is the most that tracers take.
const maxProbeArguments = 12

// TakesTwo reports whether a probe passes the field as an address and a length.
func (f *Field) TakesTwo() bool { return f.IsText() || f.Array || f.RecordedType() == javaString }

func (r *resolver) probe(e *Event, seen register) *Probe {
	n := r.eventNodes[e]
	if !n.has("probe") {
		if n.has("probeArgs") {
			r.fail(n, n.at("probeArgs"), `probeArgs needs a probe="name"`)
		}
		return nil
	}
	p := &Probe{Provider: strings.ReplaceAll(r.catalog.Namespace, ".", "_"), Name: n.get("probe")}
	if provider, name, ok := strings.Cut(p.Name, ":"); ok {
		p.Provider, p.Name = provider, name
	}
	if !isIdentifier(p.Provider) || !isIdentifier(p.Name) || len(p.String()) > maxNameLength || strings.ContainsFunc(p.String(), func(r rune) bool { return r > 127 }) {
		r.fail(n, n.at("probe"), "%s is not a probe's provider and name, which have ASCII letters, digits and underscores: write a dash as two underscores", quote(p.String()))
	}
	r.claim(seen, p.String(), n, "probe", "probe")

	place := n.at("probe")
	if n.has("probeArgs") {
		place = n.at("probeArgs")
	} else {
		p.Arguments = defaultArguments(nil, e.Fields)
	}
	for _, text := range commaList(n.get("probeArgs")) {
		if path, err := r.path(e, text); err != nil {
			r.fail(n, near(place, text), "probeArgs: %v", err)
		} else {
			p.Arguments = append(p.Arguments, path)
		}
	}
	count := 0
	for _, path := range p.Arguments {
		count++
		if path.Last().TakesTwo() {
			count++
		}
		err := path.scalarFault()
		if path[0] == StartTime || path[0] == Goroutine {
			err = fmt.Errorf("a probe cannot pass %s; the tracer has a clock and thread ids of its own", path)
		}
		if err != nil {
			r.fail(n, near(place, path.String()), `probe: %v; probeArgs="..." lists the arguments`, err)
		}
	}
	if count > maxProbeArguments {
		r.fail(n, place, `the probe has %d arguments, since a string takes two, and tracers stop at %d: choose some with probeArgs="..."`, count, maxProbeArguments)
	}
	return p
}

// defaultArguments spells out inline structs, and passes a reference by its name.
func defaultArguments(prefix Path, fields []*Field) []Path {
	var paths []Path
	for _, f := range fields {
		path := append(slices.Clip(prefix), f)
		switch {
		case len(paths) > maxProbeArguments || f.Array || !f.IsStruct():
		case f.Inline && len(path) < maxProbeArguments:
			paths = append(paths, defaultArguments(path, f.Type.Fields)...)
			continue
		default:
			if i := slices.IndexFunc(f.Type.Fields, func(inner *Field) bool { return inner.Name == "name" || len(f.Type.Fields) == 1 }); i >= 0 {
				path = append(path, f.Type.Fields[i])
			}
		}
		paths = append(paths, path)
	}
	return paths
}

// near returns the place of a piece of the attribute's value at pos, if the file
// spells it that way.
func near(pos Pos, piece string) Pos {
	const reach = 2000
	text := pos.File.Text[pos.Offset:]
	text, _, _ = strings.Cut(text[:min(len(text), reach)], ">")
	return pos.File.At(pos.Offset + max(0, strings.Index(text, piece)))
}

// Signature returns the probe's name, and its arguments as tracers number them.
func (p *Probe) Signature() string {
	var arguments []string
	for _, path := range p.Arguments {
		arguments = append(arguments, path.String())
		if path.IsSensitive() {
			arguments[len(arguments)-1] += " (withheld)"
		}
		if path.Last().TakesTwo() {
			arguments = append(arguments, "len("+path.String()+")")
		}
	}
	return p.String() + "(" + strings.Join(arguments, ", ") + ")"
}

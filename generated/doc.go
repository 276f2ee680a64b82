// Package generated is what eventgen makes of the reference catalog, metadata.xml.
// EVENTS.md describes its events, and examples/vm commits them.
package generated

//go:generate go run ../cmd/eventgen --out . --docs EVENTS.md ../metadata.xml

// Package event has the types that applications meet in generated code: [Ref] and [Serializer]
// for pooled values, the built-in types such as [Class], and an event's [Type]. It also gives
// [CurrentThread], [CurrentStack] and [SetTraceExtractor].
package event

//go:generate go run ../../gen/internal/genbuiltin builtin.go

// The range of generated code that this runtime supports. Generated code holds
// constants that do not compile outside it.
const (
	MinVersion = 2
	MaxVersion = 4
)

// State is of no use. Code below MinVersion names it in its structs, and the compiler checks those
// first. Without it, their errors would crowd out the one at the line that says to run go generate.
type State struct{}

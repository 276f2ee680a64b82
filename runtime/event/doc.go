// Package event is the part of the runtime that generated code imports.
//
// Applications use a small share of it: [Ref] and [Serializer] for pooled types,
// the built-in types such as [Class], [CurrentThread] and [CurrentStack], and
// [SetTraceExtractor]. Everything else serves generated code, and stays as it is
// for as long as [MinVersion] admits that code.
package event

//go:generate go run ../../gen/internal/genbuiltin builtin.go

// The range of generated code that this runtime supports. Generated code holds
// constants that do not compile outside it.
const (
	MinVersion = 1
	MaxVersion = 1
)

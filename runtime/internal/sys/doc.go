// Package sys holds all that leans on the internals of Go, of the processor or of the
// kernel: the clock, pinning to a P, goroutine ids, stack walks and mapped memory.
//
// Each has a portable twin that uses only public APIs. No version number chooses between
// them: [Check] tries the quick ways on the running program, and [Portable] names those
// that did not pass. The build tag purego takes every twin.
//
// Under the race detector, a commit must not be reported, and must not order the
// application's goroutines, which would hide their races. So committers touch what they
// share only in go:norace functions, and synchronize only between [HideSync] and [ShowSync].
package sys

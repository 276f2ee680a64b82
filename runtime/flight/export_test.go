package flight

import "github.com/eventgen/eventgen/runtime/jfr"

// WrapFile puts a test's faults between a recording and its files.
func WrapFile(o Options, wrap func(jfr.File) jfr.File) Options {
	o.wrapFile = wrap
	return o
}

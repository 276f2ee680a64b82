//go:build !eventgen_off

package registry

// On says that events can be recorded.
const On = true

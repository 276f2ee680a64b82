//go:build eventgen_off

package registry

// On is false, so every gate is a constant and the code behind it is dropped.
const On = false

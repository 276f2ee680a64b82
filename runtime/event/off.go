//go:build eventgen_off

package event

// on is false, so every gate is a constant and the code behind it is dropped.
const on = false

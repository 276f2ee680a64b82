//go:build !eventgen_off

package event

const on = true

//go:build !((amd64 || arm64) && gc && !purego && !go1.28)

package buffer

func readCounter() uint64   { return 0 }
func counterIsSteady() bool { return false }

func walkFrames(*uintptr, int) int { return 0 }

const goidWorks = false

func readGoroutine() uint64 { return 0 }

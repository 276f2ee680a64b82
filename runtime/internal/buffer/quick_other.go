//go:build !(amd64 && gc && !purego && !go1.28 && !race)

package buffer

const hasQuickPath = false

func appendQuick(*block, *Header, []Field) bool { return false }

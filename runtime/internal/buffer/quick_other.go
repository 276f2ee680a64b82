//go:build !(linux && amd64 && gc && !purego && !go1.28 && !race)

package buffer

func writeQuickly(b *Buffer, h *Header, fields []Field) { b.write(h, fields) }

//go:build gc && !purego && !go1.28 && !race

package buffer

// appendQuick is block.append for the usual event, at a third of the instructions:
// it reads the clock, prefetches and deposits the bits of varints in one call. It
// writes the same bytes. It reports false, and leaves the event to append, if the
// block is nil or has not listed the goroutine or a constant, if a string or array is long,
// and if the room is short.
//
//go:noescape
func appendQuick(b *block, h *Header, fields []Field) bool

func cpuid(leaf uint32) (a, b uint32)

// hasQuickPath says that the processor has PDEP and LZCNT, and that it is not an
// AMD before Zen 3, which runs PDEP from microcode.
var hasQuickPath = func() bool {
	const bmi2, bulldozer, zen3 = 1 << 8, 0x15, 0x19
	lastLeaf, _ := cpuid(0)
	signature, _ := cpuid(1)
	_, features := cpuid(7)
	family := signature>>8&0xf + signature>>20&0xff
	return goidWorks && lastLeaf >= 7 && features&bmi2 != 0 && (family < bulldozer || family >= zen3)
}()

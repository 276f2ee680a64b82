//go:build gc && !purego && !go1.28 && !race

package buffer

// writeQuickly is Buffer.write for the usual event, at a third of the instructions:
// it finds the P's block, reads the clock, prefetches and deposits the bits of
// varints in one call, and writes the same bytes. It leaves the event to writeSlowly
// if the room is short, or if the block has not listed a constant.
//
// It needs no pin. The runtime never preempts assembly (isAsyncSafePoint, in
// runtime/preempt.go), and this makes no call until it gives up.
//
//go:noescape
func writeQuickly(b *Buffer, h *Header, fields []Field)

// writeSlowly keeps only the constants among its arguments, which are all on the heap.
func writeSlowly(b *Buffer, h *Header, fields []Field) { b.write(h, fields) }

var _ = writeSlowly // the assembly jumps to it, unseen by linters

var hasQuickPath = hasQuickProcessor() && layoutHolds()

// hasQuickProcessor reports whether the processor has PDEP and LZCNT, and is not
// an AMD before Zen 3, which runs PDEP from microcode.
func hasQuickProcessor() bool {
	const bmi2, lzcnt, bulldozer, zen3 = 1 << 8, 1 << 5, 0x15, 0x19
	lastLeaf, _, _ := cpuid(0)
	signature, _, _ := cpuid(1)
	_, features, _ := cpuid(7)
	_, _, extended := cpuid(0x80000001)
	family := signature>>8&0xf + signature>>20&0xff
	return lastLeaf >= 7 && features&bmi2 != 0 && extended&lzcnt != 0 && (family < bulldozer || family >= zen3)
}

func cpuid(leaf uint32) (a, b, c uint32)

// The runtime's goroutine, thread and P, as runtime/runtime2.go lays them out in Go 1.27.
type (
	runtimeG struct {
		_  [48]byte
		m  *runtimeM
		_  [96]byte
		id uint64
	}
	runtimeM struct {
		_    [184]byte
		g    *runtimeG
		_    [16]byte
		p    *runtimeP
		_    [48]byte
		pins int32
	}
	runtimeP struct {
		id int32
		_  [44]byte
		m  *runtimeM
	}
)

func currentG() *runtimeG

// layoutHolds reports whether this runtime has that layout. It follows a pointer
// only once it has found the fields around it in their places.
func layoutHolds() bool {
	g := currentG()
	if g.id != parseGoroutine() {
		return false
	}
	slot := pin()
	defer unpin(slot)
	m := g.m
	return m.g == g && m.pins == 1 && m.p.m == m && int(m.p.id) == slot
}

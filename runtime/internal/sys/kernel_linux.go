package sys

import (
	"runtime"
	"syscall"
)

// kernelTrustsCounter reports whether the kernel keeps its own time by the processor's
// counter, which it does only if all cores agree on it and its rate is constant.
//
// It does without package os, which would add a third of a megabyte to each program.
func kernelTrustsCounter() (trusts, known bool) {
	fd, err := syscall.Open("/sys/devices/system/clocksource/clocksource0/current_clocksource", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer syscall.Close(fd)
	var source [32]byte
	n, _ := syscall.Read(fd, source[:])
	return string(source[:max(0, n)]) == map[string]string{"amd64": "tsc\n", "arm64": "arch_sys_counter\n"}[runtime.GOARCH], n > 0
}

// A Region is memory outside Go's heap. The collector neither scans it nor lets as much
// garbage pile up as it holds, and a page takes no memory until it is written. It is unmapped
// once nothing points at the Region, so whoever uses Bytes must keep that pointer.
type Region struct{ Bytes []byte }

// Map returns a region of zeros.
func Map(size int) (*Region, error) {
	bytes, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	return Adopt(bytes), nil
}

// Adopt returns the region for what syscall.Mmap has given.
func Adopt(bytes []byte) *Region {
	r := &Region{bytes}
	runtime.AddCleanup(r, func(bytes []byte) { _ = syscall.Munmap(bytes) }, bytes) // it fails only for bytes that are not mapped
	return r
}

// Discard gives a part of a region back to the system. It can still be written.
func Discard(part []byte) {
	if len(part)%syscall.Getpagesize() == 0 { // or the kernel would round up, into a neighbour
		_ = syscall.Madvise(part, syscall.MADV_DONTNEED) // at worst the memory stays until it is unmapped
	}
}

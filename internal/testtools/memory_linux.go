package testtools

import (
	"os"
	"syscall"
	"testing"
)

// SharedMemory returns a BufferDir that no other test's Start looks into.
func SharedMemory(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/dev/shm", "eventgen-test")
	Check(t, err)
	t.Cleanup(func() { Check(t, os.RemoveAll(dir)) })
	return dir
}

// Mount returns a tmpfs of the test's own, or skips a test that may not have one.
func Mount(t testing.TB, options string) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mount("none", dir, "tmpfs", 0, options); err != nil {
		t.Skip("mounting a volume:", err)
	}
	t.Cleanup(func() { Check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

package shm

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/eventgen/eventgen/runtime/internal/stall"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// noFollow also keeps a pipe from blocking the call that opens it.
const noFollow = unix.O_NOFOLLOW | unix.O_NONBLOCK

// retry repeats a call that a signal has interrupted, as those by which Go preempts do.
func retry(call func() error) (err error) {
	for err = call(); errors.Is(err, unix.EINTR); {
		err = call()
	}
	return err
}

// Space describes the file system of a folder.
func Space(dir string) (Capacity, error) {
	var stat unix.Statfs_t
	if err := retry(func() error { return unix.Statfs(dir, &stat) }); err != nil {
		return Capacity{}, &fs.PathError{Op: "statfs", Path: dir, Err: err}
	}
	return capacityOf(&stat), nil
}

func capacityOf(stat *unix.Statfs_t) Capacity {
	const unlimited = 1 << 60
	c := Capacity{IsMemory: uint32(stat.Type) == unix.TMPFS_MAGIC, Free: int64(min(float64(stat.Bavail)*float64(stat.Bsize), unlimited))}
	if stat.Blocks == 0 { // it was mounted with size=0
		c.Free = unlimited
	}
	return c
}

// spaceAround describes the file system of a file, and returns the bytes that the file takes.
func spaceAround(file *os.File) (_ Capacity, held int64, err error) {
	var around unix.Statfs_t
	var own unix.Stat_t
	err = errors.Join(unix.Fstatfs(int(file.Fd()), &around), unix.Fstat(int(file.Fd()), &own))
	return capacityOf(&around), 512 * own.Blocks, err
}

// allocate takes a little at a time, since an older kernel undoes a call that any signal interrupts.
func allocate(file *os.File, offset, size int64) (err error) {
	const step = 256 << 10
	for end := offset + size; offset < end && err == nil; offset += step {
		err = retry(func() error {
			return unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, min(step, end-offset))
		})
	}
	return os.NewSyscallError("fallocate", err)
}

// lengthen leaves a file that is long enough as it is.
func lengthen(file *os.File, length int64) error {
	return os.NewSyscallError("fallocate", retry(func() error { return unix.Fallocate(int(file.Fd()), 0, length-1, 1) }))
}

// nextData returns the first offset from one on that lies in no hole, or false.
func nextData(file *os.File, from int64) (int64, bool) {
	offset, err := file.Seek(from, unix.SEEK_DATA)
	return offset, err == nil
}

func punch(file *os.File, offset, size int64) {
	if size > 0 {
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size) // or the pages stay
	}
}

func mapFile(file *os.File, offset int64, size int) (*sys.Region, error) {
	bytes, err := syscall.Mmap(int(file.Fd()), offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return sys.Adopt(bytes), nil
}

// populate touches pages on several cores, so that no commit meets a page fault. If it fails, for lack of room or
// before Linux 5.14, allocate tells whether they are safe to touch.
func populate(bytes []byte) {
	const least = 2 << 20
	var touching sync.WaitGroup
	for part := range slices.Chunk(bytes, (len(bytes)/min(8, runtime.GOMAXPROCS(0))/least+1)*least) {
		touching.Go(func() { _ = unix.Madvise(part, unix.MADV_POPULATE_WRITE) })
	}
	touching.Wait()
}

// Detach puts private zeros in the place of a region's pages, in one step. A commit that is still under way can write there.
func Detach(region *sys.Region) {
	const flags = unix.MAP_FIXED | unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&region.Bytes[0]), uintptr(len(region.Bytes)), unix.PROT_READ|unix.PROT_WRITE, flags) // or they stay until it is unmapped
	runtime.KeepAlive(region)
}

// DetachCopy is Detach, but the region keeps its contents, also for those who read meanwhile. What they write may be lost.
func DetachCopy(region *sys.Region) {
	size := uintptr(len(region.Bytes))
	fresh, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return // so its pages stay until it is unmapped
	}
	copy(unsafe.Slice((*byte)(fresh), size), region.Bytes)
	if _, err = unix.MremapPtr(fresh, size, unsafe.Pointer(&region.Bytes[0]), size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED); err != nil {
		_ = unix.MunmapPtr(fresh, size) // it has just been mapped
	}
	runtime.KeepAlive(region)
}

// lockAsOwner waits for others, who may be testing the lock of a file that they have just seen appear.
func lockAsOwner(file *os.File) (err error) {
	stall.Poll(time.Second, func() bool {
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		return !errors.Is(err, unix.EWOULDBLOCK)
	})
	return os.NewSyscallError("flock", err)
}

func checkOwnerIsDead(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrInUse
	}
	return os.NewSyscallError("flock", errors.Join(err, unix.Flock(int(file.Fd()), unix.LOCK_UN)))
}

// lockTurn takes a lock of another kind than the owner's, so that nobody takes its holder for an owner.
func lockTurn(file *os.File) bool {
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}) == nil
}

func hasName(file *os.File) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(file.Fd()), &stat) == nil && stat.Nlink > 0
}

func checkTrust(info fs.FileInfo) error {
	switch stat := info.Sys().(*syscall.Stat_t); {
	case !info.Mode().IsRegular() || stat.Nlink > 1:
		return errors.New("it is a link, or no regular file")
	case int(stat.Uid) != os.Geteuid():
		return errors.New("it belongs to another user")
	case info.Mode().Perm()&0o022 != 0:
		return errors.New("other users may write to it")
	}
	return nil
}

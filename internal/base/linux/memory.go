package linux

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Protection says how pages may be used.
type Protection int

// The protections.
const (
	NoAccess    Protection = unix.PROT_NONE
	ReadOnly    Protection = unix.PROT_READ
	ReadWrite   Protection = unix.PROT_READ | unix.PROT_WRITE
	ReadExecute Protection = unix.PROT_READ | unix.PROT_EXEC
)

const (
	noFile       = -1
	privateZeros = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
)

// Reserve maps zeros. A page costs memory only once it is touched.
func Reserve(size int, protection Protection) ([]byte, error) {
	return mmap(nil, size, protection, privateZeros|unix.MAP_NORESERVE, noFile)
}

// Commit maps writable zeros that will all be used, so the system refuses a size that it could never give.
func Commit(size int) ([]byte, error) { return mmap(nil, size, ReadWrite, privateZeros, noFile) }

// MapPrivate maps the start of a file. What is written to the pages does not reach the file.
func MapPrivate(fd, size int, protection Protection) ([]byte, error) {
	return mmap(nil, size, protection, unix.MAP_PRIVATE, fd)
}

// MapShared maps the start of a file in place of some pages. All who map the file see what is written to them.
func MapShared(fd int, pages []byte, protection Protection) error {
	_, err := mmap(startOf(pages), len(pages), protection, unix.MAP_SHARED|unix.MAP_FIXED, fd)
	return err
}

// MapAnonymousTwice puts the same zeros in place of two runs of pages, with no file behind them. The first is for running code.
func MapAnonymousTwice(executable, writable []byte) error {
	const shared = unix.MAP_SHARED | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED
	if _, err := mmap(startOf(writable), len(writable), ReadWrite, shared, noFile); err != nil {
		return err
	}
	// An old size of zero asks for a second mapping of the same pages.
	_, err := unix.MremapPtr(startOf(writable), 0, startOf(executable), uintptr(len(executable)), unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	if err != nil {
		return err
	}
	return Protect(executable, ReadExecute)
}

func mmap(at unsafe.Pointer, size int, protection Protection, flags, fd int) ([]byte, error) {
	start, err := unix.MmapPtr(fd, 0, at, uintptr(size), int(protection), flags)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

func startOf(pages []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(pages)) }

// Grow makes a mapping larger. It keeps its content, and may move.
func Grow(pages []byte, size int) ([]byte, error) {
	start, err := unix.MremapPtr(startOf(pages), uintptr(len(pages)), nil, uintptr(size), unix.MREMAP_MAYMOVE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

// Unmap removes pages from the address space.
func Unmap(pages []byte) error { return unix.MunmapPtr(startOf(pages), uintptr(len(pages))) }

// Protect changes how pages may be used.
func Protect(pages []byte, protection Protection) error { return unix.Mprotect(pages, int(protection)) }

// Discard gives the memory of private pages back to the system. They read as zeros afterwards, or as their file does.
func Discard(pages []byte) error { return unix.Madvise(pages, unix.MADV_DONTNEED) }

// DiscardShared is Discard for the pages of a [MemoryFile].
func DiscardShared(pages []byte) error { return unix.Madvise(pages, unix.MADV_REMOVE) }

// Populate makes pages resident and writable, which costs less than a fault for each. A system that cannot refuses it.
func Populate(pages []byte) { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) }

// PreferHugePages is a hint, which a system that has none refuses.
func PreferHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }

// AvoidHugePages takes that hint back.
func AvoidHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE) }

// LeaveOutOfDumps keeps pages out of a core dump. That makes them a mapping of their own.
func LeaveOutOfDumps(pages []byte) error { return unix.Madvise(pages, unix.MADV_DONTDUMP) }

// AreResident says for each of some anonymous pages whether it is in memory. It returns nil if any is not mapped.
func AreResident(pages []byte) []bool {
	size := unix.Getpagesize()
	states := make([]byte, (len(pages)+size-1)/size)
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(startOf(pages)), uintptr(len(pages)), uintptr(startOf(states)))
	if errno != 0 {
		return nil
	}
	answers := make([]bool, len(states))
	for i, state := range states {
		answers[i] = state&1 != 0
	}
	return answers
}

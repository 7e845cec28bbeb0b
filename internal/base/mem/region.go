package mem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PageSize is the unit in which regions are mapped, protected and given back.
var PageSize = os.Getpagesize()

// Region is a range of addresses.
type Region struct {
	Base Addr
	Size int
}

// End returns the first address past the region.
func (r Region) End() Addr { return r.Base.Add(r.Size) }

// Contains reports whether a lies in the region.
func (r Region) Contains(a Addr) bool { return a-r.Base < Addr(r.Size) }

// Sub returns the size bytes that start offset bytes into the region.
func (r Region) Sub(offset, size int) Region { return Region{r.Base.Add(offset), size} }

// Reserve maps size bytes of readable, writable zeros. A page costs memory only once it is touched.
func Reserve(size int) (Region, error) { return mapZeros(size, readWrite, unix.MAP_NORESERVE) }

// ReserveClosed is Reserve for a region whose parts are opened as they are needed. Only those count as the process's data.
func ReserveClosed(size int) (Region, error) {
	return mapZeros(size, unix.PROT_NONE, unix.MAP_NORESERVE)
}

const readWrite = unix.PROT_READ | unix.PROT_WRITE

// commit is Reserve for memory that will be used, so that the system refuses what it could never give.
func commit(size int) (Region, error) { return mapZeros(size, readWrite, 0) }

func mapZeros(size, protection, flags int) (Region, error) {
	flags |= unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
	base, err := unix.MmapPtr(-1, 0, nil, uintptr(size), protection, flags)
	if err != nil {
		return Region{}, mappingError(size, err)
	}
	return Region{Addr(base), size}, nil
}

// Grow makes a region from Reserve larger, with what it holds, and may move it. The empty region grows too.
func (r Region) Grow(size int) (Region, error) {
	if r.Size == 0 {
		return Reserve(size)
	}
	base, err := unix.MremapPtr(r.pointer(), uintptr(r.Size), nil, uintptr(size), unix.MREMAP_MAYMOVE)
	if err != nil {
		return Region{}, mappingError(size, err)
	}
	return Region{Addr(base), size}, nil
}

// Release unmaps the region.
func (r Region) Release() error { return unix.MunmapPtr(r.pointer(), uintptr(r.Size)) }

// Discard gives the region's whole pages back to the system. They read as zeros afterwards.
func (r Region) Discard() error { return unix.Madvise(r.Base.Bytes(r.Size), unix.MADV_DONTNEED) }

// Wipe zeroes a region, which is whole pages or lies within one.
func (r Region) Wipe() error {
	if r.Size >= PageSize {
		return r.Discard()
	}
	Clear(r.Base, r.Size)
	return nil
}

// PreferHugePages is a hint, which a system that has none refuses.
func (r Region) PreferHugePages() { _ = unix.Madvise(r.Base.Bytes(r.Size), unix.MADV_HUGEPAGE) }

// Guard makes every access to the region's pages fault.
func (r Region) Guard() error { return unix.Mprotect(r.Base.Bytes(r.Size), unix.PROT_NONE) }

// Open makes the region's pages readable and writable.
func (r Region) Open() error {
	if err := unix.Mprotect(r.Base.Bytes(r.Size), readWrite); err != nil {
		return mappingError(r.Size, err)
	}
	return nil
}

// Seal makes the region's pages read-only.
func (r Region) Seal() error { return unix.Mprotect(r.Base.Bytes(r.Size), unix.PROT_READ) }

func (r Region) pointer() unsafe.Pointer { return unsafe.Pointer(At[byte](r.Base)) }

// MapFile maps the start of a file, shared, over a region, or anywhere if the region's base is zero.
func MapFile(fd int, over Region, protection int) (Region, error) {
	flags := unix.MAP_SHARED
	if over.Base != 0 {
		flags |= unix.MAP_FIXED
	}
	base, err := unix.MmapPtr(fd, 0, over.pointer(), uintptr(over.Size), protection, flags)
	return Region{Addr(base), over.Size}, err
}

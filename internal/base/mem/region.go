package mem

import (
	"os"

	"github.com/vitro/vitro/internal/base/linux"
)

// PageSize is the unit in which regions are mapped, protected and given back.
var PageSize = Size(os.Getpagesize())

// Region is a range of addresses.
type Region struct {
	Base Addr
	Size Size
}

// End returns the first address past the region.
func (r Region) End() Addr { return r.Base.After(r.Size) }

// Contains reports whether a lies in the region.
func (r Region) Contains(a Addr) bool { return a-r.Base < Addr(r.Size) }

// Sub returns the size bytes that start offset bytes into the region.
func (r Region) Sub(offset Offset, size Size) Region { return Region{r.Base.Add(offset), size} }

// Reserve maps size bytes of readable, writable zeros. A page costs memory only once it is touched.
func Reserve(size Size) (Region, error) { return reserve(size, linux.ReadWrite) }

// ReserveClosed is Reserve for a region whose parts are opened as they are needed. Only those count as the process's data.
func ReserveClosed(size Size) (Region, error) { return reserve(size, linux.NoAccess) }

func reserve(size Size, protection linux.Protection) (Region, error) {
	pages, err := linux.Reserve(int(size), protection)
	if err != nil {
		return Region{}, mappingError(size, err)
	}
	return regionOf(pages), nil
}

func regionOf(pages []byte) Region { return Region{AddrOf(pages), Size(len(pages))} }

// Bytes views the region.
func (r Region) Bytes() []byte { return r.Base.Bytes(r.Size) }

// Grow makes a region from Reserve larger, with what it holds, and may move it. The empty region grows too.
func (r Region) Grow(size Size) (Region, error) {
	if r.Size == 0 {
		return Reserve(size)
	}
	pages, err := linux.Grow(r.Bytes(), int(size))
	if err != nil {
		return Region{}, mappingError(size, err)
	}
	return regionOf(pages), nil
}

// Release unmaps the region.
func (r Region) Release() error { return linux.Unmap(r.Bytes()) }

// Discard gives the region's whole pages back to the system. They read as zeros afterwards.
func (r Region) Discard() error { return linux.Discard(r.Bytes()) }

// Wipe zeroes a region, which is whole pages or lies within one.
func (r Region) Wipe() error {
	if r.Size >= PageSize {
		return r.Discard()
	}
	Clear(r.Base, r.Size)
	return nil
}

// PreferHugePages is a hint, which a system that has none refuses.
func (r Region) PreferHugePages() { linux.PreferHugePages(r.Bytes()) }

// AvoidHugePages takes that hint back.
func (r Region) AvoidHugePages() { linux.AvoidHugePages(r.Bytes()) }

// Populate is Touch in one system call, for a few pages.
func (r Region) Populate() { linux.Populate(r.Bytes()) }

// Touch makes the region's pages resident without changing them, also while others use them. MADV_POPULATE_WRITE would keep every
// thread from mapping memory meanwhile.
func (r Region) Touch() {
	for page := r.Base; page < r.End(); page = page.After(PageSize) {
		page.Atomic().Or(0)
	}
}

// Guard makes every access to the region's pages fault.
func (r Region) Guard() error { return linux.Protect(r.Bytes(), linux.NoAccess) }

// Open makes the region's pages readable and writable.
func (r Region) Open() error {
	if err := linux.Protect(r.Bytes(), linux.ReadWrite); err != nil {
		return mappingError(r.Size, err)
	}
	return nil
}

// Seal makes the region's pages read-only.
func (r Region) Seal() error { return linux.Protect(r.Bytes(), linux.ReadOnly) }

// ResidentPages yields the pages of an anonymous region that are in memory.
func (r Region) ResidentPages(yield func(Addr) bool) {
	for i, isResident := range linux.AreResident(r.Bytes()) {
		if isResident && !yield(r.Base.After(Size(i)*PageSize)) {
			return
		}
	}
}

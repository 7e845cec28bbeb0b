package mem

import (
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/linux"
)

// A File is a private mapping of a file. A page of it counts as resident from its first use on, although most are read only
// once. So [TrimFiles] takes them out of the process, and the next use finds them in the system's cache.
type File struct {
	Region
	// kept holds the pages that may have been written to, in ascending order.
	kept []Addr
}

// files lists the process's open Files. Its lock guards their fields too.
var files struct {
	sync.Mutex
	all []*File
}

// MapFile maps the start of a file. Nothing may be written to a page before [File.Keep] has named it.
func MapFile(fd int, size Size, protection linux.Protection) (*File, error) {
	pages, err := linux.MapPrivate(fd, int(size), protection)
	if err != nil {
		return nil, err
	}
	return AdoptFile(regionOf(pages)), nil
}

// AdoptFile is MapFile for pages that are mapped already, and that still have their file's content.
func AdoptFile(pages Region) *File {
	f := &File{Region: pages}
	files.Lock()
	defer files.Unlock()
	files.all = append(files.all, f)
	return f
}

// FileAt returns the File that holds an address, or nil.
func FileAt(at Addr) *File {
	files.Lock()
	defer files.Unlock()
	for _, f := range files.all {
		if f.Contains(at) {
			return f
		}
	}
	return nil
}

// Keep spares a part of f from trimming, so that it may be written to.
func (f *File) Keep(part Region) {
	files.Lock()
	defer files.Unlock()
	for page := part.Base &^ Addr(PageSize-1); page < part.End(); page = page.After(PageSize) {
		if at, isKept := slices.BinarySearch(f.kept, page); !isKept {
			f.kept = slices.Insert(f.kept, at, page)
		}
	}
}

// Release unmaps f.
func (f *File) Release() error {
	files.Lock()
	defer files.Unlock()
	files.all = slices.DeleteFunc(files.all, func(other *File) bool { return other == f })
	return f.Region.Release()
}

// TrimFiles takes the pages of all Files out of the process, but those that are kept. No reader can tell.
func TrimFiles() {
	files.Lock()
	defer files.Unlock()
	for _, f := range files.all {
		start := f.Base
		for _, page := range f.kept {
			trim(start, page)
			start = page.After(PageSize)
		}
		trim(start, f.End())
	}
}

func trim(start, end Addr) {
	if start < end {
		_ = linux.Discard(start.Bytes(Size(end - start))) // It refuses pages that the program has locked in memory.
	}
}

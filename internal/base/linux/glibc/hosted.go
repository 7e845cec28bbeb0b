package glibc

import (
	"debug/elf"
	"errors"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// A linkMap describes a loaded library. The linker keeps a list of them for debuggers.
type linkMap struct{ base, name, dynamic, next mem.Addr }

// findHostsDlsym looks in the libraries that the process was linked with.
func findHostsDlsym() (mem.Addr, error) {
	for at := firstLinkMap(); at != 0; at = mem.At[linkMap](at).next {
		library := mem.At[linkMap](at)
		if !slices.Contains([]string{"libc.so.6", "libdl.so.2"}, path.Base(library.name.CString())) {
			continue
		}
		if dlsym := library.find("dlsym"); dlsym != 0 {
			return dlsym, nil
		}
	}
	return 0, errors.New("this program uses cgo, but is not linked dynamically with GNU's dlopen; build it with CGO_ENABLED=0")
}

// firstLinkMap returns zero in a static program.
func firstLinkMap() mem.Addr {
	auxiliary, _ := unix.Auxv() // Without it no headers are found.
	values := map[uintptr]uintptr{}
	for _, entry := range auxiliary {
		values[entry[0]] = entry[1]
	}
	headers := mem.Addr(values[auxHeaders])
	var base, debug mem.Addr
	for _, segment := range mem.Slice[elf.Prog64](headers, int(values[auxHeaderCount])) {
		switch elf.ProgType(segment.Type) {
		case elf.PT_PHDR:
			base = headers - mem.Addr(segment.Vaddr)
		case elf.PT_DYNAMIC:
			if values[auxLinkerBase] != 0 {
				debug = dynamicValue(base+mem.Addr(segment.Vaddr), elf.DT_DEBUG)
			}
		}
	}
	if debug == 0 {
		return 0
	}
	return debug.Add(mem.WordSize).LoadAddr() // It follows a version number.
}

// dynamicValue returns an entry of a dynamic section, or zero. The linker has made those that are addresses absolute.
func dynamicValue(section mem.Addr, tag elf.DynTag) mem.Addr {
	for at := section; ; at = at.After(mem.SizeOf[elf.Dyn64]()) {
		if entry := mem.Load[elf.Dyn64](at); entry.Tag == int64(tag) || entry.Tag == int64(elf.DT_NULL) {
			return mem.Addr(entry.Val)
		}
	}
}

// A gnuHashTable is followed by the words of a filter, the first symbol of each bucket, and a hash for each symbol from firstSymbol on.
type gnuHashTable struct{ buckets, firstSymbol, filterWords, _ uint32 }

// find returns a function that the library defines, or zero.
func (m *linkMap) find(name string) mem.Addr {
	const seed, factor, endsBucket = 5381, 33, 1
	hash := uint32(seed)
	for _, b := range []byte(name) {
		hash = hash*factor + uint32(b)
	}
	start := dynamicValue(m.dynamic, elf.DT_GNU_HASH)
	table := mem.Load[gnuHashTable](start)
	buckets := start.After(mem.SizeOf[gnuHashTable]() + mem.Words(int(table.filterWords)))
	entry := func(index uint32) uint32 { return mem.Load[uint32](buckets + mem.Addr(index)*4) }
	for index := entry(hash % table.buckets); index != 0; index++ {
		symbol := mem.Load[elf.Sym64](dynamicValue(m.dynamic, elf.DT_SYMTAB) + mem.Addr(index)*elf.Sym64Size)
		if (dynamicValue(m.dynamic, elf.DT_STRTAB) + mem.Addr(symbol.Name)).CString() == name {
			return m.base + mem.Addr(symbol.Value)
		}
		if entry(table.buckets+index-table.firstSymbol)&endsBucket != 0 {
			break
		}
	}
	return 0
}

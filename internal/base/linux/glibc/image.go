package glibc

import (
	"debug/elf"

	"github.com/vitro/vitro/internal/base/mem"
)

// The functions that the program defines in front of the C library's, in the order of the assembly's tables.
const (
	interposedFree = iota
	interposedRealloc
	interposedUsableSize
	interposedSigaction
	interposedSignal
	interposedSysVSignal
	firstIDSetter
	firstJumper     = firstIDSetter + 10
	firstPathTaker  = firstJumper + 4
	interposedCount = firstPathTaker + 12
)

var interposed = [interposedCount]string{
	interposedFree: "free", interposedRealloc: "realloc", interposedUsableSize: "malloc_usable_size",
	interposedSigaction: "sigaction", interposedSignal: "signal", interposedSysVSignal: "__sysv_signal",
	firstIDSetter: "setuid", "seteuid", "setreuid", "setresuid", "setgid", "setegid", "setregid", "setresgid", "setgroups", "initgroups",
	firstJumper: "siglongjmp", "longjmp", "_longjmp", "__longjmp_chk",
	firstPathTaker: "open", "open64", "__open_2", "__open64_2", "openat", "openat64", "fopen", "fopen64",
	"stat", "stat64", "access", "dlopen",
}

// For each of those: the program's function, its name as C text, and the library's own.
var (
	interposers, interposedNames [interposedCount]mem.Addr
	originals                    [interposedCount]mem.Addr //nolint:unused // Assembly uses it.
)

const (
	importCount = 2
	// The first symbol stands for none.
	symbolCount = 1 + importCount + interposedCount
	hashBuckets = 127
)

// An image is the program that the linker is started on. It has no code of its own: its addresses are absolute, and lead into Go's.
type image struct {
	headers      [7]elf.Prog64
	dynamic      [14]elf.Dyn64
	symbols      [symbolCount]elf.Sym64
	relocations  [importCount]elf.Rela64
	initializers [1]mem.Addr
	// hash holds the counts of buckets and of symbols, the first symbol of each bucket, and the next of each symbol.
	hash    [2 + hashBuckets + symbolCount]uint32
	strings [512]byte

	stringsUsed, symbolsUsed uint32
}

func newImage() (*image, error) {
	region, err := mem.Reserve(mem.SizeOf[image]())
	if err != nil {
		return nil, err
	}
	m := mem.At[image](region.Base)
	m.addString("")
	m.symbolsUsed = 1
	m.hash[0], m.hash[1] = hashBuckets, symbolCount
	m.initializers[0] = startCode.findOriginals
	m.relocations = [...]elf.Rela64{m.importTo(&started.dlsym, "dlsym"), m.importTo(&started.startMain, "__libc_start_main")}
	for i, name := range interposed {
		symbol := m.addSymbol(name, interposers[i])
		interposedNames[i] = mem.AddrOf(m.strings[m.symbols[symbol].Name:])
	}
	m.writeDynamic()
	m.writeHeaders(region)
	return m, nil
}

func (m *image) addString(text string) (offset uint32) {
	offset = m.stringsUsed
	m.stringsUsed += uint32(copy(m.strings[offset:], text) + 1)
	return offset
}

// addSymbol defines a function, or with the address zero imports one. It returns the symbol's index.
func (m *image) addSymbol(name string, address mem.Addr) uint32 {
	index := m.symbolsUsed
	m.symbolsUsed++
	m.symbols[index] = elf.Sym64{Name: m.addString(name), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Value: uint64(address)}
	if address != 0 {
		m.symbols[index].Shndx = 1 // Any section will do.
		bucket := &m.hash[2+hashOf(name)%hashBuckets]
		m.hash[2+hashBuckets+index] = *bucket
		*bucket = index
	}
	return index
}

// hashOf is the hash function of the System V ABI.
func hashOf(name string) (hash uint32) {
	for _, b := range []byte(name) {
		hash = hash<<4 + uint32(b)
		hash ^= hash >> 24 & 0xF0
	}
	return hash & 0x0FFFFFFF
}

// importTo has the linker store the address of a function in a variable.
func (m *image) importTo(variable *mem.Addr, name string) elf.Rela64 {
	return elf.Rela64{Off: uint64(addressOf(variable)), Info: elf.R_INFO(m.addSymbol(name, 0), uint32(elf.R_X86_64_GLOB_DAT))}
}

func (m *image) writeDynamic() {
	entry := func(tag elf.DynTag, value uint64) elf.Dyn64 { return elf.Dyn64{Tag: int64(tag), Val: value} }
	needs := func(library string) elf.Dyn64 { return entry(elf.DT_NEEDED, uint64(m.addString(library))) }
	m.dynamic = [...]elf.Dyn64{
		// Before version 2.34 the first two had functions that the last has now.
		needs("libpthread.so.0"), needs("libdl.so.2"), needs("libc.so.6"),
		entry(elf.DT_HASH, uint64(addressOf(&m.hash))),
		entry(elf.DT_STRTAB, uint64(addressOf(&m.strings))),
		entry(elf.DT_STRSZ, uint64(len(m.strings))),
		entry(elf.DT_SYMTAB, uint64(addressOf(&m.symbols))),
		entry(elf.DT_SYMENT, elf.Sym64Size),
		entry(elf.DT_RELA, uint64(addressOf(&m.relocations))),
		entry(elf.DT_RELASZ, uint64(importCount*mem.SizeOf[elf.Rela64]())),
		entry(elf.DT_RELAENT, uint64(mem.SizeOf[elf.Rela64]())),
		entry(elf.DT_PREINIT_ARRAY, uint64(addressOf(&m.initializers))),
		entry(elf.DT_PREINIT_ARRAYSZ, mem.WordSize),
		entry(elf.DT_NULL, 0),
	}
}

func (m *image) writeHeaders(whole mem.Region) {
	const alignment = 16
	segment := func(kind elf.ProgType, flags elf.ProgFlag, start mem.Addr, size mem.Size) elf.Prog64 {
		return elf.Prog64{Type: uint32(kind), Flags: uint32(flags), Vaddr: uint64(start), Memsz: uint64(size), Align: alignment}
	}
	const data, code = elf.PF_R | elf.PF_W, elf.PF_R | elf.PF_X
	linkerName := mem.AddrOf(m.strings[m.addString(linkerPath):])
	m.headers = [...]elf.Prog64{
		segment(elf.PT_PHDR, data, whole.Base, mem.Size(len(m.headers))*mem.SizeOf[elf.Prog64]()),
		segment(elf.PT_INTERP, data, linkerName, mem.Len(linkerPath)+1),
		// dlsym finds the next definition of a name by asking whose code has called it.
		segment(elf.PT_LOAD, code, startCode.findOriginals, mem.PageSize),
		segment(elf.PT_LOAD, data, whole.Base, whole.Size),
		segment(elf.PT_DYNAMIC, data, mem.AddrOf(m.dynamic[:]), mem.Size(len(m.dynamic))*mem.SizeOf[elf.Dyn64]()),
		// The program's thread-local variables end at the control block. The last of them is Go's.
		segment(elf.PT_TLS, data, whole.Base, alignment),
		segment(elf.PT_GNU_STACK, data, 0, 0),
	}
}

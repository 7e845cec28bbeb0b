// Package selfimage reads the running program's own ELF image, as the kernel has mapped it.
//
// An executable that "vitro build" wrote finds its payload this way, so it needs neither /proc nor its own file.
// Package elfcopy writes such executables.
package selfimage

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// PayloadFlag marks the segment that holds a payload. It is among the bits that ELF leaves to operating systems.
const PayloadFlag elf.ProgFlag = 0x00100000

// The entries of the auxiliary vector, which the kernel gives a new program.
const (
	atHeaders     = 3  // AT_PHDR
	atHeaderCount = 5  // AT_PHNUM
	atFileName    = 31 // AT_EXECFN
)

// auxiliary returns an entry's value, or 0.
func auxiliary(entry uintptr) uintptr {
	vector, _ := unix.Auxv() // It fails only where there is no such vector, and the result is then empty.
	for _, pair := range vector {
		if pair[0] == entry {
			return pair[1]
		}
	}
	return 0
}

// ProgramHeaders returns the headers of the running program's segments. They must not be changed.
func ProgramHeaders() []elf.Prog64 {
	return mem.Slice[elf.Prog64](mem.Addr(auxiliary(atHeaders)), int(auxiliary(atHeaderCount)))
}

// Path returns the running program's file, with no link in its path. Where /proc is not mounted it goes by the name that the
// program was started with, so the first call must come before the working folder changes.
var Path = sync.OnceValues(func() (string, error) {
	if path, err := os.Executable(); err == nil {
		return path, nil
	}
	path, err := filepath.EvalSymlinks(mem.Addr(auxiliary(atFileName)).CString())
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	dir, err := unix.Getwd()
	return filepath.Join(dir, path), err
})

// A segment is the part of the file that one program header describes, where it lies in memory.
type segment struct {
	mem.Region
	flags elf.ProgFlag
}

func segments(kind elf.ProgType) []segment {
	headers := ProgramHeaders()
	var bias uint64 // how far from its stated addresses the program was loaded
	var found []segment
	for _, h := range headers {
		switch elf.ProgType(h.Type) {
		case elf.PT_PHDR: // ELF puts it before the others.
			bias = uint64(mem.AddrOf(headers)) - h.Vaddr
		case kind:
			found = append(found, segment{mem.Region{Base: mem.Addr(h.Vaddr + bias), Size: mem.Size(h.Filesz)}, elf.ProgFlag(h.Flags)})
		}
	}
	return found
}

// Overlaps reports whether any of the running program's segments lies in a region.
func Overlaps(r mem.Region) bool {
	return slices.ContainsFunc(segments(elf.PT_LOAD), func(s segment) bool { return s.Base < r.End() && r.Base < s.End() })
}

// Payload returns what the running program carries, or nil. It is private to the process, and may be written
// as any [mem.File] may.
func Payload() []byte {
	for _, s := range segments(elf.PT_LOAD) {
		if s.flags&PayloadFlag != 0 {
			return s.Base.Bytes(s.Size)
		}
	}
	return nil
}

// Lacks reports whether an embedded file was left out of the running program. It must then not be read.
func Lacks(embedded string) bool {
	if Payload() == nil {
		return false
	}
	start := mem.AddrOfString(embedded)
	for _, s := range segments(elf.PT_LOAD) {
		if s.Base <= start && start.After(mem.Len(embedded)) <= s.End() {
			return false
		}
	}
	return true
}

// BuildID returns the notes in which the linker identifies the program's content, or "" if it has none.
func BuildID() string {
	var notes []byte
	for _, s := range segments(elf.PT_NOTE) {
		notes = append(notes, s.Base.Bytes(s.Size)...)
	}
	if !bytes.Contains(notes, []byte("Go\x00\x00")) {
		return ""
	}
	return string(notes)
}

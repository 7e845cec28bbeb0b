// Package executable reads the running program's own ELF image, and writes copies of it that carry a payload.
//
// The payload is one more segment, in the place of the notes. So the system maps it, and the copy finds it with no
// /proc, whatever has become of its file.
package executable

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/mem"
)

// payloadFlag marks the payload's segment. It is among the bits that ELF leaves to systems.
const payloadFlag = 0x00100000

// segments returns the process's program headers, and what to add to the addresses in them.
func segments() (all []elf.Prog64, bias uint64) {
	const atHeaders, atHeaderCount = 3, 5
	vector, _ := unix.Auxv()
	var start, count uintptr
	for _, pair := range vector {
		switch pair[0] {
		case atHeaders:
			start = pair[1]
		case atHeaderCount:
			count = pair[1]
		}
	}
	all = mem.Slice[elf.Prog64](mem.Addr(start), int(count))
	if index := indexOf(all, elf.PT_PHDR); index >= 0 {
		bias = uint64(start) - all[index].Vaddr
	}
	return all, bias
}

func indexOf(all []elf.Prog64, kind elf.ProgType) int {
	return slices.IndexFunc(all, func(p elf.Prog64) bool { return elf.ProgType(p.Type) == kind })
}

// Payload returns what the running program carries, or nil. It is private to the process, and may be written.
func Payload() []byte {
	all, bias := segments()
	for _, p := range all {
		if elf.ProgType(p.Type) == elf.PT_LOAD && p.Flags&payloadFlag != 0 {
			return mem.Addr(p.Vaddr + bias).Bytes(int(p.Filesz))
		}
	}
	return nil
}

// BuildID returns the notes in which the linker identifies the program's content, or "" if it was told to write none.
func BuildID() string {
	var notes []byte
	all, bias := segments()
	for _, p := range all {
		if elf.ProgType(p.Type) == elf.PT_NOTE {
			notes = append(notes, mem.Addr(p.Vaddr+bias).Bytes(int(p.Filesz))...)
		}
	}
	if !bytes.Contains(notes, []byte("Go\x00\x00")) {
		return ""
	}
	return string(notes)
}

// ErrDynamic reports that a copy of the running program would need the C library.
var ErrDynamic = errors.New("this vitro is linked to the C library, so what it builds would be too; install it with CGO_ENABLED=0")

// A Runtime is the running program's file, without its symbols.
type Runtime []byte

// ReadRuntime reads it.
func ReadRuntime() (Runtime, error) {
	all, _ := segments()
	if indexOf(all, elf.PT_INTERP) >= 0 || indexOf(all, elf.PT_NOTE) < 0 {
		return nil, ErrDynamic
	}
	file, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	end := uint64(0)
	for _, p := range all {
		end = max(end, p.Off+p.Filesz)
	}
	return file[:end], nil
}

// With returns the start of a file that goes on with a payload of some size.
func (r Runtime) With(payloadSize int) []byte {
	const alignment = 64 << 10
	file := append(slices.Clone(r), make([]byte, -len(r)&(alignment-1))...)
	all, _ := segments()
	notes, top := indexOf(all, elf.PT_NOTE), uint64(0)
	for _, p := range all {
		top = max(top, mem.AlignUp(p.Vaddr+p.Memsz, alignment))
	}
	all = append(slices.Delete(slices.Clone(all), notes, notes+1), elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R|elf.PF_W) | payloadFlag,
		Off: uint64(len(file)), Vaddr: top, Paddr: top, Filesz: uint64(payloadSize), Memsz: uint64(payloadSize), Align: alignment})
	header := (*elf.Header64)(unsafe.Pointer(&file[0]))
	header.Shoff, header.Shnum, header.Shstrndx = 0, 0, 0
	_, _ = binary.Encode(file[header.Phoff:], binary.NativeEndian, all) // They are as many as before.
	return file
}

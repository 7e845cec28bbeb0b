// Package executable reads the running program's own ELF image, and writes copies of it that carry a payload.
//
// The payload is one more segment, and the notes are left out. So the system maps it, and the copy finds it with no
// /proc, whatever has become of its file. A copy is smaller than its model: it has no symbols, Go's table of functions is
// condensed, and each [Table] is deflated until it is needed.
package executable

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// payloadFlag marks the payload's segment. It is among the bits that ELF leaves to systems.
const payloadFlag = 0x00100000

// A Table is constant data that few programs read, and that a copy holds deflated. Its value marks its segments.
type Table uint32

// The tables.
const (
	Collation Table = payloadFlag << (iota + 1)
	Locales
	Characters
	Tailorings
	// Details are compressed already. A copy has them as they are, or not at all.
	Details
)

// ErrOmitted is the result of unpacking a table that the running program was built without.
var ErrOmitted = errors.New("the table was left out of this executable")

// isDifferenced is true of the tables of ascending words, which deflate to less than half as differences.
func (t Table) isDifferenced() bool { return t&(Collation|Characters) != 0 }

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

// Unpack must be called once before a table is read. It does nothing unless the running program is a copy.
func (t Table) Unpack() error {
	all, bias := segments()
	for _, p := range all {
		if elf.ProgType(p.Type) == elf.PT_LOAD && Table(p.Flags)&t != 0 {
			if p.Filesz == 0 {
				return ErrOmitted
			}
			table := mem.Addr(p.Vaddr + bias).Bytes(int(p.Memsz))
			if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(slices.Clone(table[:p.Filesz]))), table); err != nil {
				return err
			}
			if Table(p.Flags).isDifferenced() {
				words := view[uint32](table)
				for i := 1; i < len(words); i++ {
					words[i] += words[i-1]
				}
			}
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

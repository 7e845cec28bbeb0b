// Package elfcopy writes a copy of the running program that carries a payload, which package selfimage finds again.
//
// The copy has the segments that the kernel loads, and the payload as one more. Symbols and debugging information lie
// outside those segments, so they are left behind. So is the build ID, which would no longer describe the file.
package elfcopy

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/base/mem"
)

// ErrDynamic reports that a copy of the running program would need the C library.
var ErrDynamic = errors.New("this vitro is linked to the C library, so what it builds would be too; install it with CGO_ENABLED=0")

// An Image is the running program's file.
type Image struct {
	file    []byte
	header  elf.Header64
	omitted mem.Region
}

// ReadSelf reads the running program's file.
func ReadSelf() (*Image, error) {
	if indexOf(selfimage.ProgramHeaders(), elf.PT_INTERP) >= 0 {
		return nil, ErrDynamic
	}
	file, err := linux.ReadExecutable()
	if err != nil {
		return nil, err
	}
	image := &Image{file: file}
	_, err = binary.Decode(file, binary.NativeEndian, &image.header)
	return image, err
}

func indexOf(headers []elf.Prog64, kind elf.ProgType) int {
	return slices.IndexFunc(headers, func(h elf.Prog64) bool { return elf.ProgType(h.Type) == kind })
}

// Omit leaves the whole pages of one embedded file out of the copy, which [selfimage.Lacks] then reports.
func (m *Image) Omit(embedded string) {
	m.omitted = mem.Region{Base: mem.AddrOfString(embedded), Size: mem.Len(embedded)}
}

// Prefix returns the copy, up to the place where a payload of some size is to be appended.
func (m *Image) Prefix(payloadSize int) []byte {
	var out writer
	var last elf.Prog64
	for _, h := range selfimage.ProgramHeaders() {
		switch elf.ProgType(h.Type) {
		case elf.PT_LOAD:
			out.addAround(h, m.file[h.Off:][:h.Filesz], m.omitted)
			last = h
		case elf.PT_NOTE:
		default:
			out.headers = append(out.headers, h)
		}
	}
	out.begin(elf.Prog64{
		Type:   uint32(elf.PT_LOAD),
		Flags:  uint32(elf.PF_R | elf.PF_W | selfimage.PayloadFlag),
		Vaddr:  mem.AlignUp(last.Vaddr+last.Memsz, last.Align),
		Filesz: uint64(payloadSize),
		Memsz:  uint64(payloadSize),
		Align:  last.Align,
	})
	return out.finish(m.header)
}

// A writer lays a copy out.
type writer struct {
	file    []byte
	headers []elf.Prog64
}

// begin starts a segment. It pads the file, since a segment's offset and address must agree within a page.
func (w *writer) begin(h elf.Prog64) {
	padding := (h.Vaddr - uint64(len(w.file))) & (h.Align - 1)
	w.file = append(w.file, make([]byte, padding)...)
	h.Off = uint64(len(w.file))
	h.Paddr = h.Vaddr
	w.headers = append(w.headers, h)
}

func (w *writer) add(h elf.Prog64, content []byte) {
	h.Filesz = uint64(len(content))
	w.begin(h)
	w.file = append(w.file, content...)
}

// addAround adds a segment. If whole pages of the hole lie in it, it becomes two: one before those pages and one after.
func (w *writer) addAround(h elf.Prog64, content []byte, hole mem.Region) {
	start := mem.AlignUp(uint64(hole.Base), h.Align)
	end := uint64(hole.End()) &^ (h.Align - 1)
	if start >= end || start < h.Vaddr || end > h.Vaddr+h.Filesz {
		w.add(h, content)
		return
	}
	before := h
	before.Memsz = start - h.Vaddr
	w.add(before, content[:start-h.Vaddr])

	after := h
	after.Vaddr = end
	after.Memsz -= end - h.Vaddr
	w.add(after, content[end-h.Vaddr:])
}

// finish writes the headers. Go's linker puts the section headers right after the program headers, and the copy has no
// sections, so the program headers have room to grow.
func (w *writer) finish(header elf.Header64) []byte {
	header.Phnum = uint16(len(w.headers))
	header.Shoff = 0
	header.Shnum = 0
	header.Shstrndx = 0
	own := &w.headers[indexOf(w.headers, elf.PT_PHDR)]
	own.Filesz = uint64(binary.Size(w.headers))
	own.Memsz = own.Filesz
	// Encoding fails only for want of room.
	_, _ = binary.Encode(w.file, binary.NativeEndian, header)
	_, _ = binary.Encode(w.file[header.Phoff:], binary.NativeEndian, w.headers)
	return w.file
}

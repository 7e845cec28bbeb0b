package executable

import (
	"bytes"
	"cmp"
	"compress/flate"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
)

// ErrDynamic reports that a copy of the running program would need the C library.
var ErrDynamic = errors.New("this vitro is linked to the C library, so what it builds would be too; install it with CGO_ENABLED=0")

// A Runtime is the running program, as a copy has it.
type Runtime struct {
	file []byte
	cuts []cut
}

// A span is a range of addresses or offsets.
type span struct{ start, end uint64 }

// A cut is addresses whose whole pages a copy leaves out, or else holds deflated.
type cut struct {
	span
	// table is zero for what is left out.
	table Table
	// isOmitted leaves out a table, and marks its place.
	isOmitted bool
}

// ReadRuntime reads it. It is given the embedded file that is each table.
func ReadRuntime(tables map[Table]string) (r Runtime, err error) {
	all, _ := segments()
	if indexOf(all, elf.PT_INTERP) >= 0 || indexOf(all, elf.PT_NOTE) < 0 {
		return r, ErrDynamic
	}
	r.file, err = os.ReadFile("/proc/self/exe")
	if err != nil {
		return r, err
	}
	for table, content := range tables {
		r.cuts = append(r.cuts, cut{span: spanOf(content), table: table})
	}
	// What cannot be found or understood is copied as it is.
	functions := r.section(".gopclntab")
	table, unused, _ := condensed(r.content(functions), r.content(r.section(".go.module")))
	copy(r.content(functions), table)
	for _, each := range unused {
		r.cuts = append(r.cuts, cut{span: span{functions.Addr + each.start, functions.Addr + each.end}})
	}
	return r, nil
}

func spanOf(embedded string) span {
	start := uint64(mem.AddrOfString(embedded))
	return span{start, start + uint64(len(embedded))}
}

// Omit leaves the embedded file that is a table out of the copy.
func (r *Runtime) Omit(table Table, content string) {
	r.cuts = append(r.cuts, cut{span: spanOf(content), table: table, isOmitted: true})
}

func view[T any](data []byte) []T {
	var each T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(each)))
}

// section returns an empty one if there is none. Package elf's reader would add more to every copy than a table saves.
func (r Runtime) section(name string) elf.Section64 {
	header := view[elf.Header64](r.file)[0]
	all := view[elf.Section64](r.file[header.Shoff:])[:header.Shnum]
	for _, s := range all {
		if bytes.HasPrefix(r.content(all[header.Shstrndx])[s.Name:], []byte(name+"\x00")) {
			return s
		}
	}
	return elf.Section64{}
}

func (r Runtime) content(s elf.Section64) []byte { return r.file[s.Off:][:s.Size] }

// A layout is a copy that is being written.
type layout struct {
	file    []byte
	headers []elf.Prog64
}

// add places a segment where its offset agrees with its address.
func (l *layout) add(p elf.Prog64, content []byte) {
	l.file = append(l.file, make([]byte, (p.Vaddr-uint64(len(l.file)))&(p.Align-1))...)
	p.Off = uint64(len(l.file))
	p.Paddr = p.Vaddr
	p.Filesz = uint64(len(content))
	l.file = append(l.file, content...)
	l.headers = append(l.headers, p)
}

// addAround places a segment in pieces, around the cuts in it.
func (l *layout) addAround(p elf.Prog64, content []byte, cuts []cut) {
	for _, c := range cuts {
		start := mem.AlignUp(c.start, p.Align)
		end := c.end &^ (p.Align - 1)
		if start >= end || start < p.Vaddr || end > p.Vaddr+uint64(len(content)) {
			continue
		}
		piece := p
		piece.Memsz = start - p.Vaddr
		l.add(piece, content[:piece.Memsz])
		if c.table != 0 {
			piece.Vaddr = start
			piece.Memsz = end - start
			piece.Flags = p.Flags | uint32(c.table) | uint32(elf.PF_W)
			l.add(piece, c.packed(content[start-p.Vaddr:end-p.Vaddr]))
		}
		content = content[end-p.Vaddr:]
		p.Memsz = p.Memsz - (end - p.Vaddr)
		p.Vaddr = end
	}
	l.add(p, content)
}

// packed returns what a copy holds of a table.
func (c cut) packed(table []byte) []byte {
	if c.isOmitted {
		return nil
	}
	if c.table.isDifferenced() {
		table = slices.Clone(table)
		words := view[uint32](table)
		for i := len(words) - 1; i > 0; i-- {
			words[i] -= words[i-1]
		}
	}
	return deflated(table)
}

// deflated writes to memory, which cannot fail. The standard library's writer does a quarter better on these tables.
func deflated(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestCompression)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// With returns the start of a file that goes on with a payload of some size.
func (r Runtime) With(payloadSize int) []byte {
	var l layout
	var last elf.Prog64
	slices.SortFunc(r.cuts, func(a, b cut) int { return cmp.Compare(a.start, b.start) })
	all, _ := segments()
	for _, p := range all {
		switch elf.ProgType(p.Type) {
		case elf.PT_LOAD:
			l.addAround(p, r.file[p.Off:][:p.Filesz], r.cuts)
			last = p
		case elf.PT_NOTE:
		default:
			l.headers = append(l.headers, p)
		}
	}
	l.add(elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R|elf.PF_W) | payloadFlag,
		Vaddr: mem.AlignUp(last.Vaddr+last.Memsz, last.Align), Memsz: uint64(payloadSize), Align: last.Align}, nil)
	l.headers[len(l.headers)-1].Filesz = uint64(payloadSize)

	// The program headers grow over the section headers, which follow them.
	header := &view[elf.Header64](l.file)[0]
	own := &l.headers[indexOf(l.headers, elf.PT_PHDR)]
	header.Phnum = uint16(len(l.headers))
	header.Shoff = 0
	header.Shnum = 0
	header.Shstrndx = 0
	own.Filesz, own.Memsz = uint64(binary.Size(l.headers)), uint64(binary.Size(l.headers))
	_, _ = binary.Encode(l.file[header.Phoff:], binary.NativeEndian, l.headers)
	return l.file
}

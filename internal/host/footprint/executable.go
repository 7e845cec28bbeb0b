package footprint

import (
	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/base/mem"
)

// adoptExecutable lets the executable's code, constants and payload be trimmed, and returns the read-only parts. It leaves a mapping
// alone if any of it differs from the file, as after a relocation or a debugger's breakpoint.
func adoptExecutable() (readOnly []mem.Region) {
	payload := mem.AddrOf(selfimage.Payload())
	for _, m := range linux.Mappings() {
		switch pages := regionOf(m); {
		case !m.IsFile() || m.Anonymous > 0 || !selfimage.Overlaps(pages):
		case !m.IsWritable:
			mem.AdoptFile(pages)
			readOnly = append(readOnly, pages)
		case pages.Contains(payload):
			mem.AdoptFile(pages)
		}
	}
	return readOnly
}

// subdivide makes many small mappings of a read-only one. Linux caches a file in aligned pieces of up to 2 MB, and a fault brings
// in the whole piece if that lies within one mapping. Little of the executable is in use, but some of every large piece is.
func subdivide(pages mem.Region) {
	const step = 256 << 10
	for start := mem.AlignUp(pages.Base, step).After(step / 2); start.After(step) <= pages.End(); start = start.After(2 * step) {
		_ = linux.LeaveOutOfDumps(start.Bytes(step)) // Dumps leave out what a file holds in any case.
	}
}

func regionOf(m linux.Mapping) mem.Region {
	return mem.Region{Base: mem.Addr(m.Start), Size: mem.Size(m.End - m.Start)}
}

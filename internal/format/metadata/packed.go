package metadata

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// A stripped image keeps its method bodies deflated, in sections of their own that are inflated when they are first read.
// Most are never needed, since the code that a program starts with comes compiled. Bundles hold such images.

const (
	packedName = ".vitroil"
	// packedSize is about how much a section holds.
	packedSize = 64 << 10
)

type packedSection struct {
	start RVA
	data  func() []byte
}

func newPackedSection(start RVA, size uint32, packed []byte) packedSection {
	return packedSection{start, sync.OnceValue(func() []byte {
		data, _ := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), int64(size))) // A body that is cut off is refused.
		return data
	})}
}

// BodyAt is DataAt for a method's body.
func (m *Module) BodyAt(rva RVA) ([]byte, error) {
	if m.builder == nil {
		for _, s := range slices.Backward(m.image.packed) {
			if s.start <= rva {
				return s.data()[min(int(rva-s.start), len(s.data())):], nil
			}
		}
	}
	return m.DataAt(rva)
}

// packBodies returns runs of whole bodies, by ascending RVA.
func (im *image) packBodies(bodies []Extent) (runs []section, err error) {
	slices.SortFunc(bodies, func(a, b Extent) int { return cmp.Compare(a.Start, b.Start) })
	for len(bodies) > 0 {
		start, size := bodies[0].Start, 0
		rest, err := im.from(start)
		if err != nil {
			return nil, err
		}
		for ; len(bodies) > 0 && int(bodies[0].Start-start) < min(packedSize, len(rest)); bodies = bodies[1:] {
			size = max(size, int(bodies[0].Start-start)+bodies[0].Size)
		}
		runs = append(runs, section{start, rest[:min(size, len(rest))]})
		if len(rest) == 0 {
			return nil, ErrTruncated
		}
	}
	return runs, nil
}

// deflated writes to memory, which cannot fail.
func deflated(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestCompression)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

package codecache

import (
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/vitro/vitro/internal/typesys/types"
)

var le = binary.LittleEndian

// A chunk is its size, its checksum and its content. None starts at zero.
const chunkHeaderSize = 8

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// A role is what a chunk is for.
type role uint32

const (
	forEntity role = iota
	forCode
	forOptimized
	forProfile
	forGraph
	forJournal
)

// checksum covers the chunk's role too, and the number by which it is referred to: that of its entity, or else its place.
// So a stray reference is never read as something that it is not.
func checksum(number uint32, r role, content []byte) uint32 {
	return crc32.Update(number, castagnoli(), content) + uint32(r)
}

// errUnusable is what reading and writing panic with, as package types does when it cannot load a name.
var errUnusable = &types.Error{Kind: types.BadImage, Message: "The stored code cannot be used."}

func appendChunk(to []byte, number uint32, r role, content []byte) []byte {
	return append(le.AppendUint32(le.AppendUint32(to, uint32(len(content))), checksum(number, r, content)), content...)
}

func readChunk(pack []byte, at, number uint32, r role) reader {
	start := int(at) + chunkHeaderSize
	if at == 0 || start > len(pack) || int(le.Uint32(pack[at:])) > len(pack)-start {
		panic(errUnusable)
	}
	content := pack[start:][:le.Uint32(pack[at:])]
	if checksum(number, r, content) != le.Uint32(pack[at+4:]) {
		panic(errUnusable)
	}
	return content
}

// A writer is a chunk's content so far.
type writer []byte

func (w *writer) numbers(all ...int) {
	for _, n := range all {
		*w = binary.AppendVarint(*w, int64(n))
	}
}

func (w *writer) flag(is bool) {
	if is {
		w.numbers(1)
	} else {
		w.numbers(0)
	}
}

func (w *writer) bytes(b []byte) {
	w.numbers(len(b))
	*w = append(*w, b...)
}

// A reader is the rest of a chunk's content.
type reader []byte

func (r *reader) number() int {
	n, size := binary.Varint(*r)
	if size <= 0 {
		panic(errUnusable)
	}
	*r = (*r)[size:]
	return int(n)
}

func (r *reader) flag() bool { return r.number() != 0 }

func (r *reader) bytes() []byte {
	size := r.number()
	b := (*r)[:size:size]
	*r = (*r)[size:]
	return b
}

// blocks holds bytes in pieces, so that it grows without being copied.
type blocks struct {
	all  [][]byte
	size int
}

// extend adds some bytes, and returns an empty slice that has them as its room.
func (b *blocks) extend(size int) []byte {
	const largestUsual = 64 << 10
	last := len(b.all) - 1
	if last < 0 || cap(b.all[last])-len(b.all[last]) < size {
		b.all = append(b.all, make([]byte, 0, max(size, min(b.size, largestUsual))))
		last++
	}
	start := len(b.all[last])
	b.all[last] = b.all[last][:start+size]
	b.size += size
	return b.all[last][start:start]
}

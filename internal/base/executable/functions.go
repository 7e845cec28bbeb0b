package executable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
)

// Go's table of functions is a third of the program. Its runtime walks stacks by it, so most must stay. But a copy needs
// no source lines, and of a name only what a stack trace prints of the package and the function. So the names and the
// tables of values by PC are written again, shorter, each at the start of its old place.

// These follow the runtime's pcHeader, _func and inlinedCall.
type (
	tableHeader struct {
		Magic                                  uint32
		_                                      [4]byte
		Count, _, _                            uint64
		Names, Units, Files, Values, Functions uint64
	}
	function struct {
		_, Name, _, _       uint32
		Frames, File, Lines uint32
		ValueTables, _, _   uint32
		_                   [3]byte
		Data                uint8
	}
)

const (
	tableMagic = 0xFFFFFFF1
	// moduleData is where moduledata has the address of the functions' data.
	moduleData = 40 * mem.WordSize
	// The places of the inlined calls among a function's tables and among its data.
	inlinedIndices, inlinedCalls = 2, 3
	inlinedCallSize, inlinedName = 16, 4
	noData                       = 1<<32 - 1
)

var (
	le = binary.LittleEndian

	errOtherTable = errors.New("the table of functions has a form that is not known")
)

type condenser struct {
	tableHeader
	old, table    []byte
	names, values pool
}

// A pool holds each of its entries once. The offset zero means none.
type pool struct {
	content []byte
	offsets map[string]uint32
}

func (p *pool) add(entry string) uint32 {
	if p.offsets == nil {
		p.content = []byte{0}
		p.offsets = map[string]uint32{}
	}
	if p.offsets[entry] == 0 {
		p.offsets[entry] = uint32(len(p.content))
		p.content = append(p.content, entry...)
	}
	return p.offsets[entry]
}

// condensed returns a table of the same length, and the ranges of it that are no longer read. It is also given
// the runtime's moduledata, which begins with the table's address.
func condensed(old, module []byte) (table []byte, unused []span, err error) {
	// Another release of Go may lay it out in another way, with the same magic number.
	defer func() {
		if recover() != nil {
			table = nil
			unused = nil
			err = errOtherTable
		}
	}()
	c := condenser{old: old, table: slices.Clone(old)}
	if _, err := binary.Decode(old, le, &c.tableHeader); err != nil || c.Magic != tableMagic {
		return nil, nil, errOtherTable
	}
	data := le.Uint64(module[moduleData:]) - le.Uint64(module)
	for i := range c.Count {
		c.condense(i, data)
	}
	copy(c.table[c.Names:c.Units], c.names.content)
	copy(c.table[c.Values:c.Functions], c.values.content)
	return c.table, []span{{c.Names + uint64(len(c.names.content)), c.Values}, {c.Values + uint64(len(c.values.content)), c.Functions}}, nil
}

func (c *condenser) condense(index, data uint64) {
	const name, frames, file, lines = 4, 16, 20, 24
	start := c.Functions + uint64(le.Uint32(c.old[c.Functions+8*index+4:]))
	f := view[function](c.old[start:])[0]
	// The offsets of its tables follow it, and then those of its data.
	tables := start + uint64(binary.Size(f))
	c.moveName(start + name)
	c.moveValues(start + frames)
	clear(c.table[start+file : start+lines+4])
	for i := range uint64(f.ValueTables) {
		if highest := c.moveValues(tables + 4*i); i == inlinedIndices && f.Data > inlinedCalls {
			calls := uint64(le.Uint32(c.old[tables+4*(uint64(f.ValueTables)+inlinedCalls):]))
			for call := 0; call <= highest && calls != noData; call++ {
				c.moveName(data + calls + uint64(call)*inlinedCallSize + inlinedName)
			}
		}
	}
}

// moveName takes the place of a name's offset.
func (c *condenser) moveName(place uint64) {
	if offset := le.Uint32(c.old[place:]); offset != 0 {
		names := c.old[c.Names:c.Units]
		if names[offset-1] != 0 {
			panic(errOtherTable)
		}
		name, _, _ := bytes.Cut(names[offset:], []byte{0})
		le.PutUint32(c.table[place:], c.names.add(shortName(string(name))+"\x00"))
	}
}

// shortName drops type arguments, and a package's path unless Go's runtime knows its own code by that.
func shortName(name string) string {
	if first, last := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); first >= 0 && last > first {
		name = name[:first] + "[...]" + name[last+1:]
	}
	if strings.HasPrefix(name, "internal/runtime/") {
		return name
	}
	return name[strings.LastIndexByte(name, '/')+1:]
}

// moveValues takes the place of a table's offset, and returns the highest value in it. A table is pairs of varints: a
// change in the value, which starts as -1, and one in the PC. No change ends it, except at its start.
func (c *condenser) moveValues(place uint64) (highest int) {
	offset := le.Uint32(c.old[place:])
	if offset == 0 {
		return -1
	}
	table := c.old[c.Values:c.Functions][offset:]
	length := 0
	value := -1
	for highest = -1; length == 0 || table[length] != 0; highest = max(highest, value) {
		change, size := binary.Varint(table[length:])
		_, more := binary.Uvarint(table[length+size:])
		if size <= 0 || more <= 0 {
			panic(errOtherTable)
		}
		value, length = value+int(change), length+size+more
	}
	le.PutUint32(c.table[place:], c.values.add(string(table[:length+1])))
	return highest
}

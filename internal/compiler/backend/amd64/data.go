package amd64

import (
	"encoding/binary"
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
)

// A dataPool holds the constants and jump tables that lie after a function's code.
type dataPool struct {
	a         *asm.Assembler
	constants []constant
	tables    []jumpTable
}

// A constant is 16 or 32 bytes that lie after the code.
type constant struct {
	bytes [2 * halfSize]byte
	size  int
	label asm.Label
}

// A jumpTable holds each target's distance from its own start.
type jumpTable struct {
	label   asm.Label
	targets []asm.Label
}

// constant returns memory that starts with a word, and goes on with zeros.
func (d *dataPool) constant(word int64) asm.Operand {
	return d.constantBytes(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(word)))
}

func (d *dataPool) constantBytes(bytes []byte) asm.Operand {
	k := constant{size: max(len(bytes), halfSize)}
	copy(k.bytes[:], bytes)
	for _, known := range d.constants[max(len(d.constants)-32, 0):] {
		if known.bytes == k.bytes && known.size == k.size {
			return known.label.Operand()
		}
	}
	k.label = d.a.NewLabel()
	d.constants = append(d.constants, k)
	return k.label.Operand()
}

// jumpTable returns a table that leads to some labels. The copies of one switch share theirs.
func (d *dataPool) jumpTable(targets []asm.Label) asm.Label {
	if last := len(d.tables) - 1; last < 0 || !slices.Equal(d.tables[last].targets, targets) {
		d.tables = append(d.tables, jumpTable{d.a.NewLabel(), targets})
	}
	return d.tables[len(d.tables)-1].label
}

func (d *dataPool) emit() {
	for _, k := range d.constants {
		d.a.Align(uint8(k.size))
		d.a.Bind(k.label)
		d.a.Emit(k.bytes[:k.size]...)
	}
	for _, table := range d.tables {
		d.a.Align(4)
		d.a.Bind(table.label)
		for _, target := range table.targets {
			d.a.EmitDistance(table.label, target)
		}
	}
}

package code

import (
	"encoding/binary"
	"math/bits"
	"sort"
)

// A packed table has rows of numbers, and gives each column as many bits as its largest number needs. Any cell can be read
// without decoding the others. Its bytes are the count of rows and, unless that is zero, the widths and then the cells.
type packed struct {
	rows    int
	rowBits int
	widths  []uint8
	// cells goes on past the table's end.
	cells []byte
}

const maxColumns = 5

// appendPacked adds a table, whose cells are given row by row.
func appendPacked(to []byte, columns int, cells []uint32) []byte {
	to = binary.AppendUvarint(to, uint64(len(cells)/columns))
	if len(cells) == 0 {
		return to
	}
	var widths [maxColumns]uint8
	for row := cells; len(row) > 0; row = row[columns:] {
		for column, cell := range row[:columns] {
			widths[column] = max(widths[column], uint8(bits.Len32(cell)))
		}
	}
	to = append(to, widths[:columns]...)
	var pending uint64
	var pendingBits uint8
	for row := cells; len(row) > 0; row = row[columns:] {
		for column, cell := range row[:columns] {
			pending |= uint64(cell) << pendingBits
			pendingBits += widths[column]
			for pendingBits >= 8 {
				to = append(to, byte(pending))
				pending >>= 8
				pendingBits -= 8
			}
		}
	}
	if pendingBits > 0 {
		to = append(to, byte(pending))
	}
	return to
}

// open makes p the table at the start of some bytes, and returns the bytes after it.
func (p *packed) open(from []byte, columns int) (rest []byte) {
	rows, size := binary.Uvarint(from)
	p.rows, p.rowBits = int(rows), 0
	if rows == 0 {
		return from[size:]
	}
	p.widths, p.cells = from[size:size+columns], from[size+columns:]
	for _, width := range p.widths {
		p.rowBits += int(width)
	}
	return p.cells[(p.rows*p.rowBits+7)/8:]
}

func (p *packed) cell(row, column int) uint32 {
	at := uint(row * p.rowBits)
	for _, width := range p.widths[:column] {
		at += uint(width)
	}
	from := p.cells[at/8:]
	var padded [8]byte
	if len(from) < len(padded) {
		copy(padded[:], from)
		from = padded[:]
	}
	return uint32(binary.LittleEndian.Uint64(from) >> (at % 8) & (1<<p.widths[column] - 1))
}

// firstFrom returns the first row whose cell in a sorted column is at least a number, or the count of rows.
func (p *packed) firstFrom(column int, least uint32) int {
	return sort.Search(p.rows, func(row int) bool { return p.cell(row, column) >= least })
}

package metadata

import "sync/atomic"

// table is one table of the #~ stream (II.24.2.6). An index takes two bytes unless what it points into is large, so
// the layout of a row differs from file to file.
type table struct {
	data    []byte
	rows    atomic.Uint32
	offsets [maxColumns + 1]uint8 // of each column, and then of the row's end
	rowSize uint8
	sorted  bool
}

// cells is a row with each index into a table turned into a token.
type cells [maxColumns]uint32

type rowCounts [tableCount]uint32

// The bits of the stream's HeapSizes byte.
const (
	wideStrings = 0x01
	wideGUIDs   = 0x02
	wideBlobs   = 0x04
	extraData   = 0x40
)

// readTables finds each table in the stream. A PDB's tables refer to its assembly's, whose sizes come in counts.
func (m *Module) readTables(stream []byte, counts rowCounts) {
	r := NewBlobReader(stream)
	r.Uint32() // reserved
	m.streamVersion = r.Uint16()
	heapSizes := uint8(r.Uint16())
	present := r.Uint64()
	sorted := r.Uint64()
	for id := range Table(64) {
		if present>>id&1 == 0 {
			continue
		}
		rows := r.Uint32()
		if id >= tableCount || schema[id].name == "" || rows > maxRow {
			panic(malformed("%v cannot have %d rows", id, rows))
		}
		counts[id] = rows
		m.tables[id].rows.Store(rows)
	}
	if heapSizes&extraData != 0 {
		r.Uint32()
	}
	for id := range m.tables {
		t := &m.tables[id]
		if t.rows.Load() == 0 {
			continue
		}
		for i, column := range schema[id].columns {
			t.rowSize += column.size(heapSizes, &counts)
			t.offsets[i+1] = t.rowSize
		}
		size := int(t.rows.Load()) * int(t.rowSize)
		if size > r.Len() {
			panic(malformed("the %v table overruns its stream", Table(id)))
		}
		t.data = r.Bytes(size)
		t.sorted = sorted>>id&1 != 0
	}
}

func (c column) size(heapSizes uint8, counts *rowCounts) uint8 {
	wide := c == u32 ||
		c == stringIndex && heapSizes&wideStrings != 0 ||
		c == guidIndex && heapSizes&wideGUIDs != 0 ||
		c == blobIndex && heapSizes&wideBlobs != 0 ||
		c.isIndex() && counts[c] >= 1<<16
	if c.isCoded() {
		for _, table := range codedTables[c] {
			wide = wide || table != noTable && counts[table] >= 1<<(16-c.tagBits())
		}
	}
	if wide {
		return 4
	}
	return 2
}

// stored returns a cell as the file has it.
func (t *table) stored(row uint32, column int) uint32 {
	data := t.data[int(row-1)*int(t.rowSize)+int(t.offsets[column]):]
	if t.offsets[column+1]-t.offsets[column] == 2 {
		return uint32(le.Uint16(data))
	}
	return le.Uint32(data)
}

// RowCount returns the number of rows in a table.
func (m *Module) RowCount(table Table) int {
	if table >= tableCount {
		return 0
	}
	return int(m.tables[table].rows.Load())
}

// Rows lists every row of a table.
func (m *Module) Rows(table Table) List { return run(table, 1, uint32(m.RowCount(table))+1) }

// Contains reports whether the token names a row or a string literal of the module.
func (m *Module) Contains(token Token) bool {
	if token.Table() == TableUserString {
		return !token.IsNil() && int(token.Row()) < len(m.userStrings)
	}
	return !token.IsNil() && int(token.Row()) <= m.RowCount(token.Table())
}

func (m *Module) check(table Table, token Token) {
	if token.Table() != table || token.Row()-1 >= uint32(m.RowCount(table)) {
		panic(malformed("token %v is not a row of the %v table", token, table))
	}
}

func (m *Module) cell(table Table, token Token, column int) uint32 {
	m.check(table, token)
	return schema[table].columns[column].decode(m.tables[table].stored(token.Row(), column))
}

func (m *Module) row(table Table, token Token) (c cells) {
	m.check(table, token)
	for i, column := range schema[table].columns {
		c[i] = column.decode(m.tables[table].stored(token.Row(), i))
	}
	return c
}

func (c column) decode(stored uint32) uint32 {
	if c.isIndex() || c.isCoded() {
		return uint32(c.token(stored))
	}
	return stored
}

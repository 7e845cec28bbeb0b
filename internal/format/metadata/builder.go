package metadata

import (
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// A module that is being built is read while it grows, and managed code keeps pointers into its heaps. So each table and
// heap has a fixed place in one large mapping, whose pages cost nothing until they are written.
const (
	builtTableSize = 8 << 20
	builtHeapSize  = 16 << 20 // a literal's token has 24 bits
	builtDataSize  = 256 << 20
	mostShrink     = 256
)

// ErrModuleFull reports that a module under construction has outgrown a table or heap.
var ErrModuleFull = errors.New("the dynamic module is full")

// Builder adds to a module in memory, for Reflection.Emit. Its methods panic with [ErrModuleFull].
type Builder struct {
	*Module
	// Charge, if not nil, is told of the memory that each addition takes.
	Charge func(mem.Size)

	mu                                         sync.RWMutex
	data                                       []byte
	stringEnd, userStringEnd, blobEnd, dataEnd int
	lists                                      map[listKey][]Token
	owners                                     map[Token]Token
	finished                                   map[Token]bool
}

type listKey struct {
	owner   Token
	members Table
}

// DefaultHashAlgorithm is SHA-1.
const DefaultHashAlgorithm = 0x8004

// BuilderCost is about the memory that an empty Builder takes, whose tables each have a page of their own.
const BuilderCost = 128 << 10

// NewBuilder starts the module of an assembly. It holds only the global type.
func NewBuilder(name AssemblyName, hashAlgorithm uint32) (*Builder, error) {
	const size = int(TableGenericParamConstraint+1)*builtTableSize + 3*builtHeapSize + builtDataSize
	// Under a limit on the process's mappings, a module takes a hundredth of what is left.
	shrink := 1
	for size/shrink > int(mem.Mappable()/100) && shrink < mostShrink {
		shrink *= 2
	}
	mapping, err := linux.Reserve(size/shrink, mappingAccess)
	if err != nil {
		return nil, err
	}
	m := &Module{mapping: mapping, version: "v4.0.30319", streamVersion: 2, guids: make([]byte, len(GUID{})),
		image: &image{Header: Header{Machine: MachineI386, Flags: ImageILOnly}}}
	b := &Builder{Module: m, stringEnd: 1, userStringEnd: 1, blobEnd: 1, dataEnd: 8,
		lists: map[listKey][]Token{}, owners: map[Token]Token{}, finished: map[Token]bool{}}
	m.builder = b
	take := func(size int) (part []byte) {
		part, mapping = mapping[:size/shrink], mapping[size/shrink:]
		return part
	}
	for id := range TableGenericParamConstraint + 1 {
		t := &m.tables[id]
		for i := range schema[id].columns {
			t.rowSize += 4
			t.offsets[i+1] = t.rowSize
		}
		t.data = take(builtTableSize)
	}
	m.strings = take(builtHeapSize)
	m.userStrings = take(builtHeapSize)
	m.blobs = take(builtHeapSize)
	b.data = take(builtDataSize)
	_, _ = rand.Read(m.guids) // It never fails.
	b.Add(TableModule, 0, b.String("RefEmit_InMemoryManifestModule"), 1, 0, 0)
	v := name.Version
	b.Add(TableAssembly, Cell(hashAlgorithm), Cell(v[0]), Cell(v[1]), Cell(v[2]), Cell(v[3]), Cell(name.Flags),
		b.Blob(name.PublicKey), b.String(name.Name), b.String(name.Culture))
	b.Add(TableTypeDef, 0, b.String("<Module>"), 0, 0, 0, 0)
	return b, nil
}

// Cell is the value of a column: a number, a token, or what String, Blob or Data returned.
type Cell uint32

// Add appends a row, given its columns in the order of ECMA-335 II.22. Member lists are left zero; see AddMember.
func (b *Builder) Add(table Table, cells ...Cell) Token {
	// A row is also listed in Go's heap, by its owner or in an index.
	const rowCost = 96
	token := b.addRow(table, cells)
	b.charge(rowCost)
	return token
}

func (b *Builder) charge(size mem.Size) {
	if b.Charge != nil {
		b.Charge(size)
	}
}

func (b *Builder) addRow(table Table, cells []Cell) Token {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := &b.tables[table]
	token := table.Token(t.rows.Load() + 1)
	if int(token.Row())*int(t.rowSize) > len(t.data) {
		panic(ErrModuleFull)
	}
	for column, cell := range cells {
		b.write(token, column, cell)
	}
	t.rows.Add(1)
	return token
}

// Put is Add for a table that has at most one row for each parent. It replaces the row that the parent has.
func (b *Builder) Put(table Table, cells ...Cell) {
	column := sortColumn(table)
	row, ok := b.lookupOne(table, column, Token(cells[column]))
	if !ok {
		b.Add(table, cells...)
		return
	}
	for column, cell := range cells {
		b.write(row, column, cell)
	}
}

// Get reads one column of a row.
func (b *Builder) Get(token Token, column int) Cell {
	return Cell(b.cell(token.Table(), token, column))
}

// Set changes one column of a row.
func (b *Builder) Set(token Token, column int, cell Cell) {
	b.check(token.Table(), token)
	b.write(token, column, cell)
}

func (b *Builder) write(token Token, column int, cell Cell) {
	stored := uint32(cell)
	if kind := schema[token.Table()].columns[column]; kind.isIndex() || kind.isCoded() {
		var ok bool
		stored, ok = kind.stored(Token(cell))
		if Token(cell).IsNil() {
			stored = 0
		} else if !ok {
			panic(malformed("column %d of %v cannot refer to %v", column, token.Table(), Token(cell)))
		}
	}
	t := &b.tables[token.Table()]
	le.PutUint32(t.data[int(token.Row()-1)*int(t.rowSize)+4*column:], stored)
}

// AddMember appends a Field, MethodDef, Param, Event or Property to its owner's list.
func (b *Builder) AddMember(owner Token, table Table, cells ...Cell) Token {
	token := b.Add(table, cells...)
	b.mu.Lock()
	defer b.mu.Unlock()
	key := listKey{owner, table}
	b.lists[key] = append(b.lists[key], token)
	b.owners[token] = owner
	return token
}

// RemoveMember takes a member off its owner's list. Its row stays, and so do the lists that have been handed out.
func (b *Builder) RemoveMember(member Token) {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := listKey{b.owners[member], member.Table()}
	b.lists[key] = slices.DeleteFunc(slices.Clone(b.lists[key]), func(each Token) bool { return each == member })
}

func (b *Builder) list(owner Token, members Table) List {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return listOf(b.lists[listKey{owner, members}])
}

func (b *Builder) ownerOf(member Token) Token {
	b.check(member.Table(), member)
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.owners[member]
}

// Finish says that a TypeDef gets no more members.
func (b *Builder) Finish(typeDef Token) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finished[typeDef] = true
}

// IsFinished reports whether a TypeDef has all its members, as every type in a file has.
func (m *Module) IsFinished(typeDef Token) bool {
	b := m.builder
	if b == nil {
		return true
	}
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.finished[typeDef]
}

// Builder returns the builder of a module that was made in memory, or nil.
func (m *Module) Builder() *Builder { return m.builder }

// String adds a name.
func (b *Builder) String(text string) Cell {
	return b.store(b.strings, &b.stringEnd, append([]byte(text), 0))
}

// Blob adds a signature or another value.
func (b *Builder) Blob(data []byte) Cell {
	return b.store(b.blobs, &b.blobEnd, append(AppendCompressed(nil, uint32(len(data))), data...))
}

// Literal adds a string literal.
func (b *Builder) Literal(text UTF16) Token {
	entry := append(append(AppendCompressed(nil, uint32(len(text)+1)), text...), 0)
	return TableUserString.Token(uint32(b.store(b.userStrings, &b.userStringEnd, entry)))
}

// Data adds a method's body or a field's data, and returns its RVA.
func (b *Builder) Data(data []byte) Cell {
	padded := make([]byte, (len(data)+8)&^7)
	copy(padded, data)
	return b.store(b.data, &b.dataEnd, padded)
}

func (b *Builder) store(heap []byte, end *int, entry []byte) Cell {
	start := b.appendTo(heap, end, entry)
	b.charge(mem.Len(entry))
	return start
}

func (b *Builder) appendTo(heap []byte, end *int, entry []byte) Cell {
	b.mu.Lock()
	defer b.mu.Unlock()
	start := *end
	if len(entry) > len(heap)-start {
		panic(ErrModuleFull)
	}
	*end += copy(heap[start:], entry)
	return Cell(start)
}

// AppendTypeToken appends a TypeDef, TypeRef or TypeSpec as a signature holds it.
func AppendTypeToken(data []byte, token Token) []byte {
	stored, _ := typeDefOrRef.stored(token)
	return AppendCompressed(data, stored)
}

// AppendCompressed appends an unsigned integer in the form that signatures use.
func AppendCompressed(data []byte, n uint32) []byte {
	switch {
	case n < 0x80:
		return append(data, byte(n))
	case n < 0x4000:
		return append(data, byte(n>>8)|0x80, byte(n))
	}
	return append(data, byte(n>>24)|0xC0, byte(n>>16), byte(n>>8), byte(n))
}

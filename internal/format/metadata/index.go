package metadata

import (
	"hash/maphash"
	"iter"
	"sort"
	"strings"
	"sync"
	"unicode"
)

// indexes are the maps that a module builds on first need, for searches that no sorted table serves.
type indexes struct {
	mu      sync.Mutex
	columns map[tableColumn]*columnIndex
	names   map[Table]*nameIndex
	// foldedTypes and foldedExports have a hash of each row's full name that ignores case.
	foldedTypes, foldedExports []uint16
}

type tableColumn struct {
	table  Table
	column int
}

// An index covers its table's first rows, and catches up when the table has grown.
type (
	columnIndex struct {
		covered int
		rows    map[Token][]Token
	}
	nameIndex struct {
		covered int
		// rows has a name at its hash, or at the first after that which is free. That takes a fifth of the memory of names.
		rows map[uint32]Token
	}
)

type typeName struct{ namespace, name string }

// sortColumn returns the column by which a table is ordered, if the file says that it is sorted (II.22), or -1.
func sortColumn(table Table) int {
	switch table {
	case TableInterfaceImpl, TableCustomAttribute, TableFieldMarshal, TableMethodImpl, TableNestedClass,
		TableGenericParamConstraint, TableLocalScope, TableStateMachineMethod, TableCustomDebugInformation:
		return 0
	case TableConstant, TableDeclSecurity, TableFieldLayout, TableImplMap, TableFieldRVA:
		return 1
	case TableClassLayout, TableMethodSemantics, TableGenericParam:
		return 2
	}
	return -1
}

// lookup lists the rows of a table whose column refers to key.
func (m *Module) lookup(table Table, column int, key Token) List {
	t := &m.tables[table]
	stored, ok := schema[table].columns[column].stored(key)
	switch {
	case !ok || m.RowCount(table) == 0:
		return List{}
	case !t.sorted || column != sortColumn(table):
		return m.lookupUnsorted(table, column, key)
	}
	first := 1 + uint32(sort.Search(int(t.rows.Load()), func(i int) bool { return t.stored(uint32(i)+1, column) >= stored }))
	end := first
	for end <= t.rows.Load() && t.stored(end, column) == stored {
		end++
	}
	return run(table, first, end)
}

func (m *Module) lookupOne(table Table, column int, key Token) (Token, bool) {
	if list := m.lookup(table, column, key); list.Len() > 0 {
		return list.At(0), true
	}
	return 0, false
}

func (m *Module) lookupUnsorted(table Table, column int, key Token) List {
	m.indexes.mu.Lock()
	defer m.indexes.mu.Unlock()
	index := m.indexes.columns[tableColumn{table, column}]
	if index == nil {
		if m.indexes.columns == nil {
			m.indexes.columns = map[tableColumn]*columnIndex{}
		}
		index = &columnIndex{rows: map[Token][]Token{}}
		m.indexes.columns[tableColumn{table, column}] = index
	}
	for rows := m.Rows(table); index.covered < rows.Len(); index.covered++ {
		row := rows.At(index.covered)
		target := Token(m.cell(table, row, column))
		index.rows[target] = append(index.rows[target], row)
	}
	return listOf(index.rows[key])
}

// FindType returns the TypeDef of a type that is not nested.
func (m *Module) FindType(namespace, name string) (Token, bool) {
	return m.findByName(TableTypeDef, typeName{namespace, name})
}

// FindExportedType returns the ExportedType of a type that is not nested.
func (m *Module) FindExportedType(namespace, name string) (Token, bool) {
	return m.findByName(TableExportedType, typeName{namespace, name})
}

// FindNestedType returns the TypeDef of a type that is nested directly in enclosing.
func (m *Module) FindNestedType(enclosing Token, namespace, name string) (Token, bool) {
	for nested := range m.NestedTypes(enclosing).All() {
		if def := m.TypeDef(nested); def.Name == name && def.Namespace == namespace {
			return nested, true
		}
	}
	return 0, false
}

func (m *Module) findByName(table Table, name typeName) (Token, bool) {
	m.indexes.mu.Lock()
	defer m.indexes.mu.Unlock()
	rows := m.Rows(table)
	index := m.indexes.names[table]
	if index == nil {
		if m.indexes.names == nil {
			m.indexes.names = map[Table]*nameIndex{}
		}
		index = &nameIndex{rows: make(map[uint32]Token, rows.Len())}
		m.indexes.names[table] = index
	}
	for ; index.covered < rows.Len(); index.covered++ {
		row := rows.At(index.covered)
		if name, ok := m.topLevelName(row); ok {
			index.rows[m.keyIn(index, name)] = row
		}
	}
	token, ok := index.rows[m.keyIn(index, name)]
	return token, ok
}

var nameSeed = maphash.MakeSeed()

func (m *Module) keyIn(index *nameIndex, name typeName) uint32 {
	for key := uint32(maphash.Comparable(nameSeed, name)); ; key++ {
		row, isTaken := index.rows[key]
		if !isTaken {
			return key
		}
		if other, _ := m.topLevelName(row); other == name {
			return key
		}
	}
}

func (m *Module) topLevelName(token Token) (typeName, bool) {
	if token.Table() == TableExportedType {
		exported := m.ExportedType(token)
		return typeName{exported.Namespace, exported.Name}, exported.Implementation.Table() != TableExportedType
	}
	def := m.TypeDef(token)
	return typeName{def.Namespace, def.Name}, def.Flags.Visibility() < TypeNestedPublic
}

// FindTypeIgnoringCase is FindType for a name in any case, with its namespace.
func (m *Module) FindTypeIgnoringCase(fullName string) (Token, bool) {
	for row := range m.matchIgnoringCase(TableTypeDef, &m.indexes.foldedTypes, fullName) {
		return row, true
	}
	return 0, false
}

// ExportedTypesIgnoringCase yields the ExportedTypes that are not nested, and have a name in any case.
func (m *Module) ExportedTypesIgnoringCase(fullName string) iter.Seq[Token] {
	return m.matchIgnoringCase(TableExportedType, &m.indexes.foldedExports, fullName)
}

func (m *Module) matchIgnoringCase(table Table, hashes *[]uint16, fullName string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		wanted := foldedHash(0, fullName)
		for i, hash := range m.extendFolded(table, hashes) {
			if hash != wanted {
				continue
			}
			row := m.Rows(table).At(i)
			if name, ok := m.topLevelName(row); ok && strings.EqualFold(name.full(), fullName) && !yield(row) {
				return
			}
		}
	}
}

// extendFolded makes a list of hashes cover all rows of its table, and returns it.
func (m *Module) extendFolded(table Table, hashes *[]uint16) []uint16 {
	m.indexes.mu.Lock()
	defer m.indexes.mu.Unlock()
	for rows := m.Rows(table); len(*hashes) < rows.Len(); {
		name, _ := m.topLevelName(rows.At(len(*hashes)))
		*hashes = append(*hashes, foldedHash(foldedHash(0, name.namespace), name.name))
	}
	return *hashes
}

// foldedHash adds some text to a hash. It passes over dots, so a name may be given in parts.
func foldedHash(hash uint16, text string) uint16 {
	for _, r := range text {
		if r != '.' {
			hash = hash*31 + uint16(unicode.ToUpper(unicode.ToLower(r)))
		}
	}
	return hash
}

func (n typeName) full() string {
	if n.namespace == "" {
		return n.name
	}
	return n.namespace + "." + n.name
}

package metadata

import (
	"iter"
	"strings"
)

// A Local is the name of a variable or a constant, with the range of IL in which it can be seen.
type Local struct {
	Name       string
	Start, End int
}

// IsSeenAt takes an IL offset.
func (l Local) IsSeenAt(offset int) bool { return l.Start <= offset && offset < l.End }

// A LocalVariable is a named local.
type LocalVariable struct {
	Local
	Slot int
	// TupleNames has those of the elements of all tuples in its type, the outer ones first, and "" for one without.
	TupleNames []string
}

// scoped yields the rows that a method's scopes list in one of their columns, the outer ones first, each with its range.
func (p *PDB) scoped(method Token, table Table, listColumn int) iter.Seq2[Token, Local] {
	const startColumn, lengthColumn = 4, 5
	return func(yield func(Token, Local) bool) {
		for token := range p.tables.lookup(TableLocalScope, 0, method).All() {
			scope := p.tables.row(TableLocalScope, token)
			end := uint32(p.tables.RowCount(table)) + 1
			if int(token.Row()) < p.tables.RowCount(TableLocalScope) {
				end = Token(p.tables.cell(TableLocalScope, token+1, listColumn)).Row()
			}
			start := int(scope[startColumn])
			for row := Token(scope[listColumn]).Row(); row < end; row++ {
				if !yield(table.Token(row), Local{Start: start, End: start + int(scope[lengthColumn])}) {
					return
				}
			}
		}
	}
}

// information returns the custom information of some kind about a row, or nil.
func (p *PDB) information(about Token, kind GUID) []byte {
	for token := range p.tables.lookup(TableCustomDebugInformation, 0, about).All() {
		if row := p.tables.row(TableCustomDebugInformation, token); p.tables.guid(row[1]) == kind {
			return p.tables.blob(row[2])
		}
	}
	return nil
}

// LocalVariables returns those of a method, the outer ones first.
func (p *PDB) LocalVariables(method Token) (all []LocalVariable, err error) {
	defer Recover(&err)
	const listColumn = 2
	tupleNames := GUID{0x71, 0xDF, 0x9F, 0xED, 0x79, 0x88, 0x47, 0x47, 0x8E, 0xD3, 0xFE, 0x5E, 0xDE, 0x3C, 0xE7, 0x10}
	for token, local := range p.scoped(method, TableLocalVariable, listColumn) {
		row := p.tables.row(TableLocalVariable, token)
		local.Name = p.tables.string(row[2])
		v := LocalVariable{Local: local, Slot: int(row[1])}
		if names := p.information(token, tupleNames); names != nil {
			v.TupleNames = strings.Split(string(names), "\x00")
		}
		all = append(all, v)
	}
	return all, nil
}

// A LocalConstant is one that a method declares.
type LocalConstant struct {
	Local
	// Constant is of ElementClass for null, and of ElementValueType for a decimal: its sign and scale in a byte, and then its digits.
	Constant Constant
	// Class is the token of its type, or nil if the constant's element says all.
	Class Token
}

// LocalConstants returns those of a method, the outer ones first.
func (p *PDB) LocalConstants(method Token) (all []LocalConstant, err error) {
	defer Recover(&err)
	const listColumn = 3
	for token, local := range p.scoped(method, TableLocalConstant, listColumn) {
		row := p.tables.row(TableLocalConstant, token)
		c := readLocalConstant(NewBlobReader(p.tables.blob(row[1])))
		c.Local = local
		c.Name = p.tables.string(row[0])
		all = append(all, c)
	}
	return all, nil
}

func readLocalConstant(r BlobReader) (c LocalConstant) {
	element := ElementType(r.Byte())
	for element == ElementModOpt || element == ElementModReq {
		r.TypeToken()
		element = ElementType(r.Byte())
	}
	size := map[ElementType]int{
		ElementBoolean: 1, ElementI1: 1, ElementU1: 1, ElementChar: 2, ElementI2: 2, ElementU2: 2,
		ElementI4: 4, ElementU4: 4, ElementR4: 4, ElementI8: 8, ElementU8: 8, ElementR8: 8,
	}[element]
	switch {
	case size > 0:
		c.Constant = Constant{Type: element, Value: r.Bytes(size)}
		if r.Len() > 0 {
			c.Class = r.TypeToken()
		}
	case element == ElementClass || element == ElementValueType:
		c.Class = r.TypeToken()
		c.Constant = Constant{Type: element, Value: r.Bytes(r.Len())}
	case element == ElementString && r.Len() != 1:
		c.Constant = Constant{Type: element, Value: r.Bytes(r.Len())}
	default:
		c.Constant = Constant{Type: ElementClass}
	}
	return c
}

// A HoistedScope is the range of IL in which a local can be seen that lies in a field of a state machine.
type HoistedScope struct{ Start, End int }

// HoistedScopes returns those of a state machine's MoveNext. The number at the end of a field's name is 1 more than its index here.
func (p *PDB) HoistedScopes(method Token) (all []HoistedScope, err error) {
	defer Recover(&err)
	kind := GUID{0x1E, 0xA6, 0xA9, 0x6D, 0xC7, 0xF8, 0x74, 0x48, 0xBE, 0x62, 0x68, 0xBC, 0x56, 0x30, 0xDF, 0x71}
	for r := NewBlobReader(p.information(method, kind)); r.Len() > 0; {
		start := int(r.Uint32())
		all = append(all, HoistedScope{Start: start, End: start + int(r.Uint32())})
	}
	return all, nil
}

// Imports are what using directives name.
type Imports struct {
	Namespaces []string
	// Types are those of "using static", and Aliases those that have been given a name.
	Types   []Token
	Aliases map[string]Token
}

// Imports returns those of all files of the module.
func (p *PDB) Imports() (all Imports, err error) {
	defer Recover(&err)
	const namespace, staticType, typeAlias = 1, 3, 9
	// operands has how many numbers follow each of the other kinds.
	operands := map[uint32]int{2: 2, 4: 2, 5: 1, 6: 2, 7: 2, 8: 3}
	all.Aliases = map[string]Token{}
	for token := range p.tables.Rows(TableImportScope).All() {
		for r := NewBlobReader(p.tables.blob(p.tables.cell(TableImportScope, token, 1))); r.Len() > 0; {
			switch kind := r.Compressed(); kind {
			case namespace:
				all.Namespaces = append(all.Namespaces, string(p.tables.blob(r.Compressed())))
			case staticType:
				all.Types = append(all.Types, r.TypeToken())
			case typeAlias:
				alias := string(p.tables.blob(r.Compressed()))
				all.Aliases[alias] = r.TypeToken()
			default:
				for range operands[kind] {
					r.Compressed()
				}
			}
		}
	}
	return all, nil
}

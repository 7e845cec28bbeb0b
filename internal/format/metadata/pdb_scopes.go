package metadata

// A LocalVariable is a named local, with the range of IL in which it can be seen.
type LocalVariable struct {
	Name       string
	Slot       int
	Start, End int
}

// LocalVariables returns those of a method, the outer ones first.
func (p *PDB) LocalVariables(method Token) (all []LocalVariable, err error) {
	defer Recover(&err)
	const listColumn, startColumn, lengthColumn = 2, 4, 5
	for token := range p.tables.lookup(TableLocalScope, 0, method).All() {
		scope := p.tables.row(TableLocalScope, token)
		end := uint32(p.tables.RowCount(TableLocalVariable)) + 1
		if int(token.Row()) < p.tables.RowCount(TableLocalScope) {
			end = Token(p.tables.cell(TableLocalScope, token+1, listColumn)).Row()
		}
		for row := Token(scope[listColumn]).Row(); row < end; row++ {
			v := p.tables.row(TableLocalVariable, TableLocalVariable.Token(row))
			start := int(scope[startColumn])
			length := int(scope[lengthColumn])
			all = append(all, LocalVariable{Name: p.tables.string(v[2]), Slot: int(v[1]), Start: start, End: start + length})
		}
	}
	return all, nil
}

// A HoistedScope is the range of IL in which a local can be seen that lies in a field of a state machine.
type HoistedScope struct{ Start, End int }

// HoistedScopes returns those of a state machine's MoveNext. The number at the end of a field's name is 1 more than its index here.
func (p *PDB) HoistedScopes(method Token) (all []HoistedScope, err error) {
	defer Recover(&err)
	kind := GUID{0x1E, 0xA6, 0xA9, 0x6D, 0xC7, 0xF8, 0x74, 0x48, 0xBE, 0x62, 0x68, 0xBC, 0x56, 0x30, 0xDF, 0x71}
	for token := range p.tables.lookup(TableCustomDebugInformation, 0, method).All() {
		row := p.tables.row(TableCustomDebugInformation, token)
		if p.tables.guid(row[1]) != kind {
			continue
		}
		for r := NewBlobReader(p.tables.blob(row[2])); r.Len() > 0; {
			start := int(r.Uint32())
			all = append(all, HoistedScope{Start: start, End: start + int(r.Uint32())})
		}
	}
	return all, nil
}

// ImportedNamespaces returns those that any using directive of the module names. It leaves out aliases, and what follows one.
func (p *PDB) ImportedNamespaces() (all []string, err error) {
	defer Recover(&err)
	const importsNamespace = 1
	for token := range p.tables.Rows(TableImportScope).All() {
		r := NewBlobReader(p.tables.blob(p.tables.cell(TableImportScope, token, 1)))
		for r.Len() > 0 && r.Compressed() == importsNamespace {
			all = append(all, string(p.tables.blob(r.Compressed())))
		}
	}
	return all, nil
}

package metadata

import "fmt"

// Table is the number of a metadata table, and the top byte of its rows' tokens.
type Table uint8

// The tables of ECMA-335 II.22, then those of a portable PDB.
const (
	TableModule                 Table = 0x00
	TableTypeRef                Table = 0x01
	TableTypeDef                Table = 0x02
	TableFieldPtr               Table = 0x03
	TableField                  Table = 0x04
	TableMethodPtr              Table = 0x05
	TableMethodDef              Table = 0x06
	TableParamPtr               Table = 0x07
	TableParam                  Table = 0x08
	TableInterfaceImpl          Table = 0x09
	TableMemberRef              Table = 0x0A
	TableConstant               Table = 0x0B
	TableCustomAttribute        Table = 0x0C
	TableFieldMarshal           Table = 0x0D
	TableDeclSecurity           Table = 0x0E
	TableClassLayout            Table = 0x0F
	TableFieldLayout            Table = 0x10
	TableStandAloneSig          Table = 0x11
	TableEventMap               Table = 0x12
	TableEventPtr               Table = 0x13
	TableEvent                  Table = 0x14
	TablePropertyMap            Table = 0x15
	TablePropertyPtr            Table = 0x16
	TableProperty               Table = 0x17
	TableMethodSemantics        Table = 0x18
	TableMethodImpl             Table = 0x19
	TableModuleRef              Table = 0x1A
	TableTypeSpec               Table = 0x1B
	TableImplMap                Table = 0x1C
	TableFieldRVA               Table = 0x1D
	TableEncLog                 Table = 0x1E
	TableEncMap                 Table = 0x1F
	TableAssembly               Table = 0x20
	TableAssemblyProcessor      Table = 0x21
	TableAssemblyOS             Table = 0x22
	TableAssemblyRef            Table = 0x23
	TableAssemblyRefProcessor   Table = 0x24
	TableAssemblyRefOS          Table = 0x25
	TableFile                   Table = 0x26
	TableExportedType           Table = 0x27
	TableManifestResource       Table = 0x28
	TableNestedClass            Table = 0x29
	TableGenericParam           Table = 0x2A
	TableMethodSpec             Table = 0x2B
	TableGenericParamConstraint Table = 0x2C
	TableDocument               Table = 0x30
	TableMethodDebugInformation Table = 0x31
	TableLocalScope             Table = 0x32
	TableLocalVariable          Table = 0x33
	TableLocalConstant          Table = 0x34
	TableImportScope            Table = 0x35
	TableStateMachineMethod     Table = 0x36
	TableCustomDebugInformation Table = 0x37

	// TableUserString is no table: it marks the tokens of string literals, whose row is a place in the #US heap.
	TableUserString Table = 0x70

	tableCount       = TableCustomDebugInformation + 1
	noTable    Table = 0xFF
)

func (t Table) String() string {
	switch {
	case t == TableUserString:
		return "UserString"
	case t < tableCount && schema[t].name != "":
		return schema[t].name
	}
	return fmt.Sprintf("table 0x%02X", uint8(t))
}

// Token names the table's row. Rows count from 1.
func (t Table) Token(row uint32) Token { return Token(t)<<24 | Token(row&maxRow) }

// Token names a row of a module's table. A column that refers to nothing reads as 0.
type Token uint32

const maxRow = 1<<24 - 1

// The rows that describe a module as a whole.
const (
	ModuleToken   Token = Token(TableModule)<<24 | 1
	AssemblyToken Token = Token(TableAssembly)<<24 | 1
	// GlobalType is <Module>, which owns the global fields and methods.
	GlobalType Token = Token(TableTypeDef)<<24 | 1
)

// Table returns the table that the token points into.
func (t Token) Table() Table { return Table(t >> 24) }

// Row returns the row's number, counted from 1.
func (t Token) Row() uint32 { return uint32(t) & maxRow }

// IsNil reports whether the token names no row.
func (t Token) IsNil() bool { return t.Row() == 0 }

func (t Token) String() string { return fmt.Sprintf("0x%08X", uint32(t)) }

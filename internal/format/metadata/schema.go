package metadata

import "math/bits"

// column says what a table's column holds. A value below tableCount is an index into that table.
type column uint8

const (
	u16 column = 0x40 + iota
	u32
	stringIndex
	blobIndex
	guidIndex

	// Coded indexes: a row number above a tag that picks the table.
	typeDefOrRef
	hasConstant
	hasCustomAttribute
	hasFieldMarshal
	hasDeclSecurity
	memberRefParent
	hasSemantics
	methodDefOrRef
	memberForwarded
	implementation
	customAttributeType
	resolutionScope
	typeOrMethodDef
	hasCustomDebugInformation
)

const maxColumns = 9

var schema = [tableCount]struct {
	name    string
	columns []column
}{
	TableModule:  {"Module", []column{u16, stringIndex, guidIndex, guidIndex, guidIndex}},
	TableTypeRef: {"TypeRef", []column{resolutionScope, stringIndex, stringIndex}},
	TableTypeDef: {"TypeDef", []column{
		u32, stringIndex, stringIndex, typeDefOrRef, column(TableField), column(TableMethodDef),
	}},
	TableFieldPtr:               {"FieldPtr", []column{column(TableField)}},
	TableField:                  {"Field", []column{u16, stringIndex, blobIndex}},
	TableMethodPtr:              {"MethodPtr", []column{column(TableMethodDef)}},
	TableMethodDef:              {"MethodDef", []column{u32, u16, u16, stringIndex, blobIndex, column(TableParam)}},
	TableParamPtr:               {"ParamPtr", []column{column(TableParam)}},
	TableParam:                  {"Param", []column{u16, u16, stringIndex}},
	TableInterfaceImpl:          {"InterfaceImpl", []column{column(TableTypeDef), typeDefOrRef}},
	TableMemberRef:              {"MemberRef", []column{memberRefParent, stringIndex, blobIndex}},
	TableConstant:               {"Constant", []column{u16, hasConstant, blobIndex}},
	TableCustomAttribute:        {"CustomAttribute", []column{hasCustomAttribute, customAttributeType, blobIndex}},
	TableFieldMarshal:           {"FieldMarshal", []column{hasFieldMarshal, blobIndex}},
	TableDeclSecurity:           {"DeclSecurity", []column{u16, hasDeclSecurity, blobIndex}},
	TableClassLayout:            {"ClassLayout", []column{u16, u32, column(TableTypeDef)}},
	TableFieldLayout:            {"FieldLayout", []column{u32, column(TableField)}},
	TableStandAloneSig:          {"StandAloneSig", []column{blobIndex}},
	TableEventMap:               {"EventMap", []column{column(TableTypeDef), column(TableEvent)}},
	TableEventPtr:               {"EventPtr", []column{column(TableEvent)}},
	TableEvent:                  {"Event", []column{u16, stringIndex, typeDefOrRef}},
	TablePropertyMap:            {"PropertyMap", []column{column(TableTypeDef), column(TableProperty)}},
	TablePropertyPtr:            {"PropertyPtr", []column{column(TableProperty)}},
	TableProperty:               {"Property", []column{u16, stringIndex, blobIndex}},
	TableMethodSemantics:        {"MethodSemantics", []column{u16, column(TableMethodDef), hasSemantics}},
	TableMethodImpl:             {"MethodImpl", []column{column(TableTypeDef), methodDefOrRef, methodDefOrRef}},
	TableModuleRef:              {"ModuleRef", []column{stringIndex}},
	TableTypeSpec:               {"TypeSpec", []column{blobIndex}},
	TableImplMap:                {"ImplMap", []column{u16, memberForwarded, stringIndex, column(TableModuleRef)}},
	TableFieldRVA:               {"FieldRVA", []column{u32, column(TableField)}},
	TableEncLog:                 {"EncLog", []column{u32, u32}},
	TableEncMap:                 {"EncMap", []column{u32}},
	TableAssembly:               {"Assembly", []column{u32, u16, u16, u16, u16, u32, blobIndex, stringIndex, stringIndex}},
	TableAssemblyProcessor:      {"AssemblyProcessor", []column{u32}},
	TableAssemblyOS:             {"AssemblyOS", []column{u32, u32, u32}},
	TableAssemblyRef:            {"AssemblyRef", []column{u16, u16, u16, u16, u32, blobIndex, stringIndex, stringIndex, blobIndex}},
	TableAssemblyRefProcessor:   {"AssemblyRefProcessor", []column{u32, column(TableAssemblyRef)}},
	TableAssemblyRefOS:          {"AssemblyRefOS", []column{u32, u32, u32, column(TableAssemblyRef)}},
	TableFile:                   {"File", []column{u32, stringIndex, blobIndex}},
	TableExportedType:           {"ExportedType", []column{u32, u32, stringIndex, stringIndex, implementation}},
	TableManifestResource:       {"ManifestResource", []column{u32, u32, stringIndex, implementation}},
	TableNestedClass:            {"NestedClass", []column{column(TableTypeDef), column(TableTypeDef)}},
	TableGenericParam:           {"GenericParam", []column{u16, u16, typeOrMethodDef, stringIndex}},
	TableMethodSpec:             {"MethodSpec", []column{methodDefOrRef, blobIndex}},
	TableGenericParamConstraint: {"GenericParamConstraint", []column{column(TableGenericParam), typeDefOrRef}},
	TableDocument:               {"Document", []column{blobIndex, guidIndex, blobIndex, guidIndex}},
	TableMethodDebugInformation: {"MethodDebugInformation", []column{column(TableDocument), blobIndex}},
	TableLocalScope: {"LocalScope", []column{
		column(TableMethodDef), column(TableImportScope), column(TableLocalVariable), column(TableLocalConstant), u32, u32,
	}},
	TableLocalVariable:          {"LocalVariable", []column{u16, u16, stringIndex}},
	TableLocalConstant:          {"LocalConstant", []column{stringIndex, blobIndex}},
	TableImportScope:            {"ImportScope", []column{column(TableImportScope), blobIndex}},
	TableStateMachineMethod:     {"StateMachineMethod", []column{column(TableMethodDef), column(TableMethodDef)}},
	TableCustomDebugInformation: {"CustomDebugInformation", []column{hasCustomDebugInformation, guidIndex, blobIndex}},
}

// codedTables lists each coded index's tables, in the order of their tags.
var codedTables = [...][]Table{
	typeDefOrRef: {TableTypeDef, TableTypeRef, TableTypeSpec},
	hasConstant:  {TableField, TableParam, TableProperty},
	hasCustomAttribute: {
		TableMethodDef, TableField, TableTypeRef, TableTypeDef, TableParam, TableInterfaceImpl,
		TableMemberRef, TableModule, TableDeclSecurity, TableProperty, TableEvent, TableStandAloneSig,
		TableModuleRef, TableTypeSpec, TableAssembly, TableAssemblyRef, TableFile, TableExportedType,
		TableManifestResource, TableGenericParam, TableGenericParamConstraint, TableMethodSpec,
	},
	hasFieldMarshal:     {TableField, TableParam},
	hasDeclSecurity:     {TableTypeDef, TableMethodDef, TableAssembly},
	memberRefParent:     {TableTypeDef, TableTypeRef, TableModuleRef, TableMethodDef, TableTypeSpec},
	hasSemantics:        {TableEvent, TableProperty},
	methodDefOrRef:      {TableMethodDef, TableMemberRef},
	memberForwarded:     {TableField, TableMethodDef},
	implementation:      {TableFile, TableAssemblyRef, TableExportedType},
	customAttributeType: {noTable, noTable, TableMethodDef, TableMemberRef, noTable},
	resolutionScope:     {TableModule, TableModuleRef, TableAssemblyRef, TableTypeRef},
	typeOrMethodDef:     {TableTypeDef, TableMethodDef},
	hasCustomDebugInformation: {
		TableMethodDef, TableField, TableTypeRef, TableTypeDef, TableParam, TableInterfaceImpl,
		TableMemberRef, TableModule, TableDeclSecurity, TableProperty, TableEvent, TableStandAloneSig,
		TableModuleRef, TableTypeSpec, TableAssembly, TableAssemblyRef, TableFile, TableExportedType,
		TableManifestResource, TableGenericParam, TableGenericParamConstraint, TableMethodSpec, TableDocument, TableLocalScope,
		TableLocalVariable, TableLocalConstant, TableImportScope,
	},
}

func (c column) isIndex() bool { return c < column(tableCount) }
func (c column) isCoded() bool { return c >= typeDefOrRef }
func (c column) tagBits() int  { return bits.Len(uint(len(codedTables[c]) - 1)) }

// token turns a stored index or coded index into a token.
func (c column) token(stored uint32) Token {
	table, row := Table(c), stored
	if c.isCoded() {
		tag := stored & (1<<c.tagBits() - 1)
		table = noTable
		row = stored >> c.tagBits()
		if int(tag) < len(codedTables[c]) {
			table = codedTables[c][tag]
		}
	}
	if row == 0 {
		return 0
	}
	if table == noTable || row > maxRow {
		panic(malformed("index 0x%X refers to no table's row", stored))
	}
	return table.Token(row)
}

// stored is the inverse of token. It fails if the column cannot refer to the token's table.
func (c column) stored(token Token) (uint32, bool) {
	if c.isIndex() {
		return token.Row(), token.Table() == Table(c)
	}
	for tag, table := range codedTables[c] {
		if table == token.Table() {
			return token.Row()<<c.tagBits() | uint32(tag), true
		}
	}
	return 0, false
}

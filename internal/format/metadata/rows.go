package metadata

// ModuleDef is the module itself.
type ModuleDef struct {
	Name string
	MVID GUID
}

// ModuleDef reads a row of the Module table.
func (m *Module) ModuleDef() ModuleDef {
	c := m.row(TableModule, ModuleToken)
	return ModuleDef{m.string(c[1]), m.guid(c[2])}
}

// TypeRef is a reference to a type by name.
type TypeRef struct {
	Scope     Token // a Module, ModuleRef, AssemblyRef, or the enclosing TypeRef; 0 for an exported type
	Name      string
	Namespace string
}

// TypeRef reads a row of the TypeRef table.
func (m *Module) TypeRef(token Token) TypeRef {
	c := m.row(TableTypeRef, token)
	return TypeRef{Token(c[0]), m.string(c[1]), m.string(c[2])}
}

// TypeDef is a type that the module defines.
type TypeDef struct {
	Flags     TypeFlags
	Name      string
	Namespace string
	Extends   Token // a TypeDef, TypeRef or TypeSpec; 0 if there is no base type
}

// TypeDef reads a row of the TypeDef table.
func (m *Module) TypeDef(token Token) TypeDef {
	c := m.row(TableTypeDef, token)
	return TypeDef{TypeFlags(c[0]), m.string(c[1]), m.string(c[2]), Token(c[3])}
}

// Field is a field that the module defines.
type Field struct {
	Flags     FieldFlags
	Name      string
	Signature []byte
}

// Field reads a row of the Field table.
func (m *Module) Field(token Token) Field {
	c := m.row(TableField, token)
	return Field{FieldFlags(c[0]), m.string(c[1]), m.blob(c[2])}
}

// MethodDef is a method that the module defines.
type MethodDef struct {
	RVA       RVA // where its body is; 0 if it has none
	ImplFlags ImplFlags
	Flags     MethodFlags
	Name      string
	Signature []byte
}

// MethodDef reads a row of the MethodDef table.
func (m *Module) MethodDef(token Token) MethodDef {
	c := m.row(TableMethodDef, token)
	return MethodDef{RVA(c[0]), ImplFlags(c[1]), MethodFlags(c[2]), m.string(c[3]), m.blob(c[4])}
}

// MethodFlags reads only those of a MethodDef.
func (m *Module) MethodFlags(token Token) MethodFlags {
	m.check(TableMethodDef, token)
	return MethodFlags(m.tables[TableMethodDef].stored(token.Row(), 2))
}

// MethodNumbers reads a MethodDef but for its name and signature, which lie elsewhere in the file.
func (m *Module) MethodNumbers(token Token) MethodDef {
	m.check(TableMethodDef, token)
	t := &m.tables[TableMethodDef]
	row := token.Row()
	return MethodDef{RVA: RVA(t.stored(row, 0)), ImplFlags: ImplFlags(t.stored(row, 1)), Flags: MethodFlags(t.stored(row, 2))}
}

// FieldFlags reads only those of a Field.
func (m *Module) FieldFlags(token Token) FieldFlags { return FieldFlags(m.cell(TableField, token, 0)) }

// MethodName reads only that of a MethodDef.
func (m *Module) MethodName(token Token) string {
	m.check(TableMethodDef, token)
	return m.string(m.tables[TableMethodDef].stored(token.Row(), 3))
}

// Signature reads only that of a MethodDef or a Field.
func (m *Module) Signature(member Token) []byte {
	if member.Table() == TableField {
		return m.blob(m.cell(TableField, member, 2))
	}
	return m.blob(m.cell(TableMethodDef, member, 4))
}

// Param is the name and attributes of a method's parameter.
type Param struct {
	Flags    ParamFlags
	Sequence int // 0 for the result, 1 for the first parameter
	Name     string
}

// Param reads a row of the Param table.
func (m *Module) Param(token Token) Param {
	c := m.row(TableParam, token)
	return Param{ParamFlags(c[0]), int(c[1]), m.string(c[2])}
}

// InterfaceImpl is an interface that a type declares.
type InterfaceImpl struct {
	Class     Token
	Interface Token
}

// InterfaceImpl reads a row of the InterfaceImpl table.
func (m *Module) InterfaceImpl(token Token) InterfaceImpl {
	c := m.row(TableInterfaceImpl, token)
	return InterfaceImpl{Token(c[0]), Token(c[1])}
}

// MemberRef is a reference to a field or method by name and signature.
type MemberRef struct {
	Parent    Token // a TypeDef, TypeRef, TypeSpec, ModuleRef, or the MethodDef of a vararg call
	Name      string
	Signature []byte
}

// MemberRef reads a row of the MemberRef table.
func (m *Module) MemberRef(token Token) MemberRef {
	c := m.row(TableMemberRef, token)
	return MemberRef{Token(c[0]), m.string(c[1]), m.blob(c[2])}
}

// Constant is the value of a literal field, or a default value.
type Constant struct {
	Type   ElementType
	Parent Token
	Value  []byte // little-endian; UTF-16 for a string
}

// Constant reads a row of the Constant table.
func (m *Module) Constant(token Token) Constant {
	c := m.row(TableConstant, token)
	return Constant{ElementType(c[0]), Token(c[1]), m.blob(c[2])}
}

// CustomAttribute is an attribute applied to a row.
type CustomAttribute struct {
	Parent      Token
	Constructor Token // a MethodDef or MemberRef
	Value       []byte
}

// CustomAttribute reads a row of the CustomAttribute table.
func (m *Module) CustomAttribute(token Token) CustomAttribute {
	c := m.row(TableCustomAttribute, token)
	return CustomAttribute{Token(c[0]), Token(c[1]), m.blob(c[2])}
}

// DeclSecurity is a permission set, which .NET ignores.
type DeclSecurity struct {
	Action        uint16
	Parent        Token
	PermissionSet []byte
}

// DeclSecurity reads a row of the DeclSecurity table.
func (m *Module) DeclSecurity(token Token) DeclSecurity {
	c := m.row(TableDeclSecurity, token)
	return DeclSecurity{uint16(c[0]), Token(c[1]), m.blob(c[2])}
}

// ClassLayout is the packing and size that a type asks for.
type ClassLayout struct {
	PackingSize uint16
	Size        uint32
	Parent      Token
}

// ClassLayout reads a row of the ClassLayout table.
func (m *Module) ClassLayout(token Token) ClassLayout {
	c := m.row(TableClassLayout, token)
	return ClassLayout{uint16(c[0]), c[1], Token(c[2])}
}

// Event is an event that the module defines.
type Event struct {
	Flags PropertyFlags
	Name  string
	Type  Token
}

// Event reads a row of the Event table.
func (m *Module) Event(token Token) Event {
	c := m.row(TableEvent, token)
	return Event{PropertyFlags(c[0]), m.string(c[1]), Token(c[2])}
}

// Property is a property that the module defines.
type Property struct {
	Flags     PropertyFlags
	Name      string
	Signature []byte
}

// Property reads a row of the Property table.
func (m *Module) Property(token Token) Property {
	c := m.row(TableProperty, token)
	return Property{PropertyFlags(c[0]), m.string(c[1]), m.blob(c[2])}
}

// MethodSemantics is an accessor of a property or event.
type MethodSemantics struct {
	Semantics   Semantics
	Method      Token
	Association Token
}

// MethodSemantics reads a row of the MethodSemantics table.
func (m *Module) MethodSemantics(token Token) MethodSemantics {
	c := m.row(TableMethodSemantics, token)
	return MethodSemantics{Semantics(c[0]), Token(c[1]), Token(c[2])}
}

// MethodImpl is an explicit override: in Class, Body implements Declaration.
type MethodImpl struct {
	Class       Token
	Body        Token
	Declaration Token
}

// MethodImpl reads a row of the MethodImpl table.
func (m *Module) MethodImpl(token Token) MethodImpl {
	c := m.row(TableMethodImpl, token)
	return MethodImpl{Token(c[0]), Token(c[1]), Token(c[2])}
}

// ImplMap is the native function behind a P/Invoke method.
type ImplMap struct {
	Flags      PInvokeFlags
	Member     Token
	ImportName string
	Scope      Token // the ModuleRef that names the library
}

// ImplMap reads a row of the ImplMap table.
func (m *Module) ImplMap(token Token) ImplMap {
	c := m.row(TableImplMap, token)
	return ImplMap{PInvokeFlags(c[0]), Token(c[1]), m.string(c[2]), Token(c[3])}
}

// File is another file of a multi-file assembly.
type File struct {
	Flags uint32
	Name  string
	Hash  []byte
}

// File reads a row of the File table.
func (m *Module) File(token Token) File {
	c := m.row(TableFile, token)
	return File{c[0], m.string(c[1]), m.blob(c[2])}
}

// ExportedType is a type that is forwarded to another assembly, or defined in another file.
type ExportedType struct {
	Flags          TypeFlags
	TypeDefHint    uint32
	Name           string
	Namespace      string
	Implementation Token // an AssemblyRef, a File, or the enclosing ExportedType
}

// ExportedType reads a row of the ExportedType table.
func (m *Module) ExportedType(token Token) ExportedType {
	c := m.row(TableExportedType, token)
	return ExportedType{TypeFlags(c[0]), c[1], m.string(c[2]), m.string(c[3]), Token(c[4])}
}

// ManifestResource is a named resource of the assembly.
type ManifestResource struct {
	Offset         uint32
	Flags          ResourceFlags
	Name           string
	Implementation Token // a File or AssemblyRef; 0 if the data is in this module
}

// ManifestResource reads a row of the ManifestResource table.
func (m *Module) ManifestResource(token Token) ManifestResource {
	c := m.row(TableManifestResource, token)
	return ManifestResource{c[0], ResourceFlags(c[1]), m.string(c[2]), Token(c[3])}
}

// GenericParam is a parameter of a generic type or method.
type GenericParam struct {
	Number int
	Flags  GenericParamFlags
	Owner  Token
	Name   string
}

// GenericParam reads a row of the GenericParam table.
func (m *Module) GenericParam(token Token) GenericParam {
	c := m.row(TableGenericParam, token)
	return GenericParam{int(c[0]), GenericParamFlags(c[1]), Token(c[2]), m.string(c[3])}
}

// MethodSpec is an instantiation of a generic method.
type MethodSpec struct {
	Method        Token
	Instantiation []byte // see [ParseMethodSpec]
}

// MethodSpec reads a row of the MethodSpec table.
func (m *Module) MethodSpec(token Token) MethodSpec {
	c := m.row(TableMethodSpec, token)
	return MethodSpec{Token(c[0]), m.blob(c[1])}
}

// GenericParamConstraint is a type that a generic parameter's argument must be assignable to.
type GenericParamConstraint struct {
	Owner      Token
	Constraint Token
}

// GenericParamConstraint reads a row of the GenericParamConstraint table.
func (m *Module) GenericParamConstraint(token Token) GenericParamConstraint {
	c := m.row(TableGenericParamConstraint, token)
	return GenericParamConstraint{Token(c[0]), Token(c[1])}
}

// StandAloneSig returns the signature of a method's locals or of a calli.
func (m *Module) StandAloneSig(token Token) []byte {
	return m.blob(m.cell(TableStandAloneSig, token, 0))
}

// TypeSpec returns the signature of a constructed type; see [ParseTypeSpec].
func (m *Module) TypeSpec(token Token) []byte { return m.blob(m.cell(TableTypeSpec, token, 0)) }

// ModuleRef returns the name of another module, or of a native library.
func (m *Module) ModuleRef(token Token) string { return m.string(m.cell(TableModuleRef, token, 0)) }

// Name returns the name of any row that has one, without its namespace. It reads nothing else of the row, which makes
// it the cheap way to search a list.
func (m *Module) Name(token Token) string {
	if table := token.Table(); table < tableCount {
		for i, column := range schema[table].columns {
			if column == stringIndex {
				return m.string(m.cell(table, token, i))
			}
		}
	}
	panic(malformed("token %v has no name", token))
}

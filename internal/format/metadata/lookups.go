package metadata

// CustomAttributes lists the CustomAttribute rows of any token.
func (m *Module) CustomAttributes(parent Token) List {
	return m.lookup(TableCustomAttribute, 0, parent)
}

// DeclSecurities lists the DeclSecurity rows of a TypeDef, MethodDef or Assembly.
func (m *Module) DeclSecurities(parent Token) List { return m.lookup(TableDeclSecurity, 1, parent) }

// InterfaceImpls lists a TypeDef's InterfaceImpl rows.
func (m *Module) InterfaceImpls(typeDef Token) List { return m.lookup(TableInterfaceImpl, 0, typeDef) }

// MethodImpls lists a TypeDef's MethodImpl rows.
func (m *Module) MethodImpls(typeDef Token) List { return m.lookup(TableMethodImpl, 0, typeDef) }

// GenericParams lists the GenericParam rows of a TypeDef or MethodDef.
func (m *Module) GenericParams(owner Token) List { return m.lookup(TableGenericParam, 2, owner) }

// GenericParamConstraints lists a GenericParam's GenericParamConstraint rows.
func (m *Module) GenericParamConstraints(param Token) List {
	return m.lookup(TableGenericParamConstraint, 0, param)
}

// Accessors lists the MethodSemantics rows of a Property or Event.
func (m *Module) Accessors(association Token) List {
	return m.lookup(TableMethodSemantics, 2, association)
}

// EnclosingType returns the TypeDef in which a TypeDef is nested, or 0.
func (m *Module) EnclosingType(typeDef Token) Token {
	enclosing, _ := m.lookupCell(TableNestedClass, 0, typeDef, 1)
	return Token(enclosing)
}

// NestedTypes lists the TypeDefs that are nested directly in a TypeDef.
func (m *Module) NestedTypes(typeDef Token) List {
	rows := m.lookup(TableNestedClass, 1, typeDef)
	nested := make([]Token, rows.Len())
	for i := range nested {
		nested[i] = Token(m.cell(TableNestedClass, rows.At(i), 0))
	}
	return listOf(nested)
}

// ClassLayoutOf returns the packing and size that a TypeDef asks for, if it does.
func (m *Module) ClassLayoutOf(typeDef Token) (ClassLayout, bool) {
	if row, ok := m.lookupOne(TableClassLayout, 2, typeDef); ok {
		return m.ClassLayout(row), true
	}
	return ClassLayout{}, false
}

// ConstantOf returns the constant of a Field, Param or Property, if it has one.
func (m *Module) ConstantOf(parent Token) (Constant, bool) {
	if row, ok := m.lookupOne(TableConstant, 1, parent); ok {
		return m.Constant(row), true
	}
	return Constant{}, false
}

// ImplMapOf returns the native function behind a MethodDef, if it has one.
func (m *Module) ImplMapOf(method Token) (ImplMap, bool) {
	if row, ok := m.lookupOne(TableImplMap, 1, method); ok {
		return m.ImplMap(row), true
	}
	return ImplMap{}, false
}

// FieldOffset returns a Field's offset in an explicit layout, if it has one.
func (m *Module) FieldOffset(field Token) (uint32, bool) {
	return m.lookupCell(TableFieldLayout, 1, field, 0)
}

// FieldRVA returns where a static Field's data is, if the module holds it; see [Module.DataAt].
func (m *Module) FieldRVA(field Token) (RVA, bool) {
	rva, ok := m.lookupCell(TableFieldRVA, 1, field, 0)
	return RVA(rva), ok
}

// MarshalOf returns the marshalling descriptor of a Field or Param, or nil.
func (m *Module) MarshalOf(parent Token) []byte {
	index, _ := m.lookupCell(TableFieldMarshal, 0, parent, 1)
	return m.blob(index)
}

func (m *Module) lookupCell(table Table, keyColumn int, key Token, column int) (uint32, bool) {
	if row, ok := m.lookupOne(table, keyColumn, key); ok {
		return m.cell(table, row, column), true
	}
	return 0, false
}

// FindResource returns the manifest resource of that name.
func (m *Module) FindResource(name string) (ManifestResource, bool) {
	for row := range m.Rows(TableManifestResource).All() {
		if m.Name(row) == name {
			return m.ManifestResource(row), true
		}
	}
	return ManifestResource{}, false
}

// FindAttribute returns the first custom attribute of parent whose class has that name. No type is loaded.
func (m *Module) FindAttribute(parent Token, namespace, name string) (CustomAttribute, bool) {
	for row := range m.CustomAttributes(parent).All() {
		attribute := m.CustomAttribute(row)
		if ns, n := m.TypeName(m.AttributeClass(attribute)); n == name && ns == namespace {
			return attribute, true
		}
	}
	return CustomAttribute{}, false
}

// AttributeClass returns the TypeDef, TypeRef or TypeSpec that declares an attribute's constructor.
func (m *Module) AttributeClass(attribute CustomAttribute) Token {
	if attribute.Constructor.Table() == TableMethodDef {
		return m.Owner(attribute.Constructor)
	}
	return Token(m.cell(TableMemberRef, attribute.Constructor, 0))
}

// TypeName returns the name of a TypeDef or TypeRef. Any other token has none.
func (m *Module) TypeName(token Token) (namespace, name string) {
	table := token.Table()
	if table != TableTypeDef && table != TableTypeRef {
		return "", ""
	}
	return m.string(m.cell(table, token, 2)), m.string(m.cell(table, token, 1))
}

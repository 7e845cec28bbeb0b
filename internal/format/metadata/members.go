package metadata

import "sort"

// ownership describes a member list. An owner's row holds the number of its first member, and the list ends where the
// next owner's begins. An unoptimized file lists rows of a pointer table instead, each of which names a member.
type ownership struct {
	owners            Table
	column            int
	members, pointers Table
}

var (
	typeFields    = ownership{TableTypeDef, 4, TableField, TableFieldPtr}
	typeMethods   = ownership{TableTypeDef, 5, TableMethodDef, TableMethodPtr}
	methodParams  = ownership{TableMethodDef, 5, TableParam, TableParamPtr}
	mapEvents     = ownership{TableEventMap, 1, TableEvent, TableEventPtr}
	mapProperties = ownership{TablePropertyMap, 1, TableProperty, TablePropertyPtr}
)

// Fields lists a TypeDef's fields.
func (m *Module) Fields(typeDef Token) List { return m.members(typeFields, typeDef) }

// Methods lists a TypeDef's methods.
func (m *Module) Methods(typeDef Token) List { return m.members(typeMethods, typeDef) }

// Params lists a MethodDef's Param rows. A parameter with no name and no attributes may have none.
func (m *Module) Params(method Token) List { return m.members(methodParams, method) }

// Events lists a TypeDef's events.
func (m *Module) Events(typeDef Token) List { return m.mappedMembers(mapEvents, typeDef) }

// Properties lists a TypeDef's properties.
func (m *Module) Properties(typeDef Token) List { return m.mappedMembers(mapProperties, typeDef) }

// Owner returns the TypeDef that declares a Field, MethodDef, Event or Property, or the MethodDef of a Param.
func (m *Module) Owner(member Token) Token {
	if m.builder != nil {
		return m.builder.ownerOf(member)
	}
	switch member.Table() {
	case TableField:
		return m.owner(typeFields, member)
	case TableMethodDef:
		return m.owner(typeMethods, member)
	case TableParam:
		return m.owner(methodParams, member)
	case TableEvent:
		return Token(m.cell(TableEventMap, m.owner(mapEvents, member), 0))
	case TableProperty:
		return Token(m.cell(TablePropertyMap, m.owner(mapProperties, member), 0))
	}
	panic(malformed("token %v is not a member", member))
}

func (m *Module) mappedMembers(o ownership, typeDef Token) List {
	if m.builder != nil {
		return m.builder.list(typeDef, o.members)
	}
	if entry, ok := m.lookupOne(o.owners, 0, typeDef); ok {
		return m.members(o, entry)
	}
	return List{}
}

func (m *Module) members(o ownership, owner Token) List {
	m.check(o.owners, owner)
	if m.builder != nil {
		return m.builder.list(owner, o.members)
	}
	listed := o.members
	if m.RowCount(o.pointers) > 0 {
		listed = o.pointers
	}
	owners := &m.tables[o.owners]
	limit := m.tables[listed].rows.Load() + 1
	first := owners.stored(owner.Row(), o.column)
	end := limit
	if owner.Row() < owners.rows.Load() {
		end = owners.stored(owner.Row()+1, o.column)
	}
	if first == 0 || first == end {
		return List{}
	}
	if first > end || end > limit {
		panic(malformed("the %v list of %v is out of range", o.members, owner))
	}
	list := run(listed, first, end)
	if listed == o.members {
		return list
	}
	tokens := make([]Token, list.Len())
	for i := range tokens {
		tokens[i] = Token(m.cell(listed, list.At(i), 0))
	}
	return listOf(tokens)
}

func (m *Module) owner(o ownership, member Token) Token {
	m.check(o.members, member)
	place := member
	if m.RowCount(o.pointers) > 0 {
		place, _ = m.lookupOne(o.pointers, 0, member)
	}
	owners := &m.tables[o.owners]
	row := sort.Search(int(owners.rows.Load()), func(i int) bool { return owners.stored(uint32(i)+1, o.column) > place.Row() })
	if row == 0 {
		panic(malformed("%v %v has no owner", o.members, member))
	}
	return o.owners.Token(uint32(row))
}

package types

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A typeDef is what all instantiations of a definition share.
type typeDef struct {
	assembly        *Assembly
	self            *Type
	enclosing       *typeDef
	token, extends  metadata.Token
	flags           metadata.TypeFlags
	name, namespace string
	isEnum          bool
	hasVariance     bool

	isValid       atomic.Bool // it has passed the checks of loading
	isTrusted     atomic.Bool // it passed them in an earlier run
	byRefLike     lazyBool
	methodList    lazy[metadata.List]
	nameHashes    lazy[[]byte]
	fieldList     lazy[[]fieldDef]
	overrideList  lazy[[]*override]
	interfaceList lazy[[]*Type]
	slots         lazy[*slotTable]
	underlying    lazy[*Type]
	initializer   lazy[int]
	// sharedLayout is that of every instantiation whose arguments are all references.
	sharedLayout atomic.Pointer[Layout]
}

// definition returns the type of a TypeDef row. The depth counts the types that are nested in it.
func (a *Assembly) definition(token metadata.Token, depth int) *Type {
	if t := a.definitions.get(token.Row()); t != nil {
		return t
	}
	if depth > MaxSignatureDepth {
		panic(a.malformed("types nest more than %d deep", MaxSignatureDepth))
	}
	u := a.context.u
	row := a.module.TypeDef(token)
	d := &typeDef{assembly: a, token: token, extends: row.Extends, flags: row.Flags, name: row.Name, namespace: row.Namespace}
	if row.Flags.Visibility() >= metadata.TypeNestedPublic {
		if outer := a.module.EnclosingType(token); !outer.IsNil() {
			d.enclosing = a.definition(outer, depth+1).def
		}
	}
	t := &Type{context: a.context, def: d, kind: d.classify()}
	d.self = t
	t.args = a.genericParams(token, TypeParam)
	t.open = len(t.args) > 0
	for _, param := range t.args {
		d.hasVariance = d.hasVariance || param.param.flags.Variance() != metadata.GenericInvariant
	}
	return intern(u, &u.types, a.definitions.cell(token.Row()), t, (*uint32)(&t.id))
}

// classify tells structs from classes by the name of the base, which need not be loaded for that.
func (d *typeDef) classify() Kind {
	inSystem := d.assembly.IsCoreLib() && d.namespace == "System"
	if inSystem {
		for kind, name := range primitiveNames {
			if name == d.name {
				return Kind(kind)
			}
		}
	}
	if d.extends.IsNil() {
		return Class
	}
	namespace, name := d.assembly.module.TypeName(d.extends)
	if namespace != "System" || inSystem && d.name == "Enum" {
		return Class
	}
	d.isEnum = name == "Enum"
	if d.isEnum || name == "ValueType" {
		return ValueType
	}
	return Class
}

// checkCreated refuses a type that Reflection.Emit is still building.
func (d *typeDef) checkCreated() {
	if d.token != metadata.GlobalType && !d.assembly.module.IsFinished(d.token) {
		failure := d.assembly.MissingType(qualify(d.namespace, d.name))
		failure.Kind, failure.Type = Uncreated, d.self
		panic(failure)
	}
}

// isSound reports whether d is taken to be valid, without the checks of loading.
func (d *typeDef) isSound() bool { return d.assembly.isPrevalidated || d.isTrusted.Load() }

// findInitializer returns the index of the type initializer, or -1. In a file its flags single it out, so that few names need be read.
func (d *typeDef) findInitializer() int {
	module := d.assembly.module
	wanted := metadata.MethodStatic
	if module.RawMetadata() != nil {
		wanted |= metadata.MethodRuntimeSpecialName
	}
	rows := d.methodRows()
	for index := range rows.Len() {
		if row := rows.At(index); module.MethodFlags(row)&wanted == wanted && module.MethodName(row) == ".cctor" {
			return index
		}
	}
	return -1
}

func (d *typeDef) resolveBase() *Type {
	if d.extends.IsNil() || d.self.IsInterface() {
		return nil
	}
	d.self.checkBase(d.assembly.uninstantiated(d.extends, d.self.Generics()))
	return d.assembly.Type(d.extends, d.self.Generics())
}

func (d *typeDef) declaredInterfaces() []*Type {
	return d.interfaceList.get(func() (all []*Type) {
		module := d.assembly.module
		for row := range module.InterfaceImpls(d.token).All() {
			all = append(all, d.resolveInterface(module.InterfaceImpl(row).Interface))
		}
		return all
	})
}

// resolveInterface refuses a struct or a type parameter before it reads type arguments, which decides the exception.
func (d *typeDef) resolveInterface(token metadata.Token) *Type {
	a := d.assembly
	if token.Table() == metadata.TableTypeSpec {
		if _, isInstantiation := a.genericOf(token); !isInstantiation {
			d.self.refuse("it attempts to implement a type that is not an interface")
		}
	}
	declared := a.uninstantiated(token, Generics{})
	if !declared.IsValueType() {
		declared = a.Type(token, d.self.Generics())
	}
	if !declared.IsInterface() {
		d.self.refusef("it attempts to implement '%s', which is not an interface", declared)
	}
	return declared
}

// isGrowing reports whether d is the global type of a dynamic module, which owns dynamic methods before it is finished.
func (d *typeDef) isGrowing() bool {
	return d.token == metadata.GlobalType && !d.assembly.module.IsFinished(d.token)
}

func (d *typeDef) methodRows() metadata.List {
	if d.isGrowing() {
		return metadata.List{}
	}
	return d.methodList.get(func() metadata.List {
		d.checkCreated()
		return d.assembly.module.Methods(d.token)
	})
}

// method reads a row only when it is asked for, since a program uses few of a large type's methods.
func (d *typeDef) method(index int) *methodDef {
	a := d.assembly
	token := d.methodRows().At(index)
	m := a.methodDefs.get(token.Row())
	if m == nil {
		row := a.module.MethodNumbers(token)
		if !d.isSound() {
			a.module.MethodDef(token) // It refuses a name or a signature that is outside its heap.
		}
		m = &methodDef{owner: d, index: int32(index), token: token, flags: row.Flags, impl: row.ImplFlags, rva: row.RVA}
		m = a.methodDefs.put(token.Row(), m)
	}
	if m.owner != d || int(m.index) != index {
		panic(a.malformed("method %v is listed twice", token))
	}
	return m
}

func (d *typeDef) methodsNamed(name string) (found []*methodDef) {
	if d.isGrowing() {
		return nil
	}
	hashes := d.nameHashes.get(func() []byte {
		rows := d.methodRows()
		hashes := make([]byte, rows.Len())
		for i := range hashes {
			hashes[i] = nameHash(d.assembly.module.MethodName(rows.At(i)))
		}
		return hashes
	})
	wanted := nameHash(name)
	for index, hash := range hashes {
		if hash == wanted && d.method(index).name() == name {
			found = append(found, d.method(index))
		}
	}
	return found
}

func nameHash(name string) byte {
	if name == "" {
		return 0
	}
	return byte(len(name))*37 + name[0] + name[len(name)/2]*11 + name[len(name)-1]*5
}

// methodsWith returns those that have a flag, without reading the names of the others.
func (d *typeDef) methodsWith(flag metadata.MethodFlags) (found []*methodDef) {
	rows := d.methodRows()
	for index := range rows.Len() {
		if d.assembly.module.MethodFlags(rows.At(index)).Has(flag) {
			found = append(found, d.method(index))
		}
	}
	return found
}

func (d *typeDef) fields() []fieldDef {
	if d.isGrowing() {
		return nil
	}
	return d.fieldList.get(func() []fieldDef {
		d.checkCreated()
		rows := d.assembly.module.Fields(d.token)
		all := make([]fieldDef, rows.Len())
		for i := range all {
			if !d.isSound() {
				d.assembly.module.Field(rows.At(i))
			}
			all[i] = fieldDef{owner: d, index: int32(i), token: rows.At(i), flags: d.assembly.module.FieldFlags(rows.At(i))}
		}
		return all
	})
}

func (d *typeDef) allFields(yield func(*fieldDef) bool) {
	all := d.fields()
	for i := range all {
		if !yield(&all[i]) {
			return
		}
	}
}

func (d *typeDef) hasExplicitLayout() bool { return d.flags.Layout() == metadata.TypeExplicitLayout }
func (d *typeDef) hasSequentialLayout() bool {
	return d.flags.Layout() == metadata.TypeSequentialLayout
}

func (d *typeDef) classLayout() (pack int, size mem.Size) {
	row, _ := d.assembly.module.ClassLayoutOf(d.token)
	return int(row.PackingSize), mem.Size(row.Size)
}

func (d *typeDef) inlineArrayLength() (int, bool) {
	if d.self.kind != ValueType {
		return 0, false
	}
	attribute, ok := d.assembly.module.FindAttribute(d.token, "System.Runtime.CompilerServices", "InlineArrayAttribute")
	if !ok {
		return 0, false
	}
	r := metadata.NewBlobReader(attribute.Value)
	r.Uint16()
	return int(int32(r.Uint32())), true
}

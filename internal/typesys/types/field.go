package types

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A fieldDef is what all instantiations of a field share. As a method's, its name and signature stay in the metadata.
type fieldDef struct {
	owner *typeDef
	index int32
	token metadata.Token
	flags metadata.FieldFlags

	isThreadStatic lazyBool
}

func (f *fieldDef) name() string { return f.owner.assembly.module.Name(f.token) }
func (f *fieldDef) blob() []byte { return f.owner.assembly.module.Signature(f.token) }

// on returns f as a member of an instantiation of its owner.
func (f *fieldDef) on(owner *Type) *Field { return owner.field(int(f.index)) }

func (f *fieldDef) isStatic() bool { return f.flags.Has(metadata.FieldStatic) }

func (f *fieldDef) explicitOffset() (mem.Offset, bool) {
	offset, ok := f.owner.assembly.module.FieldOffset(f.token)
	return mem.Offset(offset), ok
}

// kind returns how the field is stored, if its signature alone says so.
func (f *fieldDef) kind() (Kind, bool) {
	r := metadata.NewBlobReader(f.blob())
	r.Byte()
	for {
		switch element := metadata.ElementType(r.Byte()); element {
		case metadata.ElementModOpt, metadata.ElementModReq:
			r.TypeToken()
		case metadata.ElementGenericInst:
		case metadata.ElementString, metadata.ElementObject, metadata.ElementClass, metadata.ElementArray, metadata.ElementSZArray:
			return Class, true
		case metadata.ElementPtr, metadata.ElementFnPtr, metadata.ElementByRef:
			return Kind(element), true
		default:
			return Kind(element), Kind(element).IsPrimitive()
		}
	}
}

// A Field is a field of one particular type.
type Field struct {
	def   *fieldDef
	owner *Type
	id    FieldID
	index int32 // that of def

	fieldType atomic.Pointer[Type]
}

// ID returns f's number in its universe.
func (f *Field) ID() FieldID { return f.id }

// Name returns f's simple name.
func (f *Field) Name() string { return f.def.name() }

// Owner returns the type that declares f.
func (f *Field) Owner() *Type { return f.owner }

// Token returns f's Field row.
func (f *Field) Token() metadata.Token { return f.def.token }

// Flags returns f's attributes.
func (f *Field) Flags() metadata.FieldFlags { return f.def.flags }

// SignatureBlob returns f's signature as metadata spells it.
func (f *Field) SignatureBlob() []byte { return f.def.blob() }

// On returns f as a member of another instantiation of its owner.
func (f *Field) On(owner *Type) *Field { return f.def.on(owner) }

// IsStatic reports whether f belongs to its type and not to an instance.
func (f *Field) IsStatic() bool { return f.def.isStatic() }

// IsThreadStatic reports whether each thread has its own f.
func (f *Field) IsThreadStatic() bool {
	return f.IsStatic() && f.def.isThreadStatic.get(func() bool {
		return f.def.owner.assembly.hasAttribute(f.def.token, "System", "ThreadStaticAttribute")
	})
}

// Type returns the type of f's values.
func (f *Field) Type() *Type {
	if t := f.fieldType.Load(); t != nil {
		return t
	}
	return publish(&f.fieldType, f.def.owner.assembly.FieldType(f.def.blob(), f.owner.Generics()))
}

// Offset returns where an instance field lies in its owner's instance data.
func (f *Field) Offset() mem.Offset {
	if f.owner.kind.IsPrimitive() {
		return 0
	}
	return f.owner.Layout().offsets[f.def.index]
}

// Data returns the bytes of a field that has them in the image, or nil. They may be written.
func (f *Field) Data() []byte {
	if !f.def.flags.Has(metadata.FieldHasRVA) {
		return nil
	}
	a := f.def.owner.assembly
	rva, _ := a.module.FieldRVA(f.def.token)
	data := must(a.module.DataAt(rva))
	size := f.Type().Size()
	if len(data) < int(size) {
		panic(a.malformed("the data of field '%s' is cut off", f.def.name()))
	}
	a.module.AllowWrites(data[:size])
	return data[:size]
}

// ScalarKind returns how f is stored, if it is known to be no struct without loading its type. Every reference is Class.
func (f *Field) ScalarKind() (Kind, bool) { return f.def.kind() }

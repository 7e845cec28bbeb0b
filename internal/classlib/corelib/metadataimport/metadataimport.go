// Package metadataimport reads rows of metadata for CoreLib's MetadataImport.
package metadataimport

import (
	"bytes"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	names   *qcall.Names
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{metadataFunctions}}

// Functions returns those that CoreLib calls.
func Functions() binding.Set {
	names := new(qcall.Names)
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, names} })
}

// A status is an HRESULT. A malformed row throws, so it is always zero, for success.

type status int32

// A constArray is CoreLib's view of a blob.
type constArray struct {
	length int32
	data   mem.Addr
}

type token = metadata.Token

func viewOf(blob []byte) constArray { return constArray{int32(len(blob)), mem.AddrOf(blob)} }

func (c call) module(scope qcall.AssemblyHandle) *metadata.Module {
	return scope.Resolve(c.thread.Types).Module()
}

// row binds the reading of one value from a row.
func row[R any](read func(m *metadata.Module, t token) R) binding.Function[call] {
	return binding.Func3(func(c call, scope qcall.AssemblyHandle, t token, result mem.Ptr[R]) status {
		result.Set(read(c.module(scope), t))
		return 0
	})
}

// row2 binds the reading of two.
func row2[A, B any](read func(m *metadata.Module, t token) (A, B)) binding.Function[call] {
	return binding.Func4(func(c call, scope qcall.AssemblyHandle, t token, a mem.Ptr[A], b mem.Ptr[B]) status {
		*a.At(), *b.At() = read(c.module(scope), t)
		return 0
	})
}

// row3 binds the reading of three.
func row3[A, B, C any](read func(m *metadata.Module, t token) (A, B, C)) binding.Function[call] {
	return binding.Func5(func(c call, scope qcall.AssemblyHandle, t token, first mem.Ptr[A], second mem.Ptr[B], third mem.Ptr[C]) status {
		*first.At(), *second.At(), *third.At() = read(c.module(scope), t)
		return 0
	})
}

func metadataFunctions() table {
	type module = *metadata.Module
	name := mem.AddrOfString
	return table{
		"MetadataImport::GetMetadataImport": binding.Func1(func(c call, m vm.Object) qcall.AssemblyHandle {
			return mem.Load[qcall.AssemblyHandle](c.objects.Field(m, contract.RuntimeModuleHandle))
		}),
		"MetadataImport::IsValidToken": binding.Func2(func(c call, scope qcall.AssemblyHandle, t token) bool {
			return c.module(scope).Contains(t)
		}),
		"MetadataImport::GetScopeProps": binding.Func2(func(c call, scope qcall.AssemblyHandle, result mem.Ptr[metadata.GUID]) status {
			result.Set(c.module(scope).ModuleDef().MVID)
			return 0
		}),
		"MetadataImport_Enum": binding.Proc6(call.enumerateRows),

		"MetadataImport::GetName":        row(func(m module, t token) mem.Addr { return name(m.Name(t)) }),
		"MetadataImport::GetNamespace":   row(func(m module, t token) mem.Addr { return name(m.TypeDef(t).Namespace) }),
		"MetadataImport::GetParentToken": row(parentOf),

		"MetadataImport::GetFieldDefProps":     row(func(m module, t token) int32 { return int32(m.Field(t).Flags) }),
		"MetadataImport::GetGenericParamProps": row(func(m module, t token) int32 { return int32(m.GenericParam(t).Flags) }),
		"MetadataImport::GetFieldMarshal":      row(func(m module, t token) constArray { return viewOf(m.MarshalOf(t)) }),
		"MetadataImport::GetMemberRefProps":    row(func(m module, t token) constArray { return viewOf(m.MemberRef(t).Signature) }),
		"MetadataImport::GetSigOfFieldDef":     row(func(m module, t token) constArray { return viewOf(m.Field(t).Signature) }),
		"MetadataImport::GetSigOfMethodDef":    row(func(m module, t token) constArray { return viewOf(m.MethodDef(t).Signature) }),
		"MetadataImport::GetSignatureFromToken": row(func(m module, t token) constArray {
			switch t.Table() {
			case metadata.TableTypeSpec:
				return viewOf(m.TypeSpec(t))
			case metadata.TableMethodDef:
				return viewOf(m.MethodDef(t).Signature)
			case metadata.TableField:
				return viewOf(m.Field(t).Signature)
			}
			return viewOf(m.StandAloneSig(t))
		}),
		"MetadataImport::GetClassLayout": row2(func(m module, t token) (int32, uint32) {
			layout, _ := m.ClassLayoutOf(t)
			return int32(layout.PackingSize), layout.Size
		}),
		"MetadataImport::GetCustomAttributeProps": row2(func(m module, t token) (token, constArray) {
			return m.CustomAttribute(t).Constructor, viewOf(m.CustomAttribute(t).Value)
		}),
		"MetadataImport::GetEventProps": row2(func(m module, t token) (mem.Addr, int32) {
			return name(m.Event(t).Name), int32(m.Event(t).Flags)
		}),
		"MetadataImport::GetParamDefProps": row2(func(m module, t token) (int32, int32) {
			return int32(m.Param(t).Sequence), int32(m.Param(t).Flags)
		}),
		"MetadataImport::GetUserString": row2(func(m module, t token) (mem.Addr, int32) {
			return mem.AddrOf(m.UserString(t)), int32(m.UserString(t).Len())
		}),
		"MetadataImport::GetPropertyProps": row3(func(m module, t token) (mem.Addr, int32, constArray) {
			p := m.Property(t)
			return name(p.Name), int32(p.Flags), viewOf(p.Signature)
		}),
		"MetadataImport::GetPInvokeMap": row3(func(m module, t token) (int32, mem.Addr, mem.Addr) {
			imported, _ := m.ImplMapOf(t)
			return int32(imported.Flags), name(imported.ImportName), name(m.ModuleRef(imported.Scope))
		}),
		"MetadataImport::GetFieldOffset":  binding.Func5(call.fieldOffset),
		"MetadataImport::GetDefaultValue": binding.Func6(call.defaultValue),
		"MetadataImport_GetMarshalAs":     binding.Func14(marshalAs),
		"MdUtf8String_EqualsCaseInsensitive": binding.Func3(func(_ call, a, b mem.Ptr[byte], size int32) qcall.Bool {
			return qcall.BoolOf(bytes.EqualFold(a.Slice(size), b.Slice(size)))
		}),
	}
}

func (c call) fieldOffset(scope qcall.AssemblyHandle, _, field token, offset mem.Ptr[uint32], found mem.Ptr[bool]) status {
	*offset.At(), *found.At() = c.module(scope).FieldOffset(field)
	return 0
}

func parentOf(m *metadata.Module, t token) token {
	switch t.Table() {
	case metadata.TableTypeDef:
		return m.EnclosingType(t) | metadata.TableTypeDef.Token(0)
	case metadata.TableGenericParam:
		return m.GenericParam(t).Owner
	case metadata.TableMemberRef:
		return m.MemberRef(t).Parent
	case metadata.TableMethodSpec:
		return m.MethodSpec(t).Method
	case metadata.TableCustomAttribute:
		return m.CustomAttribute(t).Parent
	}
	return m.Owner(t)
}

func (c call) enumerateRows(scope qcall.AssemblyHandle, kind, parent token, count mem.Ptr[int32], small mem.Ptr[token], large qcall.Slot) {
	m := c.module(scope)
	var rows []token
	table := kind.Table()
	switch {
	case table == metadata.TableExportedType:
		rows = slices.Collect(m.Rows(table).All())
	case parent.IsNil():
	case table == metadata.TableMethodDef && parent.Table() != metadata.TableTypeDef:
		for accessor := range m.Accessors(parent).All() {
			rows = append(rows, m.MethodSemantics(accessor).Method, token(m.MethodSemantics(accessor).Semantics))
		}
	default:
		rows = slices.Collect(map[metadata.Table]func(token) metadata.List{
			metadata.TableTypeDef: m.NestedTypes, metadata.TableField: m.Fields, metadata.TableMethodDef: m.Methods,
			metadata.TableParam: m.Params, metadata.TableEvent: m.Events, metadata.TableProperty: m.Properties,
			metadata.TableCustomAttribute: m.CustomAttributes, metadata.TableGenericParam: m.GenericParams,
		}[table](parent).All())
	}
	if copy(small.Slice(count.Get()), rows) < len(rows) {
		large.Set(c.objects, vm.VectorOf(c.thread, c.thread.Types.Core.Int32, rows))
	}
	count.Set(int32(len(rows)))
}

func (c call) defaultValue(
	scope qcall.AssemblyHandle, t token, value mem.Ptr[[8]byte], text mem.Ptr[mem.Addr], length, element mem.Ptr[int32],
) status {
	constant, ok := c.module(scope).ConstantOf(t)
	if !ok {
		constant.Type = metadata.ElementVoid
	}
	element.Set(int32(constant.Type))
	length.Set(int32(len(constant.Value)))
	value.Set([8]byte{})
	text.Set(0)
	if constant.Type == metadata.ElementString {
		text.Set(mem.Addr(c.names.Get(c.thread, "")))
		length.Set(int32(len(constant.Value) / 2))
		if len(constant.Value) > 0 {
			text.Set(mem.AddrOf(constant.Value))
		}
	} else {
		copy(value.At()[:], constant.Value)
	}
	return 0
}

// marshalAs leaves out the element types of a SAFEARRAY, as .NET does where there is no COM.
func marshalAs(
	_ call, blob mem.Ptr[byte], size int32, native, _ mem.Ptr[int32], _ mem.Ptr[mem.Addr],
	_, element, sizeParam, sizeConst mem.Ptr[int32], marshaler mem.Ptr[mem.Addr], marshalerSize mem.Ptr[int32],
	cookie mem.Ptr[mem.Addr], cookieSize, _ mem.Ptr[int32],
) qcall.Bool {
	spec := metadata.ParseMarshalSpec(blob.Slice(size))
	native.Set(int32(spec.Native))
	element.Set(int32(spec.Element))
	sizeParam.Set(int32(max(spec.SizeParam, 0)))
	sizeConst.Set(int32(spec.Count))
	if spec.Native == metadata.NativeCustom {
		marshaler.Set(mem.AddrOfString(spec.Marshaler))
		marshalerSize.Set(int32(len(spec.Marshaler)))
		cookie.Set(mem.AddrOfString(spec.Cookie))
		cookieSize.Set(int32(len(spec.Cookie)))
	}
	return 1
}

package emit

import (
	"cmp"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

type (
	cell     = metadata.Cell
	token    = metadata.Token
	bytesPtr = mem.Ptr[byte]
)

// exceptionHandler is CoreLib's description of a clause.
type exceptionHandler struct {
	class                                                   token
	tryStart, tryEnd, filterStart, handlerStart, handlerEnd uint32
	kind                                                    il.ClauseKind
}

// The columns that are set after their row is added.
const (
	typeExtends     = 3
	methodRVA       = 0
	methodImplFlags = 1
	methodFlags     = 2
	memberFlags     = 0
)

// The flags that only the runtime sets.
const (
	reservedFieldFlags    = 0x9500
	reservedMethodFlags   = 0xD000
	reservedParamFlags    = 0xF000
	reservedPropertyFlags = 0xF400
	reservedEventFlags    = 0x0400
)

// builder returns that of a module, for adding to it.
func (c call) builder(module qcall.Assembly) *metadata.Builder {
	c.thread.Memory.RefuseIfOverdrawn()
	return c.assemblyOf(module).Module().Builder()
}

func definitionFunctions() table {
	return table{
		"AppDomain_CreateDynamicAssembly": binding.Proc5(call.createDynamicAssembly),
		"TypeBuilder_DefineType":          binding.Func6(call.defineType),
		"TypeBuilder_DefineGenericParam":  binding.Func6(call.defineGenericParam),
		"TypeBuilder_SetParentType": binding.Proc3(func(c call, module qcall.Assembly, t, base token) {
			c.builder(module).Set(t, typeExtends, cell(base))
		}),
		"TypeBuilder_AddInterfaceImpl": binding.Proc3(func(c call, module qcall.Assembly, t, iface token) {
			c.builder(module).Add(metadata.TableInterfaceImpl, cell(t), cell(iface))
		}),
		"TypeBuilder_SetClassLayout": binding.Proc4(func(c call, module qcall.Assembly, t token, packing, size int32) {
			c.builder(module).Put(metadata.TableClassLayout, cell(packing), cell(size), cell(t))
		}),
		"TypeBuilder_TermCreateClass": binding.Proc3(func(c call, module qcall.Assembly, t token, result qcall.Slot) {
			t = ownerOrGlobal(t)
			c.builder(module).Finish(t)
			result.SetType(c.thread, c.assemblyOf(module).Type(t, types.Generics{}))
		}),

		"TypeBuilder_DefineField": binding.Func6(call.defineField),
		"TypeBuilder_SetFieldLayoutOffset": binding.Proc3(func(c call, module qcall.Assembly, field token, offset int32) {
			if offset < 0 {
				panic(vm.Fail(contract.ArgumentException))
			}
			c.builder(module).Put(metadata.TableFieldLayout, cell(offset), cell(field))
		}),
		"ModuleBuilder_SetFieldRVAContent": binding.Proc4(func(c call, module qcall.Assembly, field token, data bytesPtr, size int32) {
			b := c.builder(module)
			content := make([]byte, size)
			if data != 0 {
				copy(content, data.Slice(size))
			}
			b.Put(metadata.TableFieldRVA, b.Data(content), cell(field))
			b.Set(field, memberFlags, cell(b.Field(field).Flags|metadata.FieldHasRVA))
		}),
		"TypeBuilder_SetConstantValue": binding.Proc4(call.setConstant),

		"TypeBuilder_DefineMethod": binding.Func6(call.defineMethod),
		"TypeBuilder_SetMethodImpl": binding.Proc3(func(c call, module qcall.Assembly, m token, flags int32) {
			c.builder(module).Set(m, methodImplFlags, cell(flags))
		}),
		"TypeBuilder_SetMethodIL":  binding.Proc12(call.setMethodBody),
		"TypeBuilder_SetParamInfo": binding.Func5(call.setParamInfo),
		"TypeBuilder_SetPInvokeData": binding.Proc5(func(c call, module qcall.Assembly, library, entry qcall.UTF16, m token, flags int32) {
			b := c.builder(module)
			scope := b.Add(metadata.TableModuleRef, b.String(library.String()))
			b.Put(metadata.TableImplMap, cell(flags), cell(m), b.String(entry.String()), cell(scope))
		}),
		"TypeBuilder_DefineMethodImpl": binding.Proc4(func(c call, module qcall.Assembly, t, body, declaration token) {
			c.builder(module).Add(metadata.TableMethodImpl, cell(t), cell(body), cell(declaration))
		}),
		"TypeBuilder_DefineProperty":        binding.Func6(call.defineProperty),
		"TypeBuilder_DefineEvent":           binding.Func5(call.defineEvent),
		"TypeBuilder_DefineMethodSemantics": binding.Proc4(call.defineMethodSemantics),
		"TypeBuilder_DefineCustomAttribute": binding.Proc5(call.defineCustomAttribute),
	}
}

func (c call) defineGenericParam(module qcall.Assembly, name qcall.UTF16, owner token, flags, index int32, constraints mem.Addr) token {
	b := c.builder(module)
	param := b.Add(metadata.TableGenericParam, cell(index), cell(flags), cell(owner), b.String(name.String()))
	for _, constraint := range mem.Terminated[token](constraints) {
		b.Add(metadata.TableGenericParamConstraint, cell(param), cell(constraint))
	}
	return param
}

func (c call) defineField(module qcall.Assembly, owner token, name qcall.UTF16, sig bytesPtr, size int32, flags metadata.FieldFlags) token {
	b := c.builder(module)
	flags &^= reservedFieldFlags
	if name.String() == "value__" {
		flags |= metadata.FieldSpecialName | metadata.FieldRuntimeSpecialName
	}
	return b.AddMember(ownerOrGlobal(owner), metadata.TableField, cell(flags), b.String(name.String()), b.Blob(sig.Slice(size)))
}

func (c call) defineMethod(
	module qcall.Assembly, owner token, name qcall.UTF16, sig bytesPtr, size int32, flags metadata.MethodFlags,
) token {
	b := c.builder(module)
	flags &^= reservedMethodFlags
	if name.String() == ".ctor" || name.String() == ".cctor" {
		flags |= metadata.MethodSpecialName | metadata.MethodRuntimeSpecialName
	}
	return b.AddMember(ownerOrGlobal(owner), metadata.TableMethodDef, 0, 0, cell(flags), b.String(name.String()), b.Blob(sig.Slice(size)))
}

func (c call) setParamInfo(module qcall.Assembly, m token, sequence, flags int32, name qcall.UTF16) token {
	b := c.builder(module)
	// A parameter that is defined again starts anew, with no constant and no attributes.
	for param := range b.Params(m).All() {
		if b.Param(param).Sequence == int(sequence) {
			b.RemoveMember(param)
		}
	}
	return b.AddMember(m, metadata.TableParam, cell(flags&^reservedParamFlags), cell(sequence), b.String(name.String()))
}

func (c call) defineProperty(module qcall.Assembly, owner token, name qcall.UTF16, flags int32, sig bytesPtr, size int32) token {
	b := c.builder(module)
	flags &^= reservedPropertyFlags
	return b.AddMember(owner, metadata.TableProperty, cell(flags), b.String(name.String()), b.Blob(sig.Slice(size)))
}

func (c call) defineEvent(module qcall.Assembly, owner token, name qcall.UTF16, flags int32, class token) token {
	b := c.builder(module)
	// All ones mean that no flags are given.
	return b.AddMember(owner, metadata.TableEvent, cell(max(flags, 0)&^reservedEventFlags), b.String(name.String()), cell(class))
}

func (c call) defineMethodSemantics(module qcall.Assembly, association token, semantics int32, m token) {
	c.builder(module).Add(metadata.TableMethodSemantics, cell(semantics), cell(m), cell(association))
}

func (c call) defineCustomAttribute(module qcall.Assembly, parent, constructor token, value bytesPtr, size int32) {
	b := c.builder(module)
	if !applyPseudoAttribute(b, parent, constructor, value.Slice(size)) {
		b.Add(metadata.TableCustomAttribute, cell(parent), cell(constructor), b.Blob(value.Slice(size)))
	}
}

func ownerOrGlobal(owner token) token {
	if owner.IsNil() {
		return metadata.GlobalType
	}
	return owner
}

// A builderAccess is a System.Reflection.Emit.AssemblyBuilderAccess.
type builderAccess int32

const runAndCollect builderAccess = 9

func (c call) createDynamicAssembly(
	contextObject qcall.Slot, parts mem.Ptr[loader.NameParts], hashAlgorithm uint32, access builderAccess, result qcall.Slot,
) {
	name := parts.Get().AssemblyName()
	if name.Name == "" {
		panic(qcall.Fail(c.thread, contract.ArgumentException, contract.MsgArgumentNullAssemblyNameName))
	}
	for i, part := range name.Version {
		if part == metadata.AnyVersionPart {
			name.Version[i] = 0
		}
	}
	context := loader.ContextOf(c.thread, contextObject.Get(c.objects))
	if access == runAndCollect {
		context = vm.NewLifetime(c.thread, context)
	}
	b, err := metadata.NewBuilder(name, cmp.Or(hashAlgorithm, metadata.DefaultHashAlgorithm))
	if err != nil {
		panic(vm.Failf(contract.OutOfMemoryException, "%v", err))
	}
	loaderHeap := c.thread.Runtime.LoaderHeap
	b.Charge = func(size mem.Size) { loaderHeap.ChargeWith(context, size) }
	c.loader.Requested(c.thread, func() *types.Assembly {
		a := context.AddDynamic(b.Module)
		b.Charge(metadata.BuilderCost)
		result.Set(c.objects, c.loader.AssemblyObject(c.thread, a))
		return a
	})
}

func (c call) defineType(module qcall.Assembly, fullName qcall.UTF16, base token, flags int32, enclosing token, interfaces mem.Addr) token {
	b := c.builder(module)
	namespace, name := types.SplitName(fullName.String())
	t := b.Add(metadata.TableTypeDef, cell(flags), b.String(name), b.String(namespace), cell(base))
	if !enclosing.IsNil() {
		b.Add(metadata.TableNestedClass, cell(t), cell(enclosing))
	}
	for _, iface := range mem.Terminated[token](interfaces) {
		b.Add(metadata.TableInterfaceImpl, cell(t), cell(iface))
	}
	return t
}

func (c call) setConstant(module qcall.Assembly, parent token, element int32, value mem.Addr) {
	b := c.builder(module)
	kind := metadata.ElementType(element)
	data := make([]byte, 4) // a null reference
	if kind == metadata.ElementString {
		data = value.Bytes(mem.Size(2 * len(mem.Terminated[uint16](value))))
	} else if kind.FixedSize() > 0 {
		data = value.Bytes(mem.Size(kind.FixedSize()))
	}
	b.Put(metadata.TableConstant, cell(kind), cell(parent), b.Blob(data))
	switch parent.Table() {
	case metadata.TableField:
		b.Set(parent, memberFlags, cell(b.Field(parent).Flags|metadata.FieldHasDefault))
	case metadata.TableParam:
		b.Set(parent, memberFlags, cell(b.Param(parent).Flags|metadata.ParamHasDefault))
	default:
		b.Set(parent, memberFlags, cell(b.Property(parent).Flags|metadata.PropertyHasDefault))
	}
}

func (c call) setMethodBody(
	module qcall.Assembly, m token, initLocals qcall.Bool, code bytesPtr, codeSize int32, locals bytesPtr,
	localsSize, maxStack int32, handlers mem.Ptr[exceptionHandler], handlerCount int32, _ mem.Addr, _ int32,
) {
	if codeSize == 0 {
		return
	}
	b := c.builder(module)
	body := il.Body{Code: code.Slice(codeSize), MaxStack: int(maxStack), InitLocals: initLocals != 0}
	if sig := locals.Slice(localsSize); len(sig) > 1 {
		body.Locals = b.Add(metadata.TableStandAloneSig, b.Blob(sig))
	}
	for _, h := range handlers.Slice(handlerCount) {
		classOrFilter := uint32(h.class)
		if h.kind == il.ClauseFilter {
			classOrFilter = h.filterStart
		}
		clause := il.NewClause(h.kind, h.tryStart, h.tryEnd-h.tryStart, h.handlerStart, h.handlerEnd-h.handlerStart, classOrFilter)
		body.Clauses = append(body.Clauses, clause)
	}
	b.Set(m, methodRVA, b.Data(body.Encode()))
}

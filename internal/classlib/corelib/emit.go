package corelib

import (
	"cmp"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// emitted remembers the references that a dynamic module has, so that each is added once.
type emitted struct {
	mu   sync.Mutex
	rows map[referenceKey]token
}

type referenceKey struct {
	table  metadata.Table
	parent token
	target *types.Assembly
	member token
	text   string
}

type (
	cell     = metadata.Cell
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

func (c call) builder(module assemblyRef) *metadata.Builder {
	return c.assemblyOf(module).Module().Builder()
}

func emitFunctions() table {
	return table{
		"AppDomain_CreateDynamicAssembly": binding.Proc5(call.createDynamicAssembly),
		"TypeBuilder_DefineType":          binding.Func6(call.defineType),
		"TypeBuilder_DefineGenericParam": binding.Func6(func(c call, module assemblyRef, name utf16Text, owner token, flags, index int32, constraints mem.Addr) token {
			b := c.builder(module)
			param := b.Add(metadata.TableGenericParam, cell(index), cell(flags), cell(owner), b.String(name.String()))
			for _, constraint := range mem.Terminated[token](constraints) {
				b.Add(metadata.TableGenericParamConstraint, cell(param), cell(constraint))
			}
			return param
		}),
		"TypeBuilder_SetParentType": binding.Proc3(func(c call, module assemblyRef, t, base token) { c.builder(module).Set(t, typeExtends, cell(base)) }),
		"TypeBuilder_AddInterfaceImpl": binding.Proc3(func(c call, module assemblyRef, t, iface token) {
			c.builder(module).Add(metadata.TableInterfaceImpl, cell(t), cell(iface))
		}),
		"TypeBuilder_SetClassLayout": binding.Proc4(func(c call, module assemblyRef, t token, packing, size int32) {
			c.builder(module).Put(metadata.TableClassLayout, cell(packing), cell(size), cell(t))
		}),
		"TypeBuilder_TermCreateClass": binding.Proc3(func(c call, module assemblyRef, t token, result slot) {
			t = ownerOrGlobal(t)
			c.builder(module).Finish(t)
			c.setType(result, c.assemblyOf(module).Type(t, types.Generics{}))
		}),

		"TypeBuilder_DefineField": binding.Func6(func(c call, module assemblyRef, owner token, name utf16Text,
			sig bytesPtr, size int32, flags metadata.FieldFlags) token {
			b := c.builder(module)
			flags &^= reservedFieldFlags
			if name.String() == "value__" {
				flags |= metadata.FieldSpecialName | metadata.FieldRuntimeSpecialName
			}
			return b.AddMember(ownerOrGlobal(owner), metadata.TableField, cell(flags), b.String(name.String()), b.Blob(sig.Slice(size)))
		}),
		"TypeBuilder_SetFieldLayoutOffset": binding.Proc3(func(c call, module assemblyRef, field token, offset int32) {
			if offset < 0 {
				panic(vm.Fail(contract.ArgumentException))
			}
			c.builder(module).Put(metadata.TableFieldLayout, cell(offset), cell(field))
		}),
		"ModuleBuilder_SetFieldRVAContent": binding.Proc4(func(c call, module assemblyRef, field token, data bytesPtr, size int32) {
			b := c.builder(module)
			content := make([]byte, size)
			if data != 0 {
				copy(content, data.Slice(size))
			}
			b.Put(metadata.TableFieldRVA, b.Data(content), cell(field))
			b.Set(field, memberFlags, cell(b.Field(field).Flags|metadata.FieldHasRVA))
		}),
		"TypeBuilder_SetConstantValue": binding.Proc4(call.setConstant),

		"TypeBuilder_DefineMethod": binding.Func6(func(c call, module assemblyRef, owner token, name utf16Text, sig bytesPtr, size int32, flags metadata.MethodFlags) token {
			b := c.builder(module)
			flags &^= reservedMethodFlags
			if name.String() == ".ctor" || name.String() == ".cctor" {
				flags |= metadata.MethodSpecialName | metadata.MethodRuntimeSpecialName
			}
			return b.AddMember(ownerOrGlobal(owner), metadata.TableMethodDef, 0, 0, cell(flags), b.String(name.String()), b.Blob(sig.Slice(size)))
		}),
		"TypeBuilder_SetMethodImpl": binding.Proc3(func(c call, module assemblyRef, m token, flags int32) {
			c.builder(module).Set(m, methodImplFlags, cell(flags))
		}),
		"TypeBuilder_SetMethodIL": binding.Proc12(call.setMethodBody),
		"TypeBuilder_SetParamInfo": binding.Func5(func(c call, module assemblyRef, m token, sequence, flags int32, name utf16Text) token {
			b := c.builder(module)
			// A parameter that is defined again starts anew, with no constant and no attributes.
			for param := range b.Params(m).All() {
				if b.Param(param).Sequence == int(sequence) {
					b.RemoveMember(param)
				}
			}
			return b.AddMember(m, metadata.TableParam, cell(flags&^reservedParamFlags), cell(sequence), b.String(name.String()))
		}),
		"TypeBuilder_SetPInvokeData": binding.Proc5(func(c call, module assemblyRef, library, entry utf16Text, m token, flags int32) {
			b := c.builder(module)
			scope := b.Add(metadata.TableModuleRef, b.String(library.String()))
			b.Put(metadata.TableImplMap, cell(flags), cell(m), b.String(entry.String()), cell(scope))
		}),
		"TypeBuilder_DefineMethodImpl": binding.Proc4(func(c call, module assemblyRef, t, body, declaration token) {
			c.builder(module).Add(metadata.TableMethodImpl, cell(t), cell(body), cell(declaration))
		}),
		"TypeBuilder_DefineProperty": binding.Func6(func(c call, module assemblyRef, owner token, name utf16Text, flags int32, sig bytesPtr, size int32) token {
			b := c.builder(module)
			flags &^= reservedPropertyFlags
			return b.AddMember(owner, metadata.TableProperty, cell(flags), b.String(name.String()), b.Blob(sig.Slice(size)))
		}),
		"TypeBuilder_DefineEvent": binding.Func5(func(c call, module assemblyRef, owner token, name utf16Text, flags int32, class token) token {
			b := c.builder(module)
			// All ones mean that no flags are given.
			return b.AddMember(owner, metadata.TableEvent, cell(max(flags, 0)&^reservedEventFlags), b.String(name.String()), cell(class))
		}),
		"TypeBuilder_DefineMethodSemantics": binding.Proc4(func(c call, module assemblyRef, association token, semantics int32, m token) {
			c.builder(module).Add(metadata.TableMethodSemantics, cell(semantics), cell(m), cell(association))
		}),
		"TypeBuilder_DefineCustomAttribute": binding.Proc5(func(c call, module assemblyRef, parent, constructor token, value bytesPtr, size int32) {
			b := c.builder(module)
			if !applyPseudoAttribute(b, parent, constructor, value.Slice(size)) {
				b.Add(metadata.TableCustomAttribute, cell(parent), cell(constructor), b.Blob(value.Slice(size)))
			}
		}),

		"TypeBuilder_GetTokenFromSig":        blobRow(metadata.TableStandAloneSig),
		"ModuleBuilder_GetTokenFromTypeSpec": blobRow(metadata.TableTypeSpec),
		"TypeBuilder_DefineMethodSpec": binding.Func4(func(c call, module assemblyRef, m token, sig bytesPtr, size int32) token {
			b := c.builder(module)
			return b.Add(metadata.TableMethodSpec, cell(m), b.Blob(sig.Slice(size)))
		}),
		"ModuleBuilder_GetStringConstant": binding.Func3(func(c call, module assemblyRef, text bytesPtr, length int32) token {
			key := referenceKey{table: metadata.TableUserString, text: string(text.Slice(2 * length))}
			return c.reference(module, key, func(b *metadata.Builder) token { return b.Literal(text.Slice(2 * length)) })
		}),
		"ModuleBuilder_GetTypeRef":                binding.Func4(call.typeReference),
		"ModuleBuilder_GetMemberRefFromSignature": binding.Func5(call.memberBySignature),
		"ModuleBuilder_GetArrayMethodToken":       binding.Func5(call.memberBySignature),
		"ModuleBuilder_GetMemberRef": binding.Func4(func(c call, module, target assemblyRef, parent, member token) token {
			return c.memberReference(module, parent, c.assemblyOf(target), member)
		}),
		"ModuleBuilder_GetMemberRefOfFieldInfo": binding.Func4(func(c call, module assemblyRef, parent token, owner typeRef, field token) token {
			return c.memberReference(module, parent, c.typeOf(owner).Assembly(), field)
		}),
		"ModuleBuilder_GetMemberRefOfMethodInfo": binding.Func3(func(c call, module assemblyRef, parent token, m vm.MethodHandle) token {
			return c.memberReference(module, parent, c.Thread.Handles.MethodFor(m).Assembly(), c.Thread.Handles.MethodFor(m).Token())
		}),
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

// noteReference keeps what a dynamic module refers to alive for as long as the module is.
func (c call) noteReference(module assemblyRef, target *types.Assembly) {
	context := c.assemblyOf(module).Context()
	if target.Context().IsCollectible() && !context.IsCollectible() {
		panic(vm.Failf(contract.NotSupportedException, "A non-collectible assembly may not reference a collectible assembly."))
	}
	c.Thread.Runtime.LoaderHeap.DependOn(context, target.Context())
}

func (c call) createDynamicAssembly(contextObject slot, parts mem.Ptr[nameParts], hashAlgorithm uint32, access builderAccess, result slot) {
	name := parts.Get().assemblyName()
	if name.Name == "" {
		panic(c.failure(contract.ArgumentException, contract.MsgArgumentNullAssemblyNameName))
	}
	for i, part := range name.Version {
		if part == metadata.AnyVersionPart {
			name.Version[i] = 0
		}
	}
	const sha1 = 0x8004
	context := c.contextOfObject(c.get(contextObject))
	if access == runAndCollect {
		context = vm.NewLifetime(c.Thread, context)
	}
	b, err := metadata.NewBuilder(name, cmp.Or(hashAlgorithm, sha1))
	if err != nil {
		panic(vm.Failf(contract.OutOfMemoryException, "%v", err))
	}
	a := context.AddDynamic(b.Module)
	// The builder's tables each take a page of their own.
	const builderCost = 128 << 10
	c.Thread.Runtime.LoaderHeap.ChargeWith(a.Context(), builderCost)
	c.stateOf(a).emitted = &emitted{rows: map[referenceKey]token{}}
	c.set(result, c.assemblyObject(a))
	c.AnnounceLoads(c.Thread)
}

func (c call) defineType(module assemblyRef, fullName utf16Text, base token, flags int32, enclosing token, interfaces mem.Addr) token {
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

func (c call) setConstant(module assemblyRef, parent token, element int32, value mem.Addr) {
	b := c.builder(module)
	kind := metadata.ElementType(element)
	data := make([]byte, 4) // a null reference
	if kind == metadata.ElementString {
		data = value.Bytes(2 * len(mem.Terminated[uint16](value)))
	} else if kind.FixedSize() > 0 {
		data = value.Bytes(kind.FixedSize())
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

func (c call) setMethodBody(module assemblyRef, m token, initLocals flag, code bytesPtr, codeSize int32, locals bytesPtr, localsSize, maxStack int32,
	handlers mem.Ptr[exceptionHandler], handlerCount int32, _ mem.Addr, _ int32) {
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
		body.Clauses = append(body.Clauses, il.NewClause(h.kind, h.tryStart, h.tryEnd-h.tryStart, h.handlerStart, h.handlerEnd-h.handlerStart, classOrFilter))
	}
	b.Set(m, methodRVA, b.Data(body.Encode()))
}

// reference returns the row for a key, which it adds if it is new.
func (c call) reference(module assemblyRef, key referenceKey, add func(*metadata.Builder) token) token {
	e := c.stateOf(c.assemblyOf(module)).emitted
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.rows[key] == 0 {
		e.rows[key] = add(c.builder(module))
	}
	return e.rows[key]
}

func blobRow(table metadata.Table) binding.Function[call] {
	return binding.Func3(func(c call, module assemblyRef, sig bytesPtr, size int32) token {
		return c.reference(module, referenceKey{table: table, text: string(sig.Slice(size))}, func(b *metadata.Builder) token {
			return b.Add(table, b.Blob(sig.Slice(size)))
		})
	})
}

func (c call) typeReference(module assemblyRef, fullName utf16Text, targetModule assemblyRef, scope token) token {
	target := c.assemblyOf(targetModule)
	c.noteReference(module, target)
	if scope.IsNil() {
		scope = c.reference(module, referenceKey{table: metadata.TableAssemblyRef, target: target}, func(b *metadata.Builder) token {
			name := target.Name()
			row := b.Add(metadata.TableAssemblyRef, cell(name.Version[0]), cell(name.Version[1]), cell(name.Version[2]), cell(name.Version[3]),
				0, b.Blob([]byte(name.PublicKeyToken)), b.String(name.Name), b.String(name.Culture))
			c.assemblyOf(module).Bind(row, target)
			return row
		})
	}
	return c.reference(module, referenceKey{table: metadata.TableTypeRef, parent: scope, text: fullName.String()}, func(b *metadata.Builder) token {
		namespace, name := types.SplitName(types.Unescape(fullName.String()))
		return b.Add(metadata.TableTypeRef, cell(scope), b.String(name), b.String(namespace))
	})
}

func (c call) memberBySignature(module assemblyRef, parent token, name utf16Text, sig bytesPtr, size int32) token {
	key := referenceKey{table: metadata.TableMemberRef, parent: parent, text: name.String() + "\x00" + string(sig.Slice(size))}
	return c.reference(module, key, func(b *metadata.Builder) token {
		return b.Add(metadata.TableMemberRef, cell(parent), b.String(name.String()), b.Blob(sig.Slice(size)))
	})
}

// memberReference binds the row to its definition. The signature is copied as it is, with the other module's tokens.
func (c call) memberReference(module assemblyRef, parent token, target *types.Assembly, member token) token {
	c.noteReference(module, target)
	return c.reference(module, referenceKey{table: metadata.TableMemberRef, parent: parent, target: target, member: member}, func(b *metadata.Builder) token {
		var sig []byte
		if member.Table() == metadata.TableField {
			sig = target.Module().Field(member).Signature
		} else {
			sig = target.Module().MethodDef(member).Signature
		}
		row := b.Add(metadata.TableMemberRef, cell(parent), b.String(target.Module().Name(member)), b.Blob(sig))
		c.assemblyOf(module).BindMember(row, target, member)
		return row
	})
}

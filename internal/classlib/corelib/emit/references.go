package emit

import (
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// references remembers the rows by which a dynamic module refers to things, so that each is added once.
type references struct {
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

func referenceFunctions() table {
	return table{
		"TypeBuilder_GetTokenFromSig":        blobRow(metadata.TableStandAloneSig),
		"ModuleBuilder_GetTokenFromTypeSpec": blobRow(metadata.TableTypeSpec),
		"TypeBuilder_DefineMethodSpec": binding.Func4(func(c call, module qcall.Assembly, m token, sig bytesPtr, size int32) token {
			b := c.builder(module)
			return b.Add(metadata.TableMethodSpec, cell(m), b.Blob(sig.Slice(size)))
		}),
		"ModuleBuilder_GetStringConstant": binding.Func3(func(c call, module qcall.Assembly, text bytesPtr, length int32) token {
			key := referenceKey{table: metadata.TableUserString, text: string(text.Slice(2 * length))}
			return c.reference(module, key, func(b *metadata.Builder) token { return b.Literal(text.Slice(2 * length)) })
		}),
		"ModuleBuilder_GetTypeRef":                binding.Func4(call.typeReference),
		"ModuleBuilder_GetMemberRefFromSignature": binding.Func5(call.memberBySignature),
		"ModuleBuilder_GetArrayMethodToken":       binding.Func5(call.memberBySignature),
		"ModuleBuilder_GetMemberRef": binding.Func4(func(c call, module, target qcall.Assembly, parent, member token) token {
			return c.memberReference(module, parent, c.assemblyOf(target), member)
		}),
		"ModuleBuilder_GetMemberRefOfFieldInfo": binding.Func4(call.memberRefOfFieldInfo),
		"ModuleBuilder_GetMemberRefOfMethodInfo": binding.Func3(func(c call, module qcall.Assembly, parent token, m vm.MethodHandle) token {
			return c.memberReference(module, parent, c.thread.Handles.MethodFor(m).Assembly(), c.thread.Handles.MethodFor(m).Token())
		}),
	}
}

func (c call) memberRefOfFieldInfo(module qcall.Assembly, parent token, owner qcall.Type, field token) token {
	return c.memberReference(module, parent, owner.Resolve(c.thread.Handles).Assembly(), field)
}

// reference returns the row for a key, which it adds if it is new.
func (c call) reference(module qcall.Assembly, key referenceKey, add func(*metadata.Builder) token) token {
	e := c.modules.referencesOf(c.assemblyOf(module))
	builder := c.builder(module) // It may collect, which it must not do under the lock.
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.rows[key] == 0 {
		e.rows[key] = add(builder)
	}
	return e.rows[key]
}

// noteReference keeps what a dynamic module refers to alive for as long as the module is.
func (c call) noteReference(module qcall.Assembly, target *types.Assembly) {
	context := c.assemblyOf(module).Context()
	if target.Context().IsCollectible() && !context.IsCollectible() {
		panic(vm.Failf(contract.NotSupportedException, "A non-collectible assembly may not reference a collectible assembly."))
	}
	c.thread.Runtime.LoaderHeap.DependOn(context, target.Context())
}

func blobRow(table metadata.Table) binding.Function[call] {
	return binding.Func3(func(c call, module qcall.Assembly, sig bytesPtr, size int32) token {
		key := referenceKey{table: table, text: string(sig.Slice(size))}
		return c.reference(module, key, func(b *metadata.Builder) token {
			return b.Add(table, b.Blob(sig.Slice(size)))
		})
	})
}

func (c call) typeReference(module qcall.Assembly, fullName qcall.UTF16, targetModule qcall.Assembly, scope token) token {
	target := c.assemblyOf(targetModule)
	c.noteReference(module, target)
	if scope.IsNil() {
		scope = c.reference(module, referenceKey{table: metadata.TableAssemblyRef, target: target}, func(*metadata.Builder) token {
			return c.assemblyOf(module).AddReference(target)
		})
	}
	key := referenceKey{table: metadata.TableTypeRef, parent: scope, text: fullName.String()}
	return c.reference(module, key, func(b *metadata.Builder) token {
		namespace, name := types.SplitName(types.Unescape(fullName.String()))
		return b.Add(metadata.TableTypeRef, cell(scope), b.String(name), b.String(namespace))
	})
}

func (c call) memberBySignature(module qcall.Assembly, parent token, name qcall.UTF16, sig bytesPtr, size int32) token {
	key := referenceKey{table: metadata.TableMemberRef, parent: parent, text: name.String() + "\x00" + string(sig.Slice(size))}
	return c.reference(module, key, func(b *metadata.Builder) token {
		return b.Add(metadata.TableMemberRef, cell(parent), b.String(name.String()), b.Blob(sig.Slice(size)))
	})
}

// memberReference binds the row to its definition. The signature is copied as it is, with the other module's tokens.
func (c call) memberReference(module qcall.Assembly, parent token, target *types.Assembly, member token) token {
	c.noteReference(module, target)
	key := referenceKey{table: metadata.TableMemberRef, parent: parent, target: target, member: member}
	return c.reference(module, key, func(b *metadata.Builder) token {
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

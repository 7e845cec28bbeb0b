package loader

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// NameParts is NativeAssemblyNameParts.
type NameParts struct {
	name    qcall.UTF16
	version metadata.Version
	culture qcall.UTF16
	key     mem.Ptr[byte]
	keySize int32
	flags   metadata.AssemblyFlags
}

// AssemblyName returns the name that the parts make up.
func (p NameParts) AssemblyName() metadata.AssemblyName {
	return metadata.AssemblyName{
		Name: p.name.String(), Version: p.version, Culture: p.culture.String(), PublicKey: p.key.Slice(p.keySize), Flags: p.flags,
	}
}

// NameObject returns a managed AssemblyName.
func NameObject(t *vm.Thread, name types.AssemblyName) vm.Object {
	parts := mem.Ptr[NameParts](t.Stack.Scratch(mem.SizeOf[NameParts]()))
	key := vm.VectorOf(t, t.Types.Core.UInt8, []byte(name.PublicKeyToken))
	parts.Set(NameParts{
		name:    qcall.UTF16(qcall.Chars(t, name.Name)),
		version: name.Version,
		culture: qcall.UTF16(qcall.Chars(t, name.Culture)),
		key:     mem.Ptr[byte](key.At(abi.ArrayDataOffset)),
		keySize: int32(key.Len()),
		flags:   name.Flags,
	})
	return t.Construct(t.Types.CoreMethod(contract.NewAssemblyName), mem.Word(parts))
}

// TypeNamed loads a type by a name that CoreLib parses. The accessor, if not nil, is the method whose type parameters it may use.
func (l *Loader) TypeNamed(t *vm.Thread, name string, requester *types.Assembly, accessor *types.Method) *types.Type {
	const throwOnError, requireAssemblyName = 1, 0
	generics := mem.Addr(t.Handles.MethodHandleOf(accessor))
	text := qcall.Chars(t, name)
	assembly := l.AssemblyObject(t, requester).Addr()
	resolve := t.Types.CoreMethod(contract.TypeNameResolverGetTypeHelper)
	found := t.Call(resolve, text.Word(), assembly.Word(), throwOnError, requireAssemblyName, generics.Word())
	return t.Handles.Represented(vm.Object(found))
}

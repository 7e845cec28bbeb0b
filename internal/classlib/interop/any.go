package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// anyForm is UnmanagedType.AsAny: a pointer to a copy whose form depends on the object that is passed.
func (r rules) anyForm() *Form {
	of := func(s *session, o vm.Object) *contents { return r.contentsOf(s.thread.Handles.TypeOf(o)) }
	return copyOf(&contents{
		size:  func(s *session, o vm.Object) int { return of(s, o).size(s, o) },
		write: func(s *session, o vm.Object, block mem.Addr) { of(s, o).write(s, o, block) },
		read:  func(s *session, o vm.Object, block mem.Addr) { of(s, o).read(s, o, block) },
		free: func(s *session, o vm.Object, block mem.Addr) {
			if free := of(s, o).free; free != nil {
				free(s, o, block)
			}
		},
		create: func(*session) vm.Object {
			panic(vm.Failf(contract.MarshalDirectiveException, "AsAny cannot be used for what comes from native code."))
		},
	})
}

func (r rules) contentsOf(t *types.Type) *contents {
	e := r.encodingOf(0)
	switch {
	case t == t.Universe().Core.String:
		return &contents{
			size: func(_ *session, text vm.Object) int { return len(e.encode(text)) + int(e) },
			write: func(_ *session, text vm.Object, block mem.Addr) {
				bytes := e.encode(text)
				mem.Put(block, bytes)
			},
			read: func(*session, vm.Object, mem.Addr) {}, // A string never changes.
		}
	case isBuilder(t):
		return builderForm(t, e).contents
	case t.IsArray() && t.Elem().Underlying().Kind().IsPrimitive():
		return arrayForm(t, r.elementForm(t, metadata.MarshalSpec{}), metadata.MarshalSpec{}).contents
	}
	form := Of(t)
	if form == nil {
		panic(vm.Failf(contract.ArgumentException, "No PInvoke conversion exists for the value passed to an Object-typed parameter."))
	}
	return laidOut(abi.FieldsOffset, func(*session, vm.Object) *Form { return form }, nil)
}

// offsetArrayForm is ArrayWithOffset: the address of a byte in an array, which the call's frame keeps in place.
func offsetArrayForm(t *types.Type) *Form {
	arrayAt := t.CoreField(contract.ArrayWithOffsetArray).Offset()
	offsetAt := t.CoreField(contract.ArrayWithOffsetOffset).Offset()
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			native.StoreAddr(0)
			if array := s.objects.Load(managed.Add(arrayAt)); array != 0 {
				native.StoreAddr(array.At(dataOffset(s.thread.Handles.TypeOf(array)) + mem.Offset(mem.Load[int32](managed.Add(offsetAt)))))
			}
		},
		toManaged: func(*session, mem.Addr, mem.Addr) {
			panic(vm.Failf(contract.MarshalDirectiveException, "An ArrayWithOffset cannot be passed from native code."))
		},
	}
}

package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func isHandle(t *types.Type, base contract.Type) bool {
	return t.Kind() == types.Class && !t.IsInterface() && t.DerivesFrom(t.Universe().CoreType(base))
}

func isAnyHandle(t *types.Type) bool {
	return isHandle(t, contract.SafeHandle) || isHandle(t, contract.CriticalHandle)
}

// handleForm keeps a SafeHandle open until the call has ended. A variable gets a new object unless its value is unchanged.
func handleForm(class *types.Type) *Form {
	isSafe := isHandle(class, contract.SafeHandle)
	field := contract.CriticalHandleHandle
	inStub := notInStub
	if isSafe {
		field = contract.SafeHandleHandle
		inStub = asSafeHandle
	}
	base := class.Universe().CoreField(field).Owner()
	offset := vm.OffsetOf(class.Universe(), field)
	return &Form{Size: mem.WordSize, Align: mem.WordSize, inStub: inStub,
		toNative: func(s *session, managed, native mem.Addr) {
			if isSafe && s.isOutsideCall {
				panic(vm.Failf(contract.InvalidOperationException,
					"Structures containing SafeHandle fields are not allowed in this operation."))
			}
			handle := s.objects.Load(managed)
			if handle == 0 {
				panic(vm.Failf(contract.ArgumentNullException, "%s cannot be null.", base.Name()))
			}
			if isSafe {
				s.thread.CallCore(contract.SafeHandleDangerousAddRef, handle.Word(), s.thread.Stack.Scratch(1).Word())
				s.later(func() { s.thread.CallCore(contract.SafeHandleDangerousRelease, handle.Word()) })
			}
			native.StoreAddr(handle.At(offset).LoadAddr())
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			if old := s.objects.Load(managed); old == 0 || old.At(offset).LoadAddr() != native.LoadAddr() {
				handle := s.thread.Construct(constructorOf(class))
				handle.At(offset).StoreAddr(native.LoadAddr())
				s.objects.Store(managed, handle)
			}
		},
	}
}

func constructorOf(handle *types.Type) *types.Method {
	switch {
	case handle.IsAbstract():
		const message = "Cannot marshal %s: a handle that is returned or passed by reference cannot be abstract."
		panic(vm.Failf(contract.MarshalDirectiveException, message, handle.Name()))
	case handle.DefaultConstructor() == nil:
		panic(vm.Failf(contract.MissingMethodException, "No parameterless constructor defined for type '%s'.", handle.FullName()))
	}
	return handle.DefaultConstructor()
}

// handleRefForm leaves it to the call's frame to keep the wrapper alive.
func handleRefForm(t *types.Type) *Form {
	offset := t.CoreField(contract.HandleRefHandle).Offset()
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(_ *session, managed, native mem.Addr) { native.StoreAddr(managed.Add(offset).LoadAddr()) },
		toManaged: func(*session, mem.Addr, mem.Addr) {
			panic(vm.Failf(contract.MarshalDirectiveException, "HandleRefs cannot be marshaled ByRef or from unmanaged to managed."))
		},
	}
}

package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// contents says how an object is copied to a block of its own.
type contents struct {
	size   func(s *session, o vm.Object) int
	create func(s *session) vm.Object
	// free, which may be nil, gives back what the block's values own.
	write, read, free func(s *session, o vm.Object, block mem.Addr)
}

// copyOf is the form of a pointer to such a block.
func copyOf(c *contents) *Form {
	form := pointerForm(func(s *session, o vm.Object) mem.Addr {
		block := s.allocate(c.size(s, o))
		if thrown := s.Thread.Try(func() { c.write(s, o, block) }); thrown != nil {
			c.discard(s, o, block)
			panic(thrown)
		}
		return block
	}, func(s *session, block mem.Addr) vm.Object {
		o := c.create(s)
		c.read(s, o, block)
		return o
	})
	form.free = func(s *session, managed, native mem.Addr) {
		c.discard(s, s.Thread.Objects.Load(managed), native.Word())
	}
	form.contents = c
	return form
}

func (c *contents) discard(s *session, o vm.Object, block mem.Addr) {
	if block != 0 && o != 0 && c.free != nil {
		c.free(s, o, block)
	}
	s.Thread.Memory.Free(block)
}

// laidOut is the contents of objects whose data starts at an offset, and has a form.
func laidOut(offset int, formOf func(*session, vm.Object) *Form, create func(*session) vm.Object) *contents {
	return &contents{create: create,
		size:  func(s *session, o vm.Object) int { return formOf(s, o).Size },
		write: func(s *session, o vm.Object, block mem.Addr) { formOf(s, o).toNative(s, o.At(offset), block) },
		read:  func(s *session, o vm.Object, block mem.Addr) { formOf(s, o).toManaged(s, o.At(offset), block) },
		free: func(s *session, o vm.Object, block mem.Addr) {
			if free := formOf(s, o).free; free != nil {
				free(s, o.At(offset), block)
			}
		},
	}
}

// layoutClassForm passes all of an object whose class derives from the declared one.
func (r rules) layoutClassForm(class *types.Type, content *Form) *Form {
	return copyOf(laidOut(abi.FieldsOffset, func(s *session, o vm.Object) *Form {
		if actual := s.Thread.Handles.TypeOf(o); actual != class {
			if derived := r.structForm(actual); derived != nil {
				return derived
			}
		}
		return content
	}, func(s *session) vm.Object { return s.Thread.Objects.New(class) }))
}

// dataOffset returns where the elements of an array start.
func dataOffset(array *types.Type) int {
	if array.Kind() == types.Array {
		return abi.ArrayDataOffset + array.Rank()*2*4 // after the lengths and lower bounds
	}
	return abi.ArrayDataOffset
}

// arrayForm is a pointer to the elements. An array that comes from native code is as long as its MarshalAs says, or else 1.
func arrayForm(array *types.Type, element *Form, spec metadata.MarshalSpec) *Form {
	offset := dataOffset(array)
	create := func(s *session) vm.Object {
		switch {
		case array.Kind() == types.Array:
			panic(vm.Unsupported("an array of several dimensions that comes from native code"))
		case spec.Native == metadata.NativeArray && spec.SizeParam >= 0:
			return s.Thread.Objects.NewVector(array.Elem(), spec.Count+s.argument(spec.SizeParam))
		}
		return s.Thread.Objects.NewVector(array.Elem(), max(spec.Count, 1))
	}
	if array.Elem().Kind() == types.Char && element.Size == int(narrow) {
		return copyOf(narrowChars(offset, create))
	}
	return copyOf(laidOut(offset, func(_ *session, o vm.Object) *Form { return repeated(element, array.Elem().Size(), o.Len()) }, create))
}

// boxedForm is a pointer to the copy of a blittable structure.
func boxedForm(content *Form) *Form {
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			native.SetWord(s.allocate(content.Size))
			content.toNative(s, managed, native.Word())
		},
		toManaged: func(s *session, managed, native mem.Addr) { content.toManaged(s, managed, native.Word()) },
		free:      func(s *session, _, native mem.Addr) { s.release(native) },
	}
}

func isHandle(t *types.Type, base contract.Type) bool {
	return t.Kind() == types.Class && !t.IsInterface() && t.DerivesFrom(t.Universe().CoreType(base))
}

// handleForm keeps a SafeHandle open until the call has ended. A variable gets a new object unless its value is unchanged.
func handleForm(class *types.Type) *Form {
	isSafe := isHandle(class, contract.SafeHandle)
	field := contract.CriticalHandleHandle
	if isSafe {
		field = contract.SafeHandleHandle
	}
	base := class.Universe().CoreField(field).Owner()
	offset := vm.OffsetOf(class.Universe(), field)
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			if isSafe && s.isOutsideCall {
				panic(vm.Failf(contract.InvalidOperationException,
					"Structures containing SafeHandle fields are not allowed in this operation."))
			}
			handle := s.Thread.Objects.Load(managed)
			if handle == 0 {
				panic(vm.Failf(contract.ArgumentNullException, "%s cannot be null.", base.Name()))
			}
			if isSafe {
				s.Thread.CallCore(contract.SafeHandleDangerousAddRef, handle.Addr(), s.Thread.Stack.Scratch(1))
				s.later(func() { s.Thread.CallCore(contract.SafeHandleDangerousRelease, handle.Addr()) })
			}
			native.SetWord(handle.At(offset).Word())
		},
		toManaged: func(s *session, managed, native mem.Addr) {
			if old := s.Thread.Objects.Load(managed); old == 0 || old.At(offset).Word() != native.Word() {
				handle := s.Thread.Construct(constructorOf(class))
				handle.At(offset).SetWord(native.Word())
				s.Thread.Objects.Store(managed, handle)
			}
		},
	}
}

func constructorOf(handle *types.Type) *types.Method {
	switch {
	case handle.IsAbstract():
		panic(vm.Failf(contract.MarshalDirectiveException, "Cannot marshal %s: a handle that is returned or passed by reference cannot be abstract.", handle.Name()))
	case handle.DefaultConstructor() == nil:
		panic(vm.Failf(contract.MissingMethodException, "No parameterless constructor defined for type '%s'.", handle.FullName()))
	}
	return handle.DefaultConstructor()
}

// handleRefForm leaves it to the call's frame to keep the wrapper alive.
func handleRefForm(t *types.Type) *Form {
	offset := t.CoreField(contract.HandleRefHandle).Offset()
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(_ *session, managed, native mem.Addr) { native.SetWord(managed.Add(offset).Word()) },
		toManaged: func(*session, mem.Addr, mem.Addr) {
			panic(vm.Failf(contract.MarshalDirectiveException, "HandleRefs cannot be marshaled ByRef or from unmanaged to managed."))
		},
	}
}

type customKey struct {
	class  *types.Type
	cookie string
}

// customForm leaves all to an ICustomMarshaler, of which there is one for each class and cookie.
func customForm(home *types.Assembly, spec metadata.MarshalSpec) *Form {
	call := func(s *session, method contract.Method, arg mem.Addr) mem.Addr {
		key := customKey{s.typeNamed(s.Thread, spec.Marshaler, home), spec.Cookie}
		place := remember(s.Marshaller, s.customs, key, func() mem.Addr { return s.Thread.Runtime.Statics.Hold(key.class.Context(), key.instance(s)) })
		return s.Thread.CallVirtual(s.Thread.Types.CoreMethod(method), s.Thread.Objects.Load(place), arg)
	}
	form := pointerForm(func(s *session, o vm.Object) mem.Addr {
		return call(s, contract.ICustomMarshalerMarshalManagedToNative, o.Addr())
	},
		func(s *session, pointer mem.Addr) vm.Object {
			return vm.Object(call(s, contract.ICustomMarshalerMarshalNativeToManaged, pointer))
		})
	form.free = func(s *session, _, native mem.Addr) {
		if native.Word() != 0 {
			// As on .NET, what it throws is lost.
			_ = s.Thread.Try(func() { call(s, contract.ICustomMarshalerCleanUpNativeData, native.Word()) })
		}
	}
	form.contents = &contents{read: func(s *session, _ vm.Object, pointer mem.Addr) {
		call(s, contract.ICustomMarshalerMarshalNativeToManaged, pointer)
	}}
	return form
}

func (k customKey) instance(s *session) vm.Object {
	get := k.class.MethodTaking("GetInstance", s.Thread.Types.Core.String)
	if get == nil || !get.IsStatic() || get.Signature().Return != s.Thread.Types.CoreType(contract.ICustomMarshaler) {
		panic(vm.Failf(contract.ApplicationException, "Custom marshaler '%s' does not implement a static GetInstance method that takes a single string parameter and returns an ICustomMarshaler.", k.class))
	}
	instance := vm.Object(s.Thread.Call(get, s.Thread.Objects.NewString(k.cookie).Addr()))
	if instance == 0 {
		panic(vm.Failf(contract.ApplicationException, "A call to GetInstance() for custom marshaler '%s' returned null, which is not allowed.", k.class))
	}
	return instance
}

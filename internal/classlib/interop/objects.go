package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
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
		if thrown := s.thread.Try(func() { c.write(s, o, block) }); thrown != nil {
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
		c.discard(s, s.objects.Load(managed), native.LoadAddr())
	}
	form.contents = c
	return form
}

func (c *contents) discard(s *session, o vm.Object, block mem.Addr) {
	if block != 0 && o != 0 && c.free != nil {
		c.free(s, o, block)
	}
	s.thread.Memory.Free(block)
}

// laidOut is the contents of objects whose data starts at an offset, and has a form.
func laidOut(offset mem.Offset, formOf func(*session, vm.Object) *Form, create func(*session) vm.Object) *contents {
	return &contents{create: create,
		size:  func(s *session, o vm.Object) int { return int(formOf(s, o).Size) },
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
		if actual := s.thread.Handles.TypeOf(o); actual != class {
			if derived := r.structForm(actual); derived != nil {
				return derived
			}
		}
		return content
	}, func(s *session) vm.Object { return s.objects.New(class) }))
}

// dataOffset returns where the elements of an array start.
func dataOffset(array *types.Type) mem.Offset {
	if array.Kind() == types.Array {
		return abi.ArrayDataOffset + mem.Offset(array.Rank()*2*4) // after the lengths and lower bounds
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
			return s.objects.NewVector(array.Elem(), spec.Count+s.argument(spec.SizeParam))
		}
		return s.objects.NewVector(array.Elem(), max(spec.Count, 1))
	}
	if array.Elem().Kind() == types.Char && element.Size == mem.Size(narrow) {
		return copyOf(narrowChars(offset, create))
	}
	elements := func(_ *session, o vm.Object) *Form { return repeated(element, array.Elem().Size(), o.Len()) }
	return copyOf(laidOut(offset, elements, create))
}

// boxedForm is a pointer to the copy of a blittable structure.
func boxedForm(content *Form) *Form {
	return &Form{Size: mem.WordSize, Align: mem.WordSize,
		toNative: func(s *session, managed, native mem.Addr) {
			native.StoreAddr(s.allocate(int(content.Size)))
			content.toNative(s, managed, native.LoadAddr())
		},
		toManaged: func(s *session, managed, native mem.Addr) { content.toManaged(s, managed, native.LoadAddr()) },
		free:      func(s *session, _, native mem.Addr) { s.release(native) },
	}
}

package convert

import (
	"reflect"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// IsSafeHandle reports whether a class wraps a native handle and counts its users.
func IsSafeHandle(t *types.Type) bool {
	return t.Kind() == types.Class && t.DerivesFrom(t.Universe().CoreType(contract.SafeHandle))
}

// PointeeOf returns what a pointer of a native import points at. It is void for an integer that is used as one.
func PointeeOf(t *types.Type) *types.Type {
	switch t.Kind() {
	case types.Pointer:
		return t.Elem()
	case types.IntPtr, types.UIntPtr:
		return t.Universe().Core.Void
	}
	return nil
}

// native converts the forms that LibraryImport's generated code gives its arguments, and handles.
func (b *builder) native(p Pair) (Conversion, error) {
	pointee := PointeeOf(p.Managed)
	integer := IntegerOf(p.Managed)
	switch {
	case !p.IsNative:
	case p.Go.Kind() == reflect.String && pointee != nil && (pointee.Kind() == types.Void || IntegerOf(pointee).Size == 1):
		return either(p, 0,
			func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) { at.StoreAddr(t.Memory.CString(g.String())) },
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) { g.SetString(at.LoadAddr().CString()) })
	case p.Go.Kind() == reflect.String && pointee != nil && IntegerOf(pointee).Size == 2:
		return either(p, 0,
			func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
				chars := utf16.Encode([]rune(g.String() + "\x00"))
				at.StoreAddr(t.Memory.Malloc(mem.Size(2 * len(chars))))
				copy(mem.Slice[uint16](at.LoadAddr(), len(chars)), chars)
			},
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) { g.SetString(at.LoadAddr().WideString()) })
	case p.Go.Kind() == reflect.Bool && integer.Size > 0:
		return either(p, 0,
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
				integer.store(at, 0)
				if g.Bool() {
					integer.store(at, 1)
				}
			},
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) { g.SetBool(integer.Load(at) != 0) })
	case goInteger(p.Go).Size > 0 && p.Managed.Kind() == types.Class:
		return b.nativeHandle(p)
	}
	return Conversion{}, errOther
}

func (b *builder) nativeHandle(p Pair) (Conversion, error) {
	if !IsSafeHandle(p.Managed) && !p.Managed.DerivesFrom(b.table.Universe.CoreType(contract.CriticalHandle)) ||
		p.Direction == ToManaged && (p.Managed.IsAbstract() || p.Managed.DefaultConstructor() == nil) {
		return Conversion{}, errOther
	}
	number, err := b.find(p.With(p.Go, b.table.Universe.Core.IntPtr))
	if err != nil {
		return Conversion{}, err
	}
	offset := vm.OffsetOf(b.table.Universe, contract.CriticalHandleHandle)
	if IsSafeHandle(p.Managed) {
		offset = vm.OffsetOf(b.table.Universe, contract.SafeHandleHandle)
	}
	return either(p, 0,
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			handle := t.Construct(p.Managed.DefaultConstructor())
			number.Run(t, g, handle.At(offset), depth)
			t.Objects.Store(at, handle)
		},
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			if at.LoadAddr() == 0 {
				panic(vm.Failf(contract.ArgumentNullException, "SafeHandle cannot be null."))
			}
			number.Run(t, g, t.Objects.Load(at).At(offset), depth)
		})
}

package corelib

import (
	"bytes"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func objectFunctions() table {
	return table{
		"ObjectNative_GetHashCodeSlow": binding.Func1(func(c call, o slot) int32 {
			if c.get(o) == 0 {
				return 0
			}
			return c.Thread.Objects.HashCode(c.get(o))
		}),
		"ObjectNative_AllocateUninitializedClone": binding.Proc1(call.allocateClone),
		"RuntimeHelpers::ContentEquals": binding.Func2(func(c call, a, b vm.Object) bool {
			size := c.Thread.Handles.TypeOf(a).Size()
			return bytes.Equal(a.Data().Bytes(size), b.Data().Bytes(size))
		}),
		"RuntimeHelpers::TryEnsureSufficientExecutionStack": binding.Func0(func(c call) bool { return c.Thread.Stack.Left() > sufficientStack }),
		"ReflectionInvocation_SizeOf": binding.Func1(func(c call, t typeRef) int32 {
			if class := c.typeOf(t); class.Kind() != types.Void && !class.IsOpen() {
				return int32(class.Size())
			}
			return -1
		}),

		"MethodTable::GetNumInstanceFieldBytes": binding.Func1(func(c call, t vm.TypeHandle) uint32 { return uint32(c.Thread.Handles.TypeFor(t).Layout().Size) }),
		"MethodTable::GetPrimitiveCorElementType": binding.Func1(func(c call, t vm.TypeHandle) types.Kind {
			return c.Thread.Handles.TypeFor(t).Underlying().Kind()
		}),
		"MethodTable::GetMethodTableMatchingParentClass": binding.Func2(func(c call, t, like vm.TypeHandle) vm.TypeHandle {
			return c.handleOrZero(c.Thread.Handles.TypeFor(t).Ancestor(c.Thread.Handles.TypeFor(like)))
		}),
		"MethodTable::InstantiationArg0": binding.Func1(func(c call, t vm.TypeHandle) vm.TypeHandle {
			return c.Thread.Handles.HandleOf(c.Thread.Handles.TypeFor(t).Args()[0])
		}),
		"MethodTable::GetLoaderAllocatorHandle": binding.Func1(func(call, vm.TypeHandle) gc.Handle { return 0 }),
		"MethodTable_CanCompareBitsOrUseFastGetHashCode": binding.Func1(func(c call, t vm.TypeHandle) flag {
			const checked, comparable = 2, 4
			if c.Thread.Handles.TypeFor(t).Layout().Repeat > 0 {
				panic(c.failure(contract.NotSupportedException, contract.MsgNotSupportedInlineArrayEqualsGetHashCode))
			}
			answer := flagOf(c.Thread.Handles.TypeFor(t).HasBitwiseEquality())
			t.AuxFlags().Or(checked | uint32(answer)*comparable)
			return answer
		}),
		"ValueType_GetHashCodeStrategy": binding.Func5(call.hashStrategy),
		"Stream_HasOverriddenSlow":      binding.Func2(call.streamOverrides),

		"IsInstanceOf_NoCacheLookup":         binding.Func3(call.isInstance),
		"TypeHandle_CanCastTo_NoCacheLookup": binding.Func2(func(c call, from, to vm.TypeHandle) flag { return flagOf(c.castsTo(from, to)) }),
		"ThrowInvalidCastException": binding.Proc2(func(c call, from, to vm.TypeHandle) {
			panic(vm.CastFailure(c.Thread.Handles.TypeFor(from), c.Thread.Handles.TypeFor(to)))
		}),

		"String_Intern":     binding.Proc1(func(c call, s slot) { c.set(s, c.Thread.Objects.Intern(c.get(s))) }),
		"String_IsInterned": binding.Proc1(func(c call, s slot) { c.set(s, c.Thread.Objects.Interned(c.get(s))) }),
	}
}

// sufficientStack is what EnsureSufficientExecutionStack asks for. It is twice .NET's, like our stacks.
const sufficientStack = 256 << 10

func (c call) handleOrZero(t *types.Type) vm.TypeHandle {
	if t == nil {
		return 0
	}
	return c.Thread.Handles.HandleOf(t)
}

func (c call) allocateClone(s slot) {
	original := c.get(s)
	class := c.Thread.Handles.TypeOf(original)
	clone := c.Thread.Objects.Allocate(c.Thread.Handles.HandleOf(class), original.Len())
	if class.Kind() == types.Array {
		mem.Copy(clone.At(abi.ArrayDataOffset), original.At(abi.ArrayDataOffset), 8*class.Rank())
	}
	c.set(s, clone)
}

func (c call) isInstance(to vm.TypeHandle, mustBe flag, o slot) flag {
	object := c.get(o)
	class := c.Thread.Handles.TypeFor(to)
	is, isFinal := vm.IsInstance(c.Thread, object, class)
	if isFinal && !class.IsNullable() {
		c.rememberCast(vm.TypeHandle(object.Addr().Word()), to, is)
	}
	if !is && mustBe != 0 {
		vm.RefuseCast(c.Thread, object, class)
	}
	return flagOf(is)
}

func (c call) castsTo(from, to vm.TypeHandle) bool {
	source := c.Thread.Handles.TypeFor(from)
	target := c.Thread.Handles.TypeFor(to)
	if target.NullableValue() == source {
		return false // Only a boxed value is its Nullable, and CoreLib knows where that counts.
	}
	casts := source.CastsTo(target)
	if casts || !source.IsDynamicallyCastable() {
		c.rememberCast(from, to, casts)
	}
	return casts
}

// CoreLib has a cache of casts, for arrays and reflection. It only reads it.
const (
	castCacheBits = 10
	castCacheSize = 1 << castCacheBits
)

type castEntry struct {
	// version is odd while the entry is being written.
	version         atomic.Uint32
	source          vm.TypeHandle
	targetAndResult vm.TypeHandle
}

func (c call) castCache() mem.Addr {
	return c.Thread.Runtime.Statics.CoreCell(contract.CastHelpersTable)
}

func (c call) makeCastCache() {
	cache := c.Thread.Objects.NewVector(c.Thread.Types.Core.Int32, (castCacheSize+1)*int(unsafe.Sizeof(castEntry{}))/4)
	copy(vm.Elements[int32](cache), []int32{64 - castCacheBits, castCacheSize - 1})
	c.Thread.Objects.Store(c.castCache(), cache)
}

func (c call) rememberCast(from, to vm.TypeHandle, casts bool) {
	const goldenRatio = 11400714819323198485
	bucket := (bits.RotateLeft64(uint64(from), 32) ^ uint64(to)) * goldenRatio >> (64 - castCacheBits)
	entry := &mem.Slice[castEntry](c.castCache().Word()+abi.ArrayDataOffset, castCacheSize+1)[bucket+1]
	if version := entry.version.Load(); version&1 == 0 && entry.version.CompareAndSwap(version, version+1) {
		entry.source, entry.targetAndResult = from, to|vm.TypeHandle(flagOf(casts))
		entry.version.Store(version + 2)
	}
}

// The ways in which ValueType.GetHashCode can treat the first field that is not null.
type hashStrategy int32

const (
	hashNothing hashStrategy = iota
	hashReference
	hashDouble
	hashSingle
	hashBytes
	hashOverride
)

func (c call) hashStrategy(t vm.TypeHandle, box slot, offset, size outInt, fieldType mem.Ptr[vm.TypeHandle]) hashStrategy {
	offset.Set(0)
	for class := c.Thread.Handles.TypeFor(t); ; {
		value := c.get(box).Data().Add(int(offset.Get()))
		index := slices.IndexFunc(class.Fields(), func(f *types.Field) bool {
			return !f.IsStatic() && (!f.Type().IsReference() || value.Add(f.Offset()).Word() != 0)
		})
		if index < 0 {
			return hashNothing
		}
		f := class.Fields()[index]
		offset.Set(offset.Get() + int32(f.Offset()))
		class = f.Type().Underlying()
		switch {
		case class.IsReference():
			return hashReference
		case class.Kind() == types.Float64:
			return hashDouble
		case class.Kind() == types.Float32:
			return hashSingle
		case class.Kind() != types.ValueType || class.HasBitwiseEquality():
			size.Set(int32(class.Size()))
			return hashBytes
		case class.Dispatch(c.Thread.Types.CoreMethod(contract.ObjectGetHashCode)).Owner() == class:
			fieldType.Set(c.Thread.Handles.HandleOf(class))
			return hashOverride
		}
	}
}

func (c call) streamOverrides(t vm.TypeHandle, isRead flag) flag {
	const checked, overridesRead, overridesWrite = 0x400, 0x800, 0x1000
	stream := c.Thread.Types.CoreType(contract.Stream)
	class := c.Thread.Handles.TypeFor(t)
	overrides := func(m contract.Method) bool { return class.Dispatch(c.Thread.Types.CoreMethod(m)).Owner() != stream }
	read := flagOf(overrides(contract.StreamBeginRead) || overrides(contract.StreamEndRead))
	write := flagOf(overrides(contract.StreamBeginWrite) || overrides(contract.StreamEndWrite))
	t.AuxFlags().Or(checked | uint32(read)*overridesRead | uint32(write)*overridesWrite)
	if isRead != 0 {
		return read
	}
	return write
}

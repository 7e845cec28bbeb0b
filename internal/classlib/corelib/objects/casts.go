package objects

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

func castFunctions() table {
	return table{
		"IsInstanceOf_NoCacheLookup": binding.Func3(call.isInstance),
		"TypeHandle_CanCastTo_NoCacheLookup": binding.Func2(func(c call, from, to vm.TypeHandle) qcall.Bool {
			return qcall.BoolOf(c.castsTo(from, to))
		}),
		"ThrowInvalidCastException": binding.Proc2(func(c call, from, to vm.TypeHandle) {
			panic(vm.CastFailure(c.handles.TypeFor(from), c.handles.TypeFor(to)))
		}),
	}
}

func (c call) isInstance(to vm.TypeHandle, mustBe qcall.Bool, o qcall.Slot) qcall.Bool {
	object := o.Get(c.objects)
	class := c.handles.TypeFor(to)
	is, isFinal := vm.IsInstance(c.thread, object, class)
	if isFinal && !class.IsNullable() {
		c.rememberCast(vm.TypeHandle(object.Addr().LoadAddr()), to, is)
	}
	if !is && mustBe != 0 {
		vm.RefuseCast(c.thread, object, class)
	}
	return qcall.BoolOf(is)
}

func (c call) castsTo(from, to vm.TypeHandle) bool {
	source := c.handles.TypeFor(from)
	target := c.handles.TypeFor(to)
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
	return c.thread.Runtime.Statics.CoreCell(contract.CastHelpersTable)
}

// MakeCastCache creates the cache. It must come before any managed code runs.
func MakeCastCache(t *vm.Thread) {
	cache := t.Objects.NewVector(t.Types.Core.Int32, (castCacheSize+1)*int(unsafe.Sizeof(castEntry{}))/4)
	copy(vm.Elements[int32](cache), []int32{64 - castCacheBits, castCacheSize - 1})
	t.Objects.Store(t.Runtime.Statics.CoreCell(contract.CastHelpersTable), cache)
}

func (c call) rememberCast(from, to vm.TypeHandle, casts bool) {
	const goldenRatio = 11400714819323198485
	bucket := (bits.RotateLeft64(uint64(from), 32) ^ uint64(to)) * goldenRatio >> (64 - castCacheBits)
	entry := &mem.Slice[castEntry](c.castCache().LoadAddr().Add(abi.ArrayDataOffset), castCacheSize+1)[bucket+1]
	if version := entry.version.Load(); version&1 == 0 && entry.version.CompareAndSwap(version, version+1) {
		entry.source = from
		entry.targetAndResult = to | vm.TypeHandle(qcall.BoolOf(casts))
		entry.version.Store(version + 2)
	}
}

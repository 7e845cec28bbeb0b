package objects

import (
	"bytes"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// structFunctions serve ValueType.Equals and ValueType.GetHashCode.
func structFunctions() table {
	return table{
		"RuntimeHelpers::ContentEquals": binding.Func2(func(c call, a, b vm.Object) bool {
			size := c.handles.TypeOf(a).Size()
			return bytes.Equal(a.Data().Bytes(size), b.Data().Bytes(size))
		}),
		"MethodTable_CanCompareBitsOrUseFastGetHashCode": binding.Func1(func(c call, t vm.TypeHandle) qcall.Bool {
			const checked, comparable = 2, 4
			if c.handles.TypeFor(t).Layout().Repeat > 0 {
				panic(qcall.Fail(c.thread, contract.NotSupportedException, contract.MsgNotSupportedInlineArrayEqualsGetHashCode))
			}
			answer := qcall.BoolOf(c.handles.TypeFor(t).HasBitwiseEquality())
			t.AuxFlags().Or(checked | uint32(answer)*comparable)
			return answer
		}),
		"ValueType_GetHashCodeStrategy": binding.Func5(call.hashStrategy),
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

func (c call) hashStrategy(t vm.TypeHandle, box qcall.Slot, offset, size mem.Ptr[int32], fieldType mem.Ptr[vm.TypeHandle]) hashStrategy {
	offset.Set(0)
	for class := c.handles.TypeFor(t); ; {
		value := box.Get(c.objects).Data().Add(mem.Offset(offset.Get()))
		index := slices.IndexFunc(class.Fields(), func(f *types.Field) bool {
			return !f.IsStatic() && (!f.Type().IsReference() || value.Add(f.Offset()).LoadAddr() != 0)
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
		case class.Dispatch(c.types.CoreMethod(contract.ObjectGetHashCode)).Owner() == class:
			fieldType.Set(c.handles.HandleOf(class))
			return hashOverride
		}
	}
}

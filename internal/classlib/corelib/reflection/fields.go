package reflection

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ofField binds a question about a field.
func ofField[R any](answer func(*types.Field) R) binding.Function[call] {
	return binding.Func1(func(c call, f vm.FieldHandle) R { return answer(c.handles.FieldFor(f)) })
}

func (c call) fieldOfInfo(info vm.Object) *types.Field {
	return c.handles.FieldFor(mem.Load[vm.FieldHandle](c.objects.Field(info, contract.RtFieldInfoFieldHandle)))
}

func fieldFunctions() table {
	return table{
		"RuntimeFieldHandle::GetAttributes":           ofField(func(f *types.Field) int32 { return int32(f.Flags()) }),
		"RuntimeFieldHandle::GetToken":                ofField((*types.Field).Token),
		"RuntimeFieldHandle::GetUtf8NameInternal":     ofField(func(f *types.Field) mem.Addr { return mem.AddrOfString(f.Name()) }),
		"RuntimeFieldHandle::AcquiresContextFromThis": ofField(func(*types.Field) bool { return false }),
		"RuntimeFieldHandle::GetLoaderAllocatorInternal": binding.Func1(func(c call, f vm.FieldHandle) vm.Object {
			return c.thread.Runtime.Statics.KeepAlive(c.handles.FieldFor(f).Owner().Context())
		}),
		"RuntimeFieldHandle::GetApproxDeclaringMethodTable": binding.Func1(func(c call, f vm.FieldHandle) vm.TypeHandle {
			return c.handles.HandleOf(c.handles.FieldFor(f).Owner())
		}),
		"RuntimeFieldHandle::GetStaticFieldForGenericType": binding.Func2(call.staticFieldForGenericType),
		// CoreLib's own access expects a struct in a static field to be boxed, and ours are not.
		"RuntimeFieldHandle::IsFastPathSupported": binding.Func1(func(c call, info vm.Object) bool {
			f := c.fieldOfInfo(info)
			return !f.IsStatic() || !f.IsThreadStatic() && f.Type().Underlying().Kind() != types.ValueType
		}),
		"RuntimeFieldHandle::GetInstanceFieldOffset": binding.Func1(func(c call, info vm.Object) int32 {
			return int32(c.fieldOfInfo(info).Offset())
		}),
		"RuntimeFieldHandle::GetStaticFieldAddress": binding.Func1(func(c call, info vm.Object) mem.Addr {
			return c.thread.Runtime.Statics.Address(c.thread, c.fieldOfInfo(info))
		}),
		"RuntimeFieldHandle_GetRVAFieldInfo": binding.Func3(call.rvaFieldInfo),
	}
}

func (c call) staticFieldForGenericType(handle vm.FieldHandle, t vm.TypeHandle) vm.FieldHandle {
	f := c.handles.FieldFor(handle)
	return c.handles.FieldHandleOf(f.On(c.handles.TypeFor(t).Ancestor(f.Owner())))
}

func (c call) rvaFieldInfo(f vm.FieldHandle, address mem.Ptr[mem.Addr], size mem.Ptr[int32]) qcall.Bool {
	data := c.handles.FieldFor(f).Data()
	address.Set(mem.AddrOf(data))
	size.Set(int32(len(data)))
	return qcall.BoolOf(data != nil)
}

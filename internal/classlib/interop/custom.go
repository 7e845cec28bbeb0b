package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

type customKey struct {
	class  *types.Type
	cookie string
}

// customForm leaves all to an ICustomMarshaler, of which there is one for each class and cookie.
func customForm(home *types.Assembly, spec metadata.MarshalSpec) *Form {
	call := func(s *session, method contract.Method, arg mem.Addr) mem.Addr {
		key := customKey{s.marshaller.typeNamed(s.thread, spec.Marshaler, home), spec.Cookie}
		hold := func() mem.Addr { return s.thread.Runtime.Statics.Hold(key.class.Context(), key.instance(s)) }
		place := remember(s.marshaller, s.marshaller.customs, key, hold)
		return s.thread.CallVirtual(s.thread.Types.CoreMethod(method), s.objects.Load(place), arg.Word()).Addr()
	}
	toNative := func(s *session, o vm.Object) mem.Addr {
		return call(s, contract.ICustomMarshalerMarshalManagedToNative, o.Addr())
	}
	toManaged := func(s *session, pointer mem.Addr) vm.Object {
		return vm.Object(call(s, contract.ICustomMarshalerMarshalNativeToManaged, pointer))
	}
	form := pointerForm(toNative, toManaged)
	form.free = func(s *session, _, native mem.Addr) {
		if native.LoadAddr() != 0 {
			// As on .NET, what it throws is lost.
			_ = s.thread.Try(func() { call(s, contract.ICustomMarshalerCleanUpNativeData, native.LoadAddr()) })
		}
	}
	form.contents = &contents{read: func(s *session, _ vm.Object, pointer mem.Addr) { toManaged(s, pointer) }}
	return form
}

func (k customKey) instance(s *session) vm.Object {
	get := k.class.MethodTaking("GetInstance", s.thread.Types.Core.String)
	if get == nil || !get.IsStatic() || !get.Signature().Return.Is(contract.ICustomMarshaler) {
		const message = "Custom marshaler '%s' does not implement a static GetInstance method that takes a single string parameter " +
			"and returns an ICustomMarshaler."
		panic(vm.Failf(contract.ApplicationException, message, k.class))
	}
	instance := vm.Object(s.thread.Call(get, s.objects.NewString(k.cookie).Word()))
	if instance == 0 {
		const message = "A call to GetInstance() for custom marshaler '%s' returned null, which is not allowed."
		panic(vm.Failf(contract.ApplicationException, message, k.class))
	}
	return instance
}

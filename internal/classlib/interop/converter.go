package interop

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Converter is what Marshal.StructureToPtr and its kin need to know of a type.
type Converter struct {
	// Function points to a method that does an [Operation], or is zero if copying will do.
	Function  mem.Addr
	Size      mem.Size
	HasLayout bool
}

// ConverterOf returns a type's converter. It throws if a field cannot be marshalled.
func (m *Marshaller) ConverterOf(t *vm.Thread, class *types.Type) Converter {
	if known, ok := m.converters.Load(class); ok {
		return known.(Converter)
	}
	var made Converter
	CheckFields(class)
	if form := Of(class); form != nil {
		made = Converter{Size: form.Size, HasLayout: true}
		if !form.IsBlittable {
			made.Function = m.newConverter(t, class.Assembly(), form)
		}
	}
	m.converters.Store(class, made)
	return made
}

func (m *Marshaller) newConverter(t *vm.Thread, home *types.Assembly, form *Form) mem.Addr {
	core := &t.Types.Core
	address := core.UInt8.ByRef()
	signature := &types.Signature{Return: core.Void, Params: []*types.Type{address, address, core.Int32, address}}
	method := home.NewDynamicMethod("ConvertStructure", signature, nil)
	convert := binding.Proc4(func(t *vm.Thread, managed, native mem.Addr, operation Operation, _ mem.Addr) {
		m.Convert(t, form, operation, managed, native)
	})
	t.Runtime.Natives.Set(method, convert.Call)
	return t.Runtime.Engine.FunctionPointer(method)
}

// Package attributes makes the objects of custom attributes from their blobs. arguments.go reads the values.
package attributes

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/reflection"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// A call is what each function is given.
type call struct {
	thread  *vm.Thread
	objects *vm.Objects
	handles *vm.Handles
	loader  *loader.Loader
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{attributeFunctions}}

// Functions returns those that CoreLib calls.
func Functions(assemblies *loader.Loader) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, t.Handles, assemblies} })
}

func attributeFunctions() table {
	return table{
		"CustomAttribute_CreateCustomAttributeInstance":    binding.Proc7(call.createAttribute),
		"CustomAttribute_CreatePropertyOrFieldData":        binding.Proc7(call.namedArgument),
		"CustomAttribute_ParseAttributeUsageAttribute":     binding.Func5(parseUsage),
		"RuntimeMethodHandle_IsCAVisibleFromDecoratedType": binding.Func4(call.isAttributeVisible),
	}
}

// isAttributeVisible reports whether what an attribute is on has access to its class and its constructor.
func (c call) isAttributeVisible(class qcall.Type, constructor vm.MethodHandle, decorated qcall.Type, home qcall.Assembly) qcall.Bool {
	user := home.Resolve(c.thread.Types).Accessor()
	if t := decorated.Resolve(c.handles); t != nil {
		user = t.Accessor()
	}
	m := c.handles.MethodFor(constructor)
	if m == nil {
		m = class.Resolve(c.handles).DefaultConstructor()
	}
	return qcall.BoolOf(user.Sees(class.Resolve(c.handles)) && (m == nil || user.Sees(m.Typical())))
}

// readArguments runs a function on the blob from a cursor on, and moves the cursor past what it read.
func (c call) readArguments(module qcall.Assembly, cursor mem.Ptr[mem.Addr], end mem.Addr, read func(*argumentReader)) {
	if cursor.Get() > end {
		panic(vm.Fail(contract.CustomAttributeFormatException))
	}
	blob := cursor.Get().Bytes(mem.Size(end - cursor.Get()))
	r := &argumentReader{c.thread, c.loader, metadata.NewBlobReader(blob), module.Resolve(c.thread.Types)}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *metadata.FormatError:
			panic(vm.Fail(contract.CustomAttributeFormatException))
		default:
			panic(failure)
		}
	}()
	read(r)
	cursor.Set(cursor.Get().Add(mem.Offset(r.blob.Offset())))
}

func (c call) createAttribute(
	module qcall.Assembly, class, info qcall.Slot, cursor mem.Ptr[mem.Addr], end mem.Addr, namedCount mem.Ptr[int32],
	result qcall.Slot,
) {
	declared := reflection.MethodOfInfo(c.thread, info.Get(c.objects))
	constructor := reflection.AsMemberOf(declared, c.handles.Represented(class.Get(c.objects)))
	attribute := c.objects.New(constructor.Owner())
	frame := c.thread.NewFrame(constructor)
	frame.StoreAddr(attribute.Addr())
	const attributeProlog = 1
	c.readArguments(module, cursor, end, func(r *argumentReader) {
		if r.blob.Len() > 0 && r.blob.Uint16() != attributeProlog {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
		for i, param := range constructor.Signature().Params {
			r.read(param, frame.After(mem.Words(i+1)))
		}
		namedCount.Set(0)
		if r.blob.Len() > 0 {
			namedCount.Set(int32(r.blob.Uint16()))
		}
		if namedCount.Get() == 0 && r.blob.Len() > 0 {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
	})
	c.thread.CallFrame(constructor, frame)
	result.Set(c.objects, attribute)
}

func (c call) namedArgument(
	module qcall.Assembly, cursor mem.Ptr[mem.Addr], end mem.Addr, name qcall.Slot, isProperty mem.Ptr[qcall.Bool],
	class, value qcall.Slot,
) {
	const field, property = 0x53, 0x54
	c.readArguments(module, cursor, end, func(r *argumentReader) {
		kind := r.blob.Byte()
		if kind != field && kind != property {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
		isProperty.Set(qcall.BoolOf(kind == property))
		of := r.declaredType()
		text, _ := r.blob.SerString()
		name.SetText(c.objects, text)
		class.SetType(c.thread, of)
		value.Set(c.objects, r.boxed(of))
	})
}

func parseUsage(
	_ call, blob mem.Ptr[byte], size int32, targets mem.Ptr[int32], allowsMultiple, isInherited mem.Ptr[qcall.Bool],
) qcall.Bool {
	r := metadata.NewBlobReader(blob.Slice(size))
	r.Uint16()
	targets.Set(int32(r.Uint32()))
	allowsMultiple.Set(0)
	isInherited.Set(1)
	for range r.Uint16() {
		r.Bytes(2) // a property, and a Boolean
		if name, _ := r.SerString(); name == "Inherited" {
			isInherited.Set(qcall.Bool(r.Byte()))
		} else {
			allowsMultiple.Set(qcall.Bool(r.Byte()))
		}
	}
	return 1
}

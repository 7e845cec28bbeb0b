package corelib

import (
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func attributeFunctions() table {
	return table{
		"CustomAttribute_CreateCustomAttributeInstance":    binding.Proc7(call.createAttribute),
		"CustomAttribute_CreatePropertyOrFieldData":        binding.Proc7(call.namedArgument),
		"CustomAttribute_ParseAttributeUsageAttribute":     binding.Func5(parseUsage),
		"RuntimeMethodHandle_IsCAVisibleFromDecoratedType": binding.Func4(call.isAttributeVisible),
	}
}

// isAttributeVisible reports whether what an attribute is on has access to its class and its constructor.
func (c call) isAttributeVisible(class typeRef, constructor vm.MethodHandle, decorated typeRef, home assemblyRef) flag {
	user := c.assemblyOf(home).Accessor()
	if t := c.typeOf(decorated); t != nil {
		user = t.Accessor()
	}
	m := c.Thread.Handles.MethodFor(constructor)
	if m == nil {
		m = c.typeOf(class).DefaultConstructor()
	}
	return flagOf(user.Sees(c.typeOf(class)) && (m == nil || user.Sees(m.Typical())))
}

// An argumentReader reads the values in a custom attribute's blob (II.23.3).
type argumentReader struct {
	call
	metadata.BlobReader
	assembly *types.Assembly
}

// readArguments runs a function on the blob from a cursor on, and moves the cursor past what it read.
func (c call) readArguments(module assemblyRef, cursor outPointer, end mem.Addr, read func(*argumentReader)) {
	if cursor.Get() > end {
		panic(vm.Fail(contract.CustomAttributeFormatException))
	}
	r := &argumentReader{c, metadata.NewBlobReader(cursor.Get().Bytes(int(end - cursor.Get()))), c.assemblyOf(module)}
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
	cursor.Set(cursor.Get().Add(r.Offset()))
}

func (c call) createAttribute(module assemblyRef, class, info slot, cursor outPointer, end mem.Addr, namedCount outInt, result slot) {
	constructor := asMemberOf(c.methodOfInfo(c.get(info)), c.Thread.Handles.Represented(c.get(class)))
	attribute := c.Thread.Objects.New(constructor.Owner())
	frame := c.Thread.NewFrame(constructor)
	frame.SetWord(attribute.Addr())
	const attributeProlog = 1
	c.readArguments(module, cursor, end, func(r *argumentReader) {
		if r.Len() > 0 && r.Uint16() != attributeProlog {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
		for i, param := range constructor.Signature().Params {
			r.read(param, frame.Add((i+1)*mem.WordSize))
		}
		namedCount.Set(0)
		if r.Len() > 0 {
			namedCount.Set(int32(r.Uint16()))
		}
		if namedCount.Get() == 0 && r.Len() > 0 {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
	})
	c.Thread.CallFrame(constructor, frame)
	c.set(result, attribute)
}

func (c call) namedArgument(module assemblyRef, cursor outPointer, end mem.Addr, name slot, isProperty mem.Ptr[flag], class, value slot) {
	const field, property = 0x53, 0x54
	c.readArguments(module, cursor, end, func(r *argumentReader) {
		kind := r.Byte()
		if kind != field && kind != property {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
		isProperty.Set(flagOf(kind == property))
		of := r.declaredType()
		text, _ := r.SerString()
		c.setText(name, text)
		c.setType(class, of)
		c.set(value, r.boxed(of))
	})
}

func (r *argumentReader) declaredType() *types.Type {
	switch element := metadata.ElementType(r.Byte()); {
	case element.FixedSize() > 0:
		return r.Thread.Types.Primitive(types.Kind(element))
	case element == metadata.ElementString:
		return r.Thread.Types.Core.String
	case element == metadata.ElementSystemType:
		return r.Thread.Types.Core.Type
	case element == metadata.ElementBoxed:
		return r.Thread.Types.Core.Object
	case element == metadata.ElementSZArray:
		return r.declaredType().Vector()
	case element == metadata.ElementEnum:
		if name, ok := r.SerString(); ok {
			return r.typeNamed(name, r.assembly, nil)
		}
	}
	panic(&metadata.FormatError{Reason: "an attribute's argument has no valid type"})
}

func (r *argumentReader) boxed(of *types.Type) vm.Object {
	value := r.Thread.Stack.Scratch(of.Size())
	r.read(of, value)
	return r.Thread.Objects.Box(of, value)
}

func (r *argumentReader) read(of *types.Type, to mem.Addr) {
	switch {
	case of.Underlying().Kind().IsPrimitive():
		copy(to.Bytes(of.Size()), r.Bytes(of.Size()))
	case of == r.Thread.Types.Core.Object:
		r.Thread.Objects.Store(to, r.boxed(r.declaredType()))
	case of.Kind() == types.Vector:
		count := int(int32(r.Uint32()))
		if count < 0 {
			return
		}
		array := r.Thread.Objects.NewVector(of.Elem(), min(count, r.Len()+1))
		for i := range count {
			r.read(of.Elem(), array.At(abi.ArrayDataOffset+i*of.Elem().Size()))
		}
		r.Thread.Objects.Store(to, array)
	default:
		if text, ok := r.SerString(); ok && of == r.Thread.Types.Core.String {
			r.Thread.Objects.Store(to, r.Thread.Objects.NewString(shortenSurrogates(text)))
		} else if ok {
			r.Thread.Objects.Store(to, r.Thread.Handles.TypeObject(r.typeNamed(text, r.assembly, nil)))
		}
	}
}

// shortenSurrogates drops the first of the three bytes that C# writes for a lone surrogate. Each byte that is left
// decodes to a replacement character, and .NET makes two of them.
func shortenSurrogates(text string) string {
	const lead, leastSecond, greatestSecond = 0xED, 0xA0, 0xBF
	if strings.IndexByte(text, lead) < 0 {
		return text
	}
	var kept strings.Builder
	for i := range len(text) {
		startsSurrogate := text[i] == lead && i+1 < len(text) && text[i+1] >= leastSecond && text[i+1] <= greatestSecond
		if !startsSurrogate {
			kept.WriteByte(text[i])
		}
	}
	return kept.String()
}

// typeNamed has CoreLib parse a type's name. The accessor, if not nil, is the method whose type parameters it may use.
func (c call) typeNamed(name string, requester *types.Assembly, accessor *types.Method) *types.Type {
	resolve := c.Thread.Types.CoreMethod(contract.TypeNameResolverGetTypeHelper)
	var generics vm.MethodHandle
	if accessor != nil {
		generics = c.Thread.Handles.MethodHandleOf(accessor)
	}
	return c.Thread.Handles.Represented(vm.Object(c.Thread.Call(resolve, c.chars(name), c.assemblyObject(requester).Addr(), 1, 0, mem.Addr(generics))))
}

func parseUsage(_ call, blob mem.Ptr[byte], size int32, targets outInt, allowsMultiple, isInherited mem.Ptr[flag]) flag {
	r := metadata.NewBlobReader(blob.Slice(size))
	r.Uint16()
	targets.Set(int32(r.Uint32()))
	allowsMultiple.Set(0)
	isInherited.Set(1)
	for range r.Uint16() {
		r.Bytes(2) // a property, and a Boolean
		if name, _ := r.SerString(); name == "Inherited" {
			isInherited.Set(flag(r.Byte()))
		} else {
			allowsMultiple.Set(flag(r.Byte()))
		}
	}
	return 1
}

// Package typemap reads the attributes that make up the maps of System.Runtime.InteropServices.TypeMapping.
package typemap

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/corelib/loader"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A call is what each function is given.
type call struct {
	thread     *vm.Thread
	objects    *vm.Objects
	loader     *loader.Loader
	marshaller *interop.Marshaller
}

type table = binding.Table[call]

var functions = binding.Lazy[call]{Tables: []func() table{typeMapFunctions}}

// Functions returns those that CoreLib calls.
func Functions(assemblies *loader.Loader, marshaller *interop.Marshaller) binding.Set {
	return functions.With(func(t *vm.Thread) call { return call{t, &t.Objects, assemblies, marshaller} })
}

func (c call) typeOf(t qcall.Type) *types.Type { return t.Resolve(c.thread.Handles) }

func typeMapFunctions() table {
	return table{
		"TypeMapLazyDictionary_ProcessAttributes": binding.Proc5(call.readTypeMaps),
		"VersionResilientHashCode_TypeHashCode":   binding.Func1(call.hashOfName),
	}
}

// hashOfName must agree with the hash that CoreLib has for a parsed name, and so asks for that.
func (c call) hashOfName(t qcall.Type) int32 {
	parse := c.thread.Types.CoreMethod(contract.TypeNameParserParse)
	text := c.objects.NewString(c.typeOf(t).Format(types.FormatNamespace | types.FormatFullInst))
	frame := c.thread.NewFrame(parse)
	// The span of characters, and "throwOnError". The options stay null.
	for i, word := range [...]mem.Word{text.At(abi.StringCharsOffset).Word(), mem.Word(text.Len()), 1} {
		frame.After(mem.Words(i)).StoreAddr(word.Addr())
	}
	c.thread.CallFrame(parse, frame)
	hash := c.thread.Types.CoreMethod(contract.VersionResilientHashCodeTypeHashCode)
	return int32(c.thread.Call(hash, c.objects.Load(frame).Word()))
}

// A typeMapEntry is ProcessAttributesCallbackArg: two strings of UTF-8.
type typeMapEntry struct {
	key, value         mem.Addr
	keySize, valueSize int32
}

// readTypeMaps hands the entries of a group to one or both of two callbacks, from an assembly and all those that it names
// as targets. The first word of the callbacks' state is the assembly that is being read.
func (c call) readTypeMaps(start qcall.Assembly, group qcall.Type, onExternal, onProxy mem.Addr, state qcall.Slot) {
	var assemblies []*types.Assembly
	// All is loaded before the first callback, since a failure to load starts the function again.
	for pending := []*types.Assembly{start.Resolve(c.thread.Types)}; len(pending) > 0; pending = pending[1:] {
		if a := pending[0]; !slices.Contains(assemblies, a) {
			assemblies = append(assemblies, a)
			pending = append(pending, c.typeMapTargets(a, c.typeOf(group))...)
		}
	}
	for _, a := range assemblies {
		state.Set(c.objects, c.loader.AssemblyObject(c.thread, a))
		external := groupAttributes(a, contract.TypeMapAttribute, group.Resolve(c.thread.Handles))
		if !c.reportEntries(external, onExternal, state) {
			return
		}
		proxies := groupAttributes(a, contract.TypeMapAssociationAttribute, group.Resolve(c.thread.Handles))
		if !c.reportEntries(proxies, onProxy, state) {
			return
		}
	}
}

// groupAttributes returns an assembly's attributes of a generic class whose argument is a group.
func groupAttributes(a *types.Assembly, generic contract.Type, group *types.Type) (found []metadata.CustomAttribute) {
	module := a.Module()
	for row := range module.CustomAttributes(metadata.AssemblyToken).All() {
		attribute := module.CustomAttribute(row)
		token := module.AttributeClass(attribute)
		if token.Table() != metadata.TableTypeSpec {
			continue
		}
		if class := a.Type(token, types.Generics{}); class.Is(generic) && class.Args()[0] == group {
			found = append(found, attribute)
		}
	}
	return found
}

func (c call) typeMapTargets(a *types.Assembly, group *types.Type) (targets []*types.Assembly) {
	for _, attribute := range groupAttributes(a, contract.TypeMapAssemblyTargetAttribute, group) {
		name := c.objects.NewString(attribute.TextArgument())
		loaded := vm.Object(c.thread.CallCore(contract.AssemblyLoad, name.Word()))
		targets = append(targets, loader.AssemblyOf(c.thread, loaded))
	}
	return targets
}

// reportEntries reports whether the callback, which may be null, took them all.
func (c call) reportEntries(attributes []metadata.CustomAttribute, callback mem.Addr, state qcall.Slot) bool {
	if callback == 0 {
		return true
	}
	entry := mem.Ptr[typeMapEntry](c.thread.Stack.Scratch(mem.SizeOf[typeMapEntry]()))
	for _, attribute := range attributes {
		r := metadata.NewBlobReader(attribute.Value)
		r.Uint16()
		key, hasKey := r.SerString()
		value, hasValue := r.SerString()
		if !hasKey || !hasValue {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
		entry.Set(typeMapEntry{mem.AddrOfString(key), mem.AddrOfString(value), int32(len(key)), int32(len(value))})
		isTaken := qcall.Bool(c.marshaller.Caller(callback)(c.thread, mem.Word(state), mem.Word(entry)))
		if isTaken == 0 {
			return false
		}
	}
	return true
}

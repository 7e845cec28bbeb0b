package corelib

import (
	"slices"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

func typeMapFunctions() table {
	return table{
		"TypeMapLazyDictionary_ProcessAttributes": binding.Proc5(call.readTypeMaps),
		"VersionResilientHashCode_TypeHashCode":   binding.Func1(call.hashOfName),
	}
}

// hashOfName must agree with the hash that CoreLib has for a parsed name, and so asks for that.
func (c call) hashOfName(t typeRef) int32 {
	parse := c.Thread.Types.CoreMethod(contract.TypeNameParserParse)
	text := c.Thread.Objects.NewString(c.typeOf(t).Format(types.FormatNamespace | types.FormatFullInst))
	frame := c.Thread.NewFrame(parse)
	// The span of characters, and "throwOnError". The options stay null.
	for i, word := range [...]mem.Addr{text.At(abi.StringCharsOffset), mem.Addr(text.Len()), 1} {
		frame.Add(i * mem.WordSize).SetWord(word)
	}
	c.Thread.CallFrame(parse, frame)
	hash := c.Thread.Types.CoreMethod(contract.VersionResilientHashCodeTypeHashCode)
	return int32(c.Thread.Call(hash, c.Thread.Objects.Load(frame).Addr()))
}

// A typeMapEntry is ProcessAttributesCallbackArg: two strings of UTF-8.
type typeMapEntry struct {
	key, value         mem.Addr
	keySize, valueSize int32
}

// readTypeMaps hands the entries of a group to one or both of two callbacks, from an assembly and all those that it names
// as targets. The first word of the callbacks' state is the assembly that is being read.
func (c call) readTypeMaps(start assemblyRef, group typeRef, onExternal, onProxy mem.Addr, state slot) {
	var assemblies []*types.Assembly
	// All is loaded before the first callback, since a failure to load starts the function again.
	for pending := []*types.Assembly{c.assemblyOf(start)}; len(pending) > 0; pending = pending[1:] {
		if a := pending[0]; !slices.Contains(assemblies, a) {
			assemblies = append(assemblies, a)
			pending = append(pending, c.typeMapTargets(a, c.typeOf(group))...)
		}
	}
	for _, a := range assemblies {
		c.set(state, c.assemblyObject(a))
		if !c.reportEntries(groupAttributes(a, contract.TypeMapAttribute, c.typeOf(group)), onExternal, state) ||
			!c.reportEntries(groupAttributes(a, contract.TypeMapAssociationAttribute, c.typeOf(group)), onProxy, state) {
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
	load := c.Thread.Types.CoreMethod(contract.AssemblyLoad)
	for _, attribute := range groupAttributes(a, contract.TypeMapAssemblyTargetAttribute, group) {
		targets = append(targets, c.assemblyOfObject(vm.Object(c.Thread.Call(load, c.Thread.Objects.NewString(attribute.TextArgument()).Addr()))))
	}
	return targets
}

// reportEntries reports whether the callback, which may be null, took them all.
func (c call) reportEntries(attributes []metadata.CustomAttribute, callback mem.Addr, state slot) bool {
	if callback == 0 {
		return true
	}
	entry := mem.Ptr[typeMapEntry](c.Thread.Stack.Scratch(int(unsafe.Sizeof(typeMapEntry{}))))
	for _, attribute := range attributes {
		r := metadata.NewBlobReader(attribute.Value)
		r.Uint16()
		key, hasKey := r.SerString()
		value, hasValue := r.SerString()
		if !hasKey || !hasValue {
			panic(vm.Fail(contract.CustomAttributeFormatException))
		}
		entry.Set(typeMapEntry{mem.AddrOfString(key), mem.AddrOfString(value), int32(len(key)), int32(len(value))})
		if flag(c.Marshaller.Caller(callback)(c.Thread, mem.Addr(state), mem.Addr(entry))) == 0 {
			return false
		}
	}
	return true
}

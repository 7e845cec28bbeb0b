package stacks

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// nameStatics names the objects in static fields. A TaskCompletionSource lends its name to its task.
func (r *reader) nameStatics() {
	r.names = map[vm.Object]string{}
	for _, root := range r.StaticRoots() {
		if root.Field == nil || r.names[root.Object] != "" && lookup.IsOfDotNet(root.Field.Owner().Assembly()) {
			continue
		}
		r.names[root.Object] = lookup.SpellStatic(root.Field)
		if class := r.typeOf(root.Object); class.Is(contract.TaskCompletionSource) || class.Is(contract.TaskCompletionSourceOfVoid) {
			r.names[vm.Object(root.Object.Data().LoadAddr())] = r.names[root.Object] + ".Task"
		}
	}
}

// nameByHolders names those of some sorted objects that have no name yet, after an instance field that refers to them. That takes
// another pass over the heap. An object of the program's own class is known well enough by that.
func (r *reader) nameByHolders(objects []vm.Object) {
	unnamed := slices.DeleteFunc(slices.Clone(objects), func(o vm.Object) bool {
		class := r.typeOf(o)
		return r.names[o] != "" || class != r.types.Core.Object && !class.IsArray() && !lookup.IsOfDotNet(class.Assembly())
	})
	if len(unnamed) == 0 {
		return
	}
	isOwn := map[vm.Object]bool{}
	r.Runtime.Heap.EachObject(func(holder mem.Addr) {
		slots := gc.SlotsOf(holder)
		for i := range slots.Count {
			target := vm.Object(slots.At(i).LoadAddr())
			if _, isWanted := slices.BinarySearch(unnamed, target); !isWanted || isOwn[target] {
				continue
			}
			class := r.typeOf(vm.Object(holder))
			if class.IsArray() {
				return
			}
			isOwn[target] = !lookup.IsOfDotNet(class.Assembly())
			r.names[target] = fieldName(class, mem.Offset(slots.At(i)-holder)-abi.FieldsOffset)
		}
	})
}

// fieldName calls a field of a class that the compiler has made what it is in the source.
func fieldName(class *types.Type, offset mem.Offset) string {
	slot, err := types.Try(func() string { return lookup.SpellSlot(class, offset) })
	switch {
	case err != nil:
		return "a " + lookup.Spell(class)
	case class.Name()[0] == '<':
		return "the variable " + slot[1:]
	}
	return lookup.Spell(class) + "::" + slot[1:]
}

// describe adds an object's address, since two may have the same name.
func (r *reader) describe(o vm.Object) string {
	class := r.typeOf(o)
	switch {
	case class == r.types.Core.RuntimeType:
		return "typeof(" + lookup.Spell(r.Runtime.Handles.Represented(o)) + ")"
	case r.names[o] != "":
		return fmt.Sprintf("%s (%s at %v)", r.names[o], lookup.Spell(class), o.Addr())
	}
	return fmt.Sprintf("the %s at %v", lookup.Spell(class), o.Addr())
}

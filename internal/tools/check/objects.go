package check

import (
	"fmt"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// objects says what is known of the objects in the managed heap.
type objects struct {
	rt     *vm.Runtime
	memory *shadow.Memory
}

// hasFlag is false where no object starts any more.
func (x objects) hasFlag(object mem.Addr, flag abi.Header) bool {
	return x.rt.Heap.ObjectAt(object) == object && abi.Header(gc.Header(object).Load())&flag != 0
}

// contentsOf returns an object's fields or elements.
func contentsOf(object mem.Addr) mem.Region {
	table := object.LoadAddr()
	flags := mem.Load[abi.MTFlag](table.Add(abi.MTFlags))
	baseSize := mem.Size(mem.Load[uint32](table.Add(abi.MTBaseSize)))
	if flags&abi.HasComponentSize == 0 {
		return mem.Region{Base: object.Add(abi.FieldsOffset), Size: baseSize - abi.HeaderSize - mem.Size(abi.FieldsOffset)}
	}
	first := baseSize - abi.HeaderSize
	if baseSize == abi.StringBaseSize {
		first = mem.Size(abi.StringCharsOffset)
	}
	return mem.Region{Base: object.After(first), Size: mem.Size(vm.Object(object).Len() * int(flags&abi.ComponentSizeMask))}
}

func (x objects) describe(object mem.Addr) string {
	switch class := x.rt.Handles.TypeOf(vm.Object(object)); {
	case class == x.rt.Types.Core.String:
		return fmt.Sprintf("a string of %d characters", vm.Object(object).Len())
	case class.IsArray():
		return fmt.Sprintf("an array of %d %s", vm.Object(object).Len(), lookup.Spell(class.Elem()))
	default:
		return "an object of type " + lookup.Spell(class)
	}
}

func (x objects) historyOf(object mem.Addr) []event {
	history := *x.memory.History(object)
	began := "pinned"
	ended := "unpinned"
	if x.hasFlag(object, abi.HeaderReturned) {
		began, ended = "rented", "returned"
	}
	return []event{{"allocated", x.memory.Status(object).Allocated}, {began, history.Pinned}, {ended, history.Unpinned}}
}

// isPinned gives an object that never moves a pin for good, so that checked code need not ask again.
func (x objects) isPinned(object mem.Addr) bool {
	pins := &x.memory.Status(object).Pins
	if atomic.LoadInt32(pins) > 0 {
		return true
	}
	if x.rt.Heap.Contains(object) && !x.hasFlag(object, abi.HeaderImmovable) {
		return false
	}
	atomic.AddInt32(pins, 1)
	return true
}

// describeWithSize is for a finding about bounds.
func (x objects) describeWithSize(object mem.Addr, size mem.Size) string {
	return x.describe(object) + ", which holds " + bytesText(size)
}

// An objectLayout says which parts of an object a program may touch.
type objectLayout struct {
	// lengthEnd is where the type pointer and the length end.
	lengthEnd mem.Addr
	// readable has a string's terminator and an array's bounds, beside the contents.
	contents, readable mem.Region
}

func (x objects) layoutOf(object mem.Addr) objectLayout {
	contents := contentsOf(object)
	l := objectLayout{lengthEnd: object.Add(abi.FieldsOffset), contents: contents, readable: contents}
	switch class := x.rt.Handles.TypeOf(vm.Object(object)); {
	case class == x.rt.Types.Core.String:
		l.lengthEnd = contents.Base
		l.readable.Size += 2
	case class.IsArray():
		l.lengthEnd = object.Add(abi.LengthOffset + 4)
		l.readable.Base = object.Add(abi.ArrayDataOffset)
		l.readable.Size = mem.Size(contents.End() - l.readable.Base)
	}
	return l
}

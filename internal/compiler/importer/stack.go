package importer

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An item is one entry of the evaluation stack.
type item struct {
	// parts holds a scalar, the scalars of a struct, or the address of a struct that stays in memory.
	parts [ir.MaxResults]*ir.Value
	// shape is nil unless the item is a struct.
	shape *shape
	// class is a scalar's declared type, if that is known.
	class *types.Type
	// method is what ldftn or ldvirtftn named.
	method *types.Method
}

func scalar(v *ir.Value) item { return item{parts: [ir.MaxResults]*ir.Value{v}} }

func object(v *ir.Value, class *types.Type) item {
	return item{parts: [ir.MaxResults]*ir.Value{v}, class: class}
}

// values returns the IR values that the item is passed as.
func (it *item) values() []*ir.Value {
	if it.shape == nil || it.shape.inMemory {
		return it.parts[:1]
	}
	return it.parts[:len(it.shape.parts)]
}

// invalid refuses a method.
func invalid(reason string) {
	panic(&types.Error{Kind: types.InvalidProgram, Message: "Common Language Runtime detected an invalid program: " + reason + "."})
}

func (t *translator) push(it item)          { t.stack = append(t.stack, it) }
func (t *translator) pushValue(v *ir.Value) { t.push(scalar(v)) }

// top returns the last items without taking them.
func (t *translator) top(count int) []item {
	if count > len(t.stack) {
		invalid("the stack underflows")
	}
	return t.stack[len(t.stack)-count:]
}

// take pops items. The result is valid until the next push.
func (t *translator) take(count int) []item {
	items := t.top(count)
	t.stack = t.stack[:len(t.stack)-count]
	return items
}

func (t *translator) pop() item { return t.take(1)[0] }

func (it item) value() *ir.Value {
	if it.shape != nil {
		invalid("a struct is used as a number or reference")
	}
	return it.parts[0]
}

func (it item) integer() *ir.Value {
	if !it.value().Type.IsInteger() {
		invalid("a float is used as an integer or reference")
	}
	return it.parts[0]
}

func (t *translator) popValue() *ir.Value   { return t.pop().value() }
func (t *translator) popInteger() *ir.Value { return t.pop().integer() }
func (t *translator) popAddress() *ir.Value { return t.widen(t.popInteger(), false) }

// coerce converts an item as storing or passing it does. A small integer is cut only if exact is set, since a store
// cuts it anyway.
func (t *translator) coerce(it item, s *shape, exact bool) item {
	switch {
	case it.shape == s:
		return it
	case s.isStruct && it.shape != nil && it.shape.size == s.size:
		return t.reinterpret(it, it.shape, s)
	case s.isStruct && it.shape == nil && len(s.parts) == 1:
		it.parts[0] = t.convert(it.parts[0], s.parts[0].mem, exact)
		it.shape = s
		return it
	case s.isStruct, len(s.parts) == 0:
		invalid("a value has the wrong type")
	case it.shape != nil && len(it.shape.parts) == 1:
		it.shape = nil
	}
	it.parts[0] = t.convert(it.value(), s.parts[0].mem, exact)
	return it
}

func (t *translator) convert(v *ir.Value, to ir.Type, exact bool) *ir.Value {
	switch {
	case v.Type == to:
		return v
	case v.Type.IsVector() || to.Widened().IsVector():
		invalid("a vector and a number are mixed")
	case v.Type.IsFloat() != to.IsFloat():
		invalid("a float and an integer are mixed")
	case to.IsFloat():
		return t.op(ir.OpFloatToFloat, to, v)
	case to.IsWord():
		return t.retagged(t.widen(v, false), to)
	case to.IsSmall() && exact:
		return t.extend(ir.I32, to, v)
	}
	return t.narrow(v)
}

// reinterpret gives a value's bytes another type of the same size.
func (t *translator) reinterpret(it item, from, to *shape) item {
	temp := t.temp(from)
	t.store(from, temp, it)
	return t.view(to, temp)
}

// peek returns the instruction at an offset, or a nop if control can also reach it from elsewhere.
func (t *translator) peek(offset int) il.Instruction {
	if t.body == nil || offset >= len(t.body.Code) || t.marks[offset]&startsBlock != 0 {
		return il.Instruction{Op: il.Nop, Offset: offset, Next: offset}
	}
	return t.decode(offset)
}

// isUsedAtOnce reports whether the next instruction is done with the top of the stack before it writes anything else.
func (t *translator) isUsedAtOnce() bool {
	switch next := t.peek(t.next); next.Op {
	case il.Stloc, il.Starg, il.Stfld, il.Stobj, il.Stelem, il.Ldfld, il.Ret, il.Pop:
		return true
	case il.Call, il.Callvirt:
		return len(t.callee(t.methodOperand(next)).params) > 0
	}
	return false
}

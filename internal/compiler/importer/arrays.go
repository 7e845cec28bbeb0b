package importer

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// arrays translates what IL does with arrays.
type arrays struct {
	b     *irgen.Builder
	mem   *irgen.Memory
	il    *reader
	stack *stack
}

// popElement pops a vector and an index.
func (a *arrays) popElement(s *irgen.Shape) (array irgen.Item, element irgen.Place) {
	index := a.stack.popInteger()
	array = a.stack.pop()
	base := a.b.Widen(array.Integer(), false)
	element = a.b.ElementAt(base, a.b.CheckIndex(index, a.b.Length(base)), s.Size, abi.ArrayDataOffset)
	element.Array = base
	return array, element
}

// popMultiElement pops an array of any rank, and an index for each dimension.
func (a *arrays) popMultiElement(s *irgen.Shape, rank int) (array irgen.Item, element irgen.Place) {
	indices := a.stack.take(rank)
	array = a.stack.pop()
	base := a.b.Widen(array.Integer(), false)
	flat := a.b.Word(0)
	for i, index := range indices {
		length := a.b.LoadScalar(ir.I32, irgen.Invariant(base, abi.ArrayDataOffset+mem.Offset(4*i), ir.MayFault|ir.NonNegative))
		lowerBound := a.b.LoadScalar(ir.I32, irgen.Invariant(base, abi.ArrayDataOffset+mem.Offset(4*(rank+i)), 0))
		position := a.b.CheckIndex(a.b.Op(ir.OpSub, ir.I32, a.b.Narrow(index.Integer()), lowerBound), length)
		flat = a.b.Op(ir.OpAdd, ir.I64, a.b.Op(ir.OpMul, ir.I64, flat, a.b.Widen(length, true)), position)
	}
	element = a.b.ElementAt(base, flat, s.Size, abi.ArrayDataOffset+mem.Offset(8*rank))
	element.Array = base
	return array, element
}

// declaredElement returns the type that an array's elements are known to have, or nil.
func declaredElement(array irgen.Item) *types.Type {
	if array.Class == nil || !array.Class.IsArray() {
		return nil
	}
	return array.Class.Elem()
}

func (a *arrays) loadElement(s *irgen.Shape) {
	array, element := a.popElement(s)
	it := a.mem.Load(s, element)
	if s.Type == a.mem.Core.Object {
		it.Class = declaredElement(array)
	}
	a.stack.push(it)
}

func (a *arrays) storeElement(s *irgen.Shape) {
	value := a.stack.pop()
	array, element := a.popElement(s)
	a.checkStore(s, array, value)
	a.mem.Store(s, element, value)
}

// checkStore raises ArrayTypeMismatchException unless an array can hold a value.
func (a *arrays) checkStore(s *irgen.Shape, array, value irgen.Item) {
	if !s.Type.IsReference() || value.Integer().IsConst(0) {
		return
	}
	if element := declaredElement(array); element != nil && element.IsExact() && value.Class == element {
		return
	}
	a.b.About(ir.OpCheckStore, ir.Void, ir.SymType, a.mem.Core.Object, array.Parts[0], a.b.Widen(value.Parts[0], false))
}

func (a *arrays) elementAddress(s *irgen.Shape) {
	array, element := a.popElement(s)
	a.pushAddressOf(s, array.Parts[0], element)
}

// pushAddressOf pushes an element's address. Nothing checks writes through it, so the array's type must be exact.
func (a *arrays) pushAddressOf(s *irgen.Shape, array *ir.Value, element irgen.Place) {
	if s.Type.IsReference() && !a.il.prefixes.isReadOnly && !s.Type.IsExact() {
		actual := a.b.LoadScalar(ir.Ptr, irgen.Invariant(a.b.MethodTable(array), abi.MTElementType, 0))
		a.b.Check(a.b.Compare(ir.Eq, actual, a.b.TypeHandle(s.Type)), abi.FaultArrayTypeMismatch)
	}
	a.stack.pushValue(a.b.Interior(element.Base, element.Offset))
}

// newArray pops the arguments of an array's constructor.
func (a *arrays) newArray(constructor *types.Method) {
	args := a.stack.take(len(constructor.Signature().Params))
	sizes := a.b.F.NewLocal(mem.Size(4*len(args)), 4).Addr
	for i, arg := range args {
		a.b.StoreScalar(ir.I32, irgen.Place{Base: sizes, Offset: mem.Offset(4 * i)}, a.b.Narrow(arg.Integer()))
	}
	array := a.b.Helper(abi.HelperAllocMulti, ir.Ref, a.b.TypeHandle(constructor.Owner()), sizes, a.b.Word(len(args)))
	array.Flags |= ir.NonNull
	a.stack.push(irgen.Object(array, constructor.Owner()))
}

// call translates a call to Get, Set or Address.
func (a *arrays) call(m *types.Method) {
	owner := m.Owner()
	s := a.mem.Shape(owner.Elem())
	var value, array irgen.Item
	var element irgen.Place
	if m.Name() == "Set" {
		value = a.stack.pop()
	}
	if owner.Kind() == types.Vector {
		array, element = a.popElement(s)
	} else {
		array, element = a.popMultiElement(s, owner.Rank())
	}
	switch m.Name() {
	case "Get":
		a.stack.push(a.mem.Load(s, element))
	case "Set":
		a.checkStore(s, array, value)
		a.mem.Store(s, element, value)
	default:
		a.pushAddressOf(s, array.Parts[0], element)
	}
}

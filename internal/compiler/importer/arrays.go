package importer

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// checkIndex checks an index against a 32-bit length, and returns it as a word.
func (t *translator) checkIndex(index, length *ir.Value) *ir.Value {
	if index.Type != ir.I32 {
		length = t.widen(length, true)
	}
	t.op(ir.OpCheckBounds, ir.Void, index, length)
	return t.widen(index, true)
}

func (t *translator) scaled(index *ir.Value, size int) *ir.Value {
	return t.op(ir.OpMul, ir.I64, index, t.word(size))
}

func (t *translator) elementAt(array, index *ir.Value, size, first int) place {
	return place{base: t.flagged(ir.OpAdd, ir.Byref, ir.Element|ir.NonNull, array, t.scaled(index, size)), offset: first}
}

// popElement pops a vector and an index.
func (t *translator) popElement(s *shape) (array item, element place) {
	index := t.popInteger()
	array = t.pop()
	base := t.widen(array.integer(), false)
	element = t.elementAt(base, t.checkIndex(index, t.length(base)), s.size, abi.ArrayDataOffset)
	element.array = base
	return array, element
}

// declaredElement returns the type that an array's elements are known to have, or nil.
func declaredElement(array item) *types.Type {
	if array.class == nil || !array.class.IsArray() {
		return nil
	}
	return array.class.Elem()
}

func (t *translator) loadElement(s *shape) {
	array, element := t.popElement(s)
	it := t.load(s, element)
	if s.t == t.core.Object {
		it.class = declaredElement(array)
	}
	t.push(it)
}

func (t *translator) storeElement(s *shape) {
	value := t.pop()
	array, element := t.popElement(s)
	t.checkStore(s, array, value)
	t.store(s, element, value)
}

func (t *translator) checkStore(s *shape, array, value item) {
	if !s.t.IsReference() || value.integer().IsConst(0) {
		return
	}
	if element := declaredElement(array); element != nil && element.IsExact() && value.class == element {
		return
	}
	t.about(ir.OpCheckStore, ir.Void, ir.SymType, t.core.Object, array.parts[0], t.widen(value.parts[0], false))
}

func (t *translator) elementAddress(s *shape) {
	array, element := t.popElement(s)
	t.pushAddressOf(s, array.parts[0], element)
}

// pushAddressOf pushes an element's address. Nothing checks writes through it, so the array's type must be exact.
func (t *translator) pushAddressOf(s *shape, array *ir.Value, element place) {
	if s.t.IsReference() && !t.isReadOnly && !s.t.IsExact() {
		actual := t.loadScalar(ir.Ptr, invariant(t.methodTable(array), abi.MTElementType, 0))
		t.check(t.compare(ir.Eq, actual, t.typeHandle(s.t)), abi.FaultArrayTypeMismatch)
	}
	t.pushValue(t.interior(element.base, element.offset))
}

func (t *translator) newVector(vector *types.Type, length *ir.Value) item {
	vector.Load()
	v := t.about(ir.OpAllocArray, ir.Ref, ir.SymType, vector, t.widen(length, false))
	v.Int = int64(vector.Elem().Size())
	return object(v, vector)
}

// newArray pops the arguments of an array's constructor.
func (t *translator) newArray(constructor *types.Method) {
	args := t.take(len(constructor.Signature().Params))
	sizes := t.f.NewLocal(4*len(args), 4).Addr
	for i, arg := range args {
		t.storeScalar(ir.I32, place{base: sizes, offset: 4 * i}, t.narrow(arg.integer()))
	}
	array := t.helper(abi.HelperAllocMulti, ir.Ref, t.typeHandle(constructor.Owner()), sizes, t.word(len(args)))
	array.Flags |= ir.NonNull
	t.push(object(array, constructor.Owner()))
}

// arrayMethod expands Get, Set and Address.
func arrayMethod(t *translator, m *types.Method) bool {
	owner := m.Owner()
	s := t.shape(owner.Elem())
	var value, array item
	var element place
	if m.Name() == "Set" {
		value = t.pop()
	}
	if owner.Kind() == types.Vector {
		array, element = t.popElement(s)
	} else {
		array, element = t.popMultiElement(s, owner.Rank())
	}
	switch m.Name() {
	case "Get":
		t.push(t.load(s, element))
	case "Set":
		t.checkStore(s, array, value)
		t.store(s, element, value)
	default:
		t.pushAddressOf(s, array.parts[0], element)
	}
	return true
}

func (t *translator) popMultiElement(s *shape, rank int) (array item, element place) {
	indices := t.take(rank)
	array = t.pop()
	base := t.widen(array.integer(), false)
	flat := t.word(0)
	for i, index := range indices {
		length := t.loadScalar(ir.I32, invariant(base, abi.ArrayDataOffset+4*i, ir.MayFault|ir.NonNegative))
		lowerBound := t.loadScalar(ir.I32, invariant(base, abi.ArrayDataOffset+4*(rank+i), 0))
		position := t.checkIndex(t.op(ir.OpSub, ir.I32, t.narrow(index.integer()), lowerBound), length)
		flat = t.op(ir.OpAdd, ir.I64, t.op(ir.OpMul, ir.I64, flat, t.widen(length, true)), position)
	}
	element = t.elementAt(base, flat, s.size, abi.ArrayDataOffset+8*rank)
	element.array = base
	return array, element
}

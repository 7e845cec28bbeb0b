package eval

import (
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (e *Evaluator) index(v Value, args []Value) Value {
	v = e.Actual(v)
	needsLength := len(args) == 1 && (args[0].Type == e.systemType("Index") || args[0].Type == e.systemType("Range"))
	switch {
	case v.IsNull():
		panic(failure("null cannot be indexed"))
	case v.Type.IsArray() && needsLength:
		return e.indexByLength(v, args[0])
	case v.Type.IsArray() && e.isDry:
		return e.standIn(v.Type.Elem()).reachedFrom(v)
	case v.Type.IsArray():
		return e.Element(v, e.placeIn(v, args))
	case v.Type.Kind() == types.Pointer && len(args) == 1:
		distance := mem.Offset(e.integer(args[0])) * mem.Offset(v.Type.Elem().Size())
		return Variable(v.Type.Elem(), v.At.LoadAddr().Add(distance))
	}
	indexers := map[*types.Method]property{}
	var getters []*types.Method
	for _, owner := range supertypes(v.Type) {
		for _, p := range propertiesOf(owner) {
			if p.isIndexer() && !strings.Contains(p.name, ".") {
				indexers[p.getter] = p
				getters = append(getters, p.getter)
			}
		}
	}
	getter := e.choose(getters, args)
	if getter == nil && needsLength {
		return e.indexByLength(v, args[0])
	}
	if getter == nil {
		panic(noOverload(v.Type, "indexer", args))
	}
	return e.get(indexers[getter], v, args...)
}

func (e *Evaluator) integer(v Value) int64 { return int64(numberOf(e.convert(v, e.core().Int64)).bits) }

// placeIn returns where in memory an array has the element of some indexes.
func (e *Evaluator) placeIn(array Value, indexes []Value) (place int) {
	lengths, lowest := e.bounds(array)
	if len(indexes) != len(lengths) {
		panic(noOverload(array.Type, "indexer", indexes))
	}
	for i, v := range indexes {
		index := e.integer(v) - int64(lowest[i])
		if index < 0 || index >= int64(lengths[i]) {
			panic(failf("the index %d is outside the array, whose length is %d", e.integer(v), lengths[i]))
		}
		place = place*int(lengths[i]) + int(index)
	}
	return place
}

// rangeOf takes its two ends, each a number or an Index.
func (e *Evaluator) rangeOf(ends []Value) Value { return e.construct(e.systemType("Range"), ends) }

// indexByLength does what C# does for an Index or a Range that no indexer takes.
func (e *Evaluator) indexByLength(v, place Value) Value {
	length, ok := e.member(v, "Length", nil)
	if !ok {
		length = e.Member(v, "Count")
	}
	if place.Type == e.systemType("Index") {
		return e.index(v, []Value{e.callInstance(place, "GetOffset", length)})
	}
	if v.Type.IsArray() {
		return e.callStatic(e.systemType("Runtime.CompilerServices.RuntimeHelpers"), "GetSubArray", []Value{v, place})
	}
	part := e.elementsOf(e.callInstance(place, "GetOffsetAndLength", length))
	if v.Type == e.core().String {
		return e.callInstance(v, "Substring", part...)
	}
	return e.callInstance(v, "Slice", part...)
}

package convert

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// IsSpan reports whether a type is a Span or a ReadOnlySpan.
func IsSpan(t *types.Type) bool { return t.Is(contract.Span) || t.Is(contract.ReadOnlySpan) }

// IsMemory reports whether it is a Memory or a ReadOnlyMemory.
func IsMemory(t *types.Type) bool {
	return t.Is(contract.Memory) || t.Is(contract.ReadOnlyMemory)
}

// IsImmutableArray reports whether it is an ImmutableArray, which is nothing but a reference to its array.
func IsImmutableArray(t *types.Type) bool {
	if t.Kind() != types.ValueType || t.Name() != "ImmutableArray`1" || t.Namespace() != "System.Collections.Immutable" {
		return false
	}
	return t.Size() == mem.WordSize && slices.ContainsFunc(t.Fields(), func(f *types.Field) bool {
		return !f.IsStatic() && f.Type() == t.Args()[0].Vector()
	})
}

// memoryMethod returns the first of two methods for a Memory, and the second for a ReadOnlyMemory.
func memoryMethod(memory *types.Type, writable, readOnly contract.Method) *types.Method {
	if memory.Is(contract.Memory) {
		return memory.CoreMethod(writable)
	}
	return memory.CoreMethod(readOnly)
}

// A Span is the layout of both kinds of span.
type Span struct {
	Start  mem.Addr
	Length int32
}

// SpanOf returns the elements of an array, which must be pinned.
func SpanOf(array vm.Object) Span { return Span{array.At(abi.ArrayDataOffset), int32(array.Len())} }

// ElementOf returns what an array, a span or a sequence holds, or nil.
func ElementOf(t *types.Type) *types.Type {
	switch {
	case t.Kind() == types.Vector:
		return t.Elem()
	case IsSpan(t), IsMemory(t), t.Is(contract.IEnumerable):
		return t.Args()[0]
	case t.IsNamed() && t != t.Universe().Core.String:
		for _, face := range t.Interfaces() {
			if face.Is(contract.IEnumerable) {
				return face.Args()[0]
			}
		}
	}
	return nil
}

func instance(u *types.Universe, generic contract.Type, args ...*types.Type) *types.Type {
	return u.CoreType(generic).Instantiate(args...)
}

// A Block converts elements that lie one after another.
type Block struct {
	element *Conversion
	size    mem.Size
	// IsSame says that they are copied as bytes.
	IsSame bool
}

// FindBlock takes the pair of one element.
func FindBlock(find Find, p Pair) (Block, error) {
	element, err := find(p)
	if err != nil {
		return Block{}, fmt.Errorf("an element: %w", err)
	}
	return Block{element, p.Managed.Size(), IsSame(p.Go, p.Managed)}, nil
}

// Run converts all elements of a Go slice or array, in the direction that the block was found for.
func (b Block) Run(t *vm.Thread, g reflect.Value, start mem.Addr, direction Direction, depth int) {
	if b.IsSame && g.Kind() == reflect.Slice {
		own := unsafe.Slice((*byte)(g.UnsafePointer()), g.Len()*int(b.size))
		if direction == ToGo {
			copy(own, start.Bytes(mem.Len(own)))
		} else {
			mem.Put(start, own)
		}
		return
	}
	scope := t.Scope()
	for i := range g.Len() {
		b.element.Run(t, g.Index(i), start.After(mem.Size(i)*b.size), deeper(t, depth))
		t.Release(scope)
	}
}

func (b *builder) sequence(p Pair) (Conversion, error) {
	if p.Go.Kind() == reflect.String && p.Managed.Is(contract.ReadOnlySpan) && ElementOf(p.Managed).Kind() == types.Char {
		return either(p, costLoose,
			func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
				s := t.Objects.NewString(g.String())
				mem.Store(at, Span{s.At(abi.StringCharsOffset), int32(s.Len())})
			},
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
				span := mem.Load[Span](at)
				g.SetString(vm.TextOf(mem.Slice[uint16](span.Start, int(span.Length))))
			})
	}
	element := ElementOf(p.Managed)
	if p.Go.Kind() != reflect.Slice && p.Go.Kind() != reflect.Array || element == nil || element.IsByRefLike() {
		return Conversion{}, errOther
	}
	block, err := FindBlock(b.find, p.With(p.Go.Elem(), element))
	if err != nil {
		return Conversion{}, err
	}
	// A span is the best match, and then an array.
	cost := block.element.Cost
	switch {
	case IsSpan(p.Managed):
	case p.Managed.IsArray():
		cost++
	default:
		cost += 2
	}
	if p.Direction == ToGo {
		return Conversion{Run: toSlice(p, block, elementsOf(p.Managed, element)), Cost: cost}, nil
	}
	fromArray := wrapperOf(p.Managed, element)
	if fromArray == nil {
		return Conversion{}, errOther
	}
	return Conversion{Run: func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
		if g.Len() > abi.MaxArrayLength {
			panic(outOfRange(fmt.Sprint("a slice of ", g.Len()), "an array"))
		}
		// A nil slice is empty, as in Go, since little managed code expects null for a collection.
		array := t.Objects.NewVector(element, g.Len())
		block.Run(t, g, SpanOf(array).Start, ToManaged, depth)
		fromArray(t, array, at)
	}, Cost: cost}, nil
}

// wrapperOf returns what makes a collection of an array's elements, or nil.
func wrapperOf(collection, element *types.Type) func(t *vm.Thread, array vm.Object, at mem.Addr) {
	u := element.Universe()
	switch {
	case IsSpan(collection):
		return func(_ *vm.Thread, array vm.Object, at mem.Addr) { mem.Store(at, SpanOf(array)) }
	case IsMemory(collection):
		fromArray := memoryMethod(collection, contract.MemoryFromArray, contract.ReadOnlyMemoryFromArray)
		return func(t *vm.Thread, array vm.Object, at mem.Addr) {
			t.Objects.CopyValue(collection, at, call(t, fromArray, word(array.Addr())))
		}
	case collection.IsArray(), IsImmutableArray(collection):
		return func(t *vm.Thread, array vm.Object, at mem.Addr) { t.Objects.Store(at, array) }
	}
	class := concrete(collection, instance(u, contract.List, element), instance(u, contract.HashSet, element))
	switch {
	case class.Is(contract.List):
		return func(t *vm.Thread, array vm.Object, at mem.Addr) {
			// The array becomes the list's own.
			list := t.Construct(class.DefaultConstructor())
			t.Objects.Store(list.Data().Add(class.CoreField(contract.ListItems).Offset()), array)
			mem.Store(list.Data().Add(class.CoreField(contract.ListSize).Offset()), int32(array.Len()))
			t.Objects.Store(at, list)
		}
	case class.Is(contract.HashSet):
		return func(t *vm.Thread, array vm.Object, at mem.Addr) {
			t.Objects.Store(at, t.Construct(class.CoreMethod(contract.NewHashSetFromSequence), array.Word()))
		}
	}
	add := adderOf(class, element)
	if add == nil {
		return nil
	}
	return func(t *vm.Thread, array vm.Object, at mem.Addr) {
		made := t.Construct(class.DefaultConstructor())
		scope := t.Scope()
		for i := range array.Len() {
			from := SpanOf(array).Start.After(mem.Size(i) * element.Size())
			callOn(t, add, made.Addr(), func(at mem.Addr) { mem.Copy(at, from, element.Size()) })
			t.Release(scope)
		}
		t.Objects.Store(at, made)
	}
}

// concrete returns the first of the usual classes that can stand for a type, or else the type.
func concrete(t *types.Type, usual ...*types.Type) *types.Type {
	for _, class := range usual {
		if class.CastsTo(t) {
			return class
		}
	}
	return t
}

// adderOf returns nil unless a class can be made empty and then filled.
func adderOf(class, element *types.Type) *types.Method {
	face := instance(class.Universe(), contract.ICollection, element)
	if !class.IsReference() || class.IsAbstract() {
		return nil
	}
	if constructor := class.DefaultConstructor(); constructor == nil || !constructor.IsPublic() || !class.CastsTo(face) {
		return nil
	}
	return face.CoreMethod(contract.ICollectionAdd)
}

// elementsOf returns what lays out the elements of a collection, and pins them. It reports whether that is not null.
// Other sequences are run into a list first, so that the runtime's limits end one that is endless.
func elementsOf(collection, element *types.Type) func(t *vm.Thread, at mem.Addr) (Span, bool) {
	u := element.Universe()
	if IsImmutableArray(collection) {
		collection = element.Vector()
	}
	return func(t *vm.Thread, at mem.Addr) (Span, bool) {
		switch {
		case IsSpan(collection):
			return mem.Load[Span](at), true
		case IsMemory(collection):
			getSpan := memoryMethod(collection, contract.MemoryGetSpan, contract.ReadOnlyMemoryGetSpan)
			return mem.Load[Span](callOn(t, getSpan, at)), true
		}
		o := t.Objects.Box(collection, at)
		list := instance(u, contract.List, element)
		switch {
		case o == 0:
			return Span{}, false
		case t.Handles.TypeOf(o).Kind() == types.Vector:
			return SpanOf(o), true
		}
		o = t.Construct(list.CoreMethod(contract.NewListFromSequence), o.Word())
		items := t.Objects.Load(o.Data().Add(list.CoreField(contract.ListItems).Offset()))
		size := mem.Load[int32](o.Data().Add(list.CoreField(contract.ListSize).Offset()))
		return Span{SpanOf(items).Start, size}, true
	}
}

func toSlice(p Pair, block Block, elements func(*vm.Thread, mem.Addr) (Span, bool)) Run {
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
		span, isThere := elements(t, at)
		g.SetZero()
		switch {
		case !isThere:
			return
		case g.Kind() == reflect.Slice:
			chargeCopy(t, mem.Size(span.Length)*mem.Size(p.Go.Elem().Size()))
			g.Set(reflect.MakeSlice(p.Go, int(span.Length), int(span.Length)))
		case g.Len() != int(span.Length):
			panic(outOfRange(fmt.Sprint("a collection of ", span.Length), "Go's "+p.Go.String()))
		}
		block.Run(t, g, span.Start, ToGo, depth)
	}
}

// Package convert copies values between Go's types and .NET's.
//
// A [Conversion] is worked out once for a pair of types, so that a pair that cannot work is known before any call.
// Running one throws, as package vm does, if a particular value does not fit.
//
// convert.go tries the rules in order. Each of the other files has the rules for one kind of value.
package convert

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Direction says which side is written.
type Direction uint8

// The directions.
const (
	ToManaged Direction = iota
	ToGo
	// IntoObject sets the members of an object that exists from a pointer to a Go struct.
	IntoObject
)

// A Pair says what to convert.
type Pair struct {
	Go        reflect.Type
	Managed   *types.Type
	Direction Direction
	// IsNative gives the managed side the meanings that it has in a native import: a pointer may be text, an integer a
	// truth value, and a SafeHandle its number.
	IsNative bool
}

// With returns the pair for a part of the values.
func (p Pair) With(g reflect.Type, m *types.Type) Pair { return Pair{g, m, p.Direction, p.IsNative} }

func (p Pair) mismatch() error {
	if p.Direction == ToGo {
		return fmt.Errorf(".NET's %s does not convert to Go's %v", lookup.Spell(p.Managed), p.Go)
	}
	return fmt.Errorf("Go's %v does not convert to .NET's %s", p.Go, lookup.Spell(p.Managed)) //nolint:staticcheck // Go is a name.
}

// A Run converts one value. The managed one lies at an address that does not move. The Go one must be settable for ToGo.
// The depth counts the values that this one lies in.
type Run func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int)

// A Conversion is how one pair converts.
type Conversion struct {
	Run Run
	// Cost ranks overloads: it is zero for types that are the same in all but name.
	Cost int
	// IsHandle says that the Go type refers to the object, and is no copy of it.
	IsHandle bool
}

// Costs. An integer that is widened costs one for each doubling.
const (
	costLoose   = 4
	costHandle  = 1
	costDynamic = 16
)

// costIf returns a cost if a condition holds, and otherwise zero.
func costIf(condition bool, cost int) int {
	if condition {
		return cost
	}
	return 0
}

// A Find returns the conversion for a pair. It may not be complete until the outermost one is.
type Find func(Pair) (*Conversion, error)

// Env is what a table needs from the layer that runs calls.
type Env interface {
	// Wrap returns a pointer of the handle type for an object that is not null, and Unwrap the pinned object.
	Wrap(t *vm.Thread, o vm.Object) reflect.Value
	Unwrap(t *vm.Thread, handle reflect.Value) vm.Object
	// Function converts between a Go function and a delegate or function pointer.
	Function(p Pair, find Find) (Run, error)
	// Lazy converts streams and sequences without copying them. For any other pair it returns neither a run nor an error.
	Lazy(p Pair, find Find) (Run, error)
	// Implementation makes objects that implement an interface with the methods of a Go value.
	Implementation(p Pair, find Find) (Run, error)
	// Held returns the value in an interface that is not nil.
	Held(g reflect.Value) reflect.Value
	// Fetch precedes the copying of a value that has methods, if the table's values are lent.
	Fetch(t *vm.Thread, g reflect.Value)
}

// A Table holds one runtime's conversions. It is safe for concurrent use.
type Table struct {
	Universe *types.Universe
	Env      Env
	// Handle is the pointer type that stands for any object, and Decimal the string type that stands for a decimal.
	Handle, Decimal reflect.Type
	// AreLent says that Go's values only stand in for those of another process.
	AreLent bool

	known sync.Map // Pair to answer
}

type answer struct {
	*Conversion
	err error
}

// Find returns the conversion for a pair, or why there is none. It may panic as package types does.
func (tb *Table) Find(p Pair) (*Conversion, error) {
	if known, ok := tb.known.Load(p); ok {
		return known.(answer).Conversion, known.(answer).err
	}
	b := &builder{table: tb, begun: map[Pair]*Conversion{}}
	c, err := b.find(p)
	tb.known.Store(p, answer{c, err})
	return c, err
}

// Forget drops the conversions for the load contexts that have ended.
func (tb *Table) Forget() {
	for p := range tb.known.Range {
		if p.(Pair).Managed.Context().HasEnded() {
			tb.known.Delete(p)
		}
	}
}

// Convert finds and runs a conversion, and throws if there is none.
func (tb *Table) Convert(t *vm.Thread, p Pair, g reflect.Value, at mem.Addr, depth int) {
	var c *Conversion
	var err error
	t.Loading(func() { c, err = tb.Find(p) })
	if err != nil {
		panic(vm.Failf(contract.InvalidCastException, "%v", err))
	}
	c.Run(t, g, at, deeper(t, depth))
}

// A builder works out one conversion and its parts, which may include itself.
type builder struct {
	table *Table
	begun map[Pair]*Conversion
}

// errOther says that a rule is not the one for a pair.
var errOther = errors.New("another rule")

func (b *builder) find(p Pair) (*Conversion, error) {
	if c := b.begun[p]; c != nil {
		return c, nil
	}
	c := new(Conversion)
	b.begun[p] = c
	rules := []func(Pair) (Conversion, error){
		b.handle, b.lazy, b.dynamic, b.implementation, b.copied,
	}
	if p.Direction == IntoObject {
		rules = []func(Pair) (Conversion, error){b.record}
	}
	var err error
	*c, err = firstOf(p, rules...)
	if errors.Is(err, errOther) {
		err = p.mismatch()
	}
	if err != nil {
		delete(b.begun, p)
		return nil, err
	}
	return c, nil
}

// firstOf follows the first rule that is the one for a pair.
func firstOf(p Pair, rules ...func(Pair) (Conversion, error)) (c Conversion, err error) {
	err = errOther
	for i := 0; i < len(rules) && errors.Is(err, errOther); i++ {
		c, err = rules[i](p)
	}
	return c, err
}

// copied has the rules that go by what a value holds.
func (b *builder) copied(p Pair) (Conversion, error) {
	c, err := firstOf(p, b.native, b.scalar, b.wellKnown, b.function, b.optional, b.sequence, b.dictionary, b.boxed, b.record)
	if run := c.Run; b.table.AreLent && p.Direction == ToManaged && p.Go.NumMethod() > 0 {
		c.Run = func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			b.table.Env.Fetch(t, g)
			run(t, g, at, depth)
		}
	}
	return c, err
}

func (b *builder) lazy(p Pair) (Conversion, error) {
	run, err := b.table.Env.Lazy(p, b.find)
	if run == nil && err == nil {
		return Conversion{}, errOther
	}
	return Conversion{Run: run, Cost: costIf(!p.Managed.Is(contract.Stream), 1)}, err
}

// implementation leaves a Go value to be copied if its methods do not fit an interface, but that works.
func (b *builder) implementation(p Pair) (Conversion, error) {
	hasMethods := p.Go.NumMethod() > 0 || reflect.PointerTo(p.Go).NumMethod() > 0
	isRecord := p.Go.Kind() == reflect.Struct || p.Go.Kind() == reflect.Pointer && p.Go.Elem().Kind() == reflect.Struct
	if p.Direction != ToManaged || !p.Managed.IsInterface() || !hasMethods && !isRecord {
		return Conversion{}, errOther
	}
	run, err := b.table.Env.Implementation(p, b.find)
	if err == nil {
		return Conversion{Run: run, Cost: costHandle}, nil
	}
	if copied, copyErr := b.copied(p); copyErr == nil {
		return copied, nil
	}
	return Conversion{}, err
}

// either returns the conversion of a pair's direction.
func either(p Pair, cost int, toManaged, toGo Run) (Conversion, error) {
	if p.Direction == ToGo {
		return Conversion{Run: toGo, Cost: cost}, nil
	}
	return Conversion{Run: toManaged, Cost: cost}, nil
}

// MaxDepth bounds how deeply values may nest, which ends a cycle.
const MaxDepth = 1000

// deeper is also where a large conversion lets the collector in, and notices the runtime's end.
func deeper(t *vm.Thread, depth int) int {
	t.Checkpoint()
	if depth == MaxDepth {
		const message = "the value nests more than %d deep, or contains itself; pass it as a handle"
		panic(vm.Failf(contract.InvalidCastException, message, MaxDepth))
	}
	return depth + 1
}

// chargeCopy counts memory that a value is about to take in Go. Objects that are shared are copied for each use, so a small
// heap could otherwise fill the process.
func chargeCopy(t *vm.Thread, size mem.Size) {
	t.Loan.CopiedOut += size
	if t.Loan.CopiedOut > t.Runtime.Budget.Limit() {
		const message = "the copy for Go would be larger than the runtime's memory limit; take it as a handle"
		panic(vm.Failf(contract.OutOfMemoryException, message))
	}
}

func outOfRange[T any](value T, to string) *vm.Failure {
	return vm.Failf(contract.OverflowException, "%v does not fit %s", value, to)
}

func (b *builder) function(p Pair) (Conversion, error) {
	isPointer := p.Managed.Kind() == types.FunctionPointer || p.IsNative && p.Managed.Kind() == types.IntPtr
	if p.Go.Kind() != reflect.Func || !p.Managed.IsDelegate() && (!isPointer || p.Direction != ToGo) {
		return Conversion{}, errOther
	}
	run, err := b.table.Env.Function(p, b.find)
	return Conversion{Run: run}, err
}

// optional converts a Go pointer, whose nil is null, and a nullable from a value that is there.
func (b *builder) optional(p Pair) (Conversion, error) {
	isPointer := p.Go.Kind() == reflect.Pointer
	managed := p.Managed
	offset := mem.Offset(0)
	if managed.IsNullable() {
		offset = managed.CoreField(contract.NullableValue).Offset()
		managed = managed.NullableValue()
	}
	if !isPointer && (!p.Managed.IsNullable() || p.Direction == ToGo) {
		return Conversion{}, errOther
	}
	inner := p.Go
	if isPointer {
		inner = inner.Elem()
	}
	value, err := b.find(p.With(inner, managed))
	if err != nil {
		return Conversion{}, err
	}
	isNullable := p.Managed.IsNullable()
	mayBeNull := p.Managed.IsNullable() || p.Managed.IsReference()
	size := p.Managed.Size()
	return either(p, value.Cost+costIf(isPointer != mayBeNull, 1),
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			switch {
			case isPointer && g.IsNil() && !mayBeNull:
				panic(NullFailure(p.Managed))
			case isPointer && g.IsNil():
				mem.Clear(at, size)
				return
			case isPointer:
				g = g.Elem()
			}
			value.Run(t, g, at.Add(offset), deeper(t, depth))
			if isNullable {
				mem.Store(at, true)
			}
		},
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			g.SetZero()
			if isNullable && !mem.Load[bool](at) || !isNullable && mayBeNull && at.LoadAddr() == 0 {
				return
			}
			chargeCopy(t, mem.Size(inner.Size()))
			g.Set(reflect.New(inner))
			value.Run(t, g.Elem(), at.Add(offset), deeper(t, depth))
		})
}

// NullFailure is what is thrown for nil where a value is needed.
func NullFailure(of *types.Type) *vm.Failure {
	return vm.Failf(contract.ArgumentNullException, "nil does not convert to .NET's %s", lookup.Spell(of))
}

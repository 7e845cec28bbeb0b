package convert

import (
	"math"
	"reflect"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// IsHandle reports whether a Go type is the handle type, or a struct that only embeds one, as generated wrappers do.
func (tb *Table) IsHandle(g reflect.Type) bool {
	for g.Kind() == reflect.Struct && g.NumField() == 1 && g.Field(0).Anonymous && g.Field(0).IsExported() {
		g = g.Field(0).Type
	}
	return g == tb.Handle
}

func handleIn(g reflect.Value) reflect.Value {
	for g.Kind() == reflect.Struct {
		g = g.Field(0)
	}
	return g
}

// ObjectIn returns the pinned object behind a value of which IsHandle is true.
func (tb *Table) ObjectIn(t *vm.Thread, g reflect.Value) vm.Object {
	g = handleIn(g)
	if g.IsNil() {
		return 0
	}
	return tb.Env.Unwrap(t, g)
}

// IsBoxable reports whether the values of a type can be objects.
func IsBoxable(t *types.Type) bool { return t.IsReference() || t.IsValueType() && !t.IsByRefLike() }

// HasZero reports whether a handle of some Go type that holds nothing is a struct's default. A nil pointer is always null.
func HasZero(handle reflect.Type, t *types.Type) bool {
	return handle.Kind() == reflect.Struct && t.IsValueType()
}

// handle leaves numbers and text to Go's own types, so that a handle in the wrong place is found early.
func (b *builder) handle(p Pair) (Conversion, error) {
	if !b.table.IsHandle(p.Go) {
		return Conversion{}, errOther
	}
	if !IsBoxable(p.Managed) || p.Managed.Kind().IsPrimitive() {
		return Conversion{}, p.mismatch()
	}
	hasZero := HasZero(p.Go, p.Managed)
	c, err := either(p, costHandle+costIf(p.Managed == b.table.Universe.Core.Object, costLoose),
		func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			if o := b.table.ObjectIn(t, g); o == 0 && hasZero {
				mem.Clear(at, p.Managed.Size())
			} else {
				Assign(t, p.Managed, at, o)
			}
		},
		func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			if o := t.Objects.Box(p.Managed, at); o != 0 {
				handleIn(g).Set(b.table.Env.Wrap(t, o))
			} else {
				g.SetZero()
			}
		})
	c.IsHandle = true
	return c, err
}

// Accepts reports whether a variable of a type can take an object.
func Accepts(t *vm.Thread, variable *types.Type, o vm.Object) bool {
	if o == 0 {
		return variable.IsReference() || variable.IsNullable()
	}
	if variable.IsNullable() {
		variable = variable.NullableValue()
	}
	is, _ := vm.IsInstance(t, o, variable)
	return is
}

// Assign stores an object, or the value in it, in a variable. It throws if that is of another type.
func Assign(t *vm.Thread, variable *types.Type, at mem.Addr, o vm.Object) {
	switch {
	case Accepts(t, variable, o):
		t.Objects.Unbox(variable, at, o)
	case o == 0:
		panic(NullFailure(variable))
	default:
		panic(vm.CastFailure(t.Handles.TypeOf(o), variable))
	}
}

// dynamic converts Go's any, by the type of each value.
func (b *builder) dynamic(p Pair) (Conversion, error) {
	// An object may turn out to be a stream, which has Go's methods.
	mayFitLater := p.Direction == ToGo && p.Managed == b.table.Universe.Core.Object && p.Go.NumMethod() > 0
	if p.Go.Kind() != reflect.Interface || mayFitLater {
		return Conversion{}, errOther
	}
	if p.Direction == ToGo && (p.Go.NumMethod() > 0 || !IsBoxable(p.Managed) && b.table.goTypeFor(p.Managed) == b.table.Handle) {
		return Conversion{}, p.mismatch()
	}
	return either(p, costDynamic,
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			if g.IsNil() {
				Assign(t, p.Managed, at, 0)
			} else {
				held := b.table.Env.Held(g)
				b.table.Convert(t, p.With(held.Type(), p.Managed), held, at, depth)
			}
		},
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			actual, at := actualOf(t, p.Managed, at)
			g.SetZero()
			if actual != nil {
				value := reflect.New(b.table.goTypeFor(actual)).Elem()
				b.table.Convert(t, p.With(value.Type(), actual), value, at, depth)
				g.Set(value)
			}
		})
}

// actualOf returns the type of the value in a variable and where it lies, or nil for null.
func actualOf(t *vm.Thread, variable *types.Type, at mem.Addr) (*types.Type, mem.Addr) {
	if !variable.IsReference() && !variable.IsNullable() {
		return variable, at
	}
	switch o := t.Objects.Box(variable, at); {
	case o == 0:
		return nil, 0
	case t.Handles.TypeOf(o).IsValueType():
		return t.Handles.TypeOf(o), o.Data()
	default:
		// The variable may change meanwhile.
		at = t.Stack.Scratch(mem.WordSize)
		at.StoreAddr(o.Addr())
		return t.Handles.TypeOf(o), at
	}
}

var (
	anyType = reflect.TypeFor[any]()

	goScalars = map[types.Kind]reflect.Type{
		types.Boolean: reflect.TypeFor[bool](), types.Char: reflect.TypeFor[rune](),
		types.Int8: reflect.TypeFor[int8](), types.UInt8: reflect.TypeFor[uint8](),
		types.Int16: reflect.TypeFor[int16](), types.UInt16: reflect.TypeFor[uint16](),
		types.Int32: reflect.TypeFor[int32](), types.UInt32: reflect.TypeFor[uint32](),
		types.Int64: reflect.TypeFor[int64](), types.UInt64: reflect.TypeFor[uint64](),
		types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
		types.IntPtr: reflect.TypeFor[int](), types.UIntPtr: reflect.TypeFor[uint](), types.Pointer: reflect.TypeFor[uintptr](),
	}
	managedScalars = map[reflect.Kind]types.Kind{
		reflect.Bool: types.Boolean, reflect.Int8: types.Int8, reflect.Uint8: types.UInt8, reflect.Int16: types.Int16,
		reflect.Uint16: types.UInt16, reflect.Int32: types.Int32, reflect.Uint32: types.UInt32, reflect.Int64: types.Int64,
		reflect.Uint64: types.UInt64, reflect.Int: types.Int64, reflect.Uint: types.UInt64, reflect.Uintptr: types.UIntPtr,
		reflect.Float32: types.Float32, reflect.Float64: types.Float64,
	}
)

// GoScalar returns the Go type for a number, an enum, text or a time, or nil. A decimal is not among them.
func GoScalar(t *types.Type) reflect.Type {
	switch {
	case t.Is(contract.String), t.Is(contract.Guid):
		return reflect.TypeFor[string]()
	case t.Is(contract.DateTime), t.Is(contract.DateTimeOffset), t.Is(contract.DateOnly):
		return timeType
	case t.Is(contract.TimeSpan), t.Is(contract.TimeOnly):
		return durationType
	}
	return goScalars[t.Underlying().Kind()]
}

// goTypeFor returns the Go type that a value has in an any.
func (tb *Table) goTypeFor(t *types.Type) reflect.Type {
	part := func(t *types.Type) reflect.Type {
		if g := tb.goTypeFor(t); g != tb.Handle {
			return g
		}
		return anyType
	}
	switch {
	case GoScalar(t) != nil:
		return GoScalar(t)
	case t.Is(contract.Decimal):
		return tb.Decimal
	case t.Kind() == types.Vector, IsSpan(t), t.Is(contract.List):
		return reflect.SliceOf(part(ElementOf(t)))
	case t.Is(contract.Dictionary) && GoScalar(t.Args()[0]) != nil:
		return reflect.MapOf(GoScalar(t.Args()[0]), part(t.Args()[1]))
	}
	return tb.Handle
}

// NumberFor returns the managed type that is the same as a Go number, or nil.
func NumberFor(u *types.Universe, g reflect.Type) *types.Type {
	if kind, ok := managedScalars[g.Kind()]; ok {
		return u.Primitive(kind)
	}
	return nil
}

// managedTypeFor returns the type that a Go value has as an object, or nil.
func (tb *Table) managedTypeFor(g reflect.Type, depth int) *types.Type {
	const deepest = 32
	u := tb.Universe
	switch {
	case depth > deepest:
	case g == durationType:
		return u.CoreType(contract.TimeSpan)
	case g == timeType:
		return u.CoreType(contract.DateTime)
	case g == tb.Decimal:
		return u.CoreType(contract.Decimal)
	case NumberFor(u, g) != nil:
		return NumberFor(u, g)
	case g.Kind() == reflect.String:
		return u.Core.String
	case g.Kind() == reflect.Interface, tb.IsHandle(g):
		return u.Core.Object
	case g.Kind() == reflect.Slice, g.Kind() == reflect.Array:
		if element := tb.managedTypeFor(g.Elem(), depth+1); element != nil {
			return element.Vector()
		}
	case g.Kind() == reflect.Map:
		key := tb.managedTypeFor(g.Key(), depth+1)
		value := tb.managedTypeFor(g.Elem(), depth+1)
		if key != nil && value != nil {
			return instance(u, contract.Dictionary, key, value)
		}
	}
	return nil
}

// boxed converts to and from a variable that may hold objects of many types.
func (b *builder) boxed(p Pair) (Conversion, error) {
	core := &b.table.Universe.Core
	if p.Direction == ToGo && p.Managed == core.Object {
		return Conversion{Run: func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			switch actual, at := actualOf(t, p.Managed, at); actual {
			case nil:
				g.SetZero()
			case core.Object:
				panic(vm.Failf(contract.InvalidCastException, "%v", p.mismatch()))
			default:
				b.table.Convert(t, p.With(p.Go, actual), g, at, depth)
			}
		}, Cost: costDynamic}, nil
	}
	natural := b.table.managedTypeFor(p.Go, 0)
	if p.Direction == ToGo || natural == nil || natural == p.Managed || !p.Managed.IsReference() || !natural.CastsTo(p.Managed) {
		return Conversion{}, errOther
	}
	value, err := b.find(p.With(p.Go, natural))
	return Conversion{Run: func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
		as := natural
		scratch := t.Stack.Scratch(natural.Size())
		// Like a literal in C#, an int is the smaller type if it fits.
		if g.Kind() == reflect.Int && g.Int() >= math.MinInt32 && g.Int() <= math.MaxInt32 && core.Int32.CastsTo(p.Managed) {
			as = core.Int32
		}
		value.Run(t, g, scratch, deeper(t, depth))
		t.Objects.Store(at, t.Objects.Box(as, scratch))
	}, Cost: 5 * costLoose}, err
}

package convert

import (
	"math"
	"math/bits"
	"reflect"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Integer is the size and sign of an integer type of either side. The zero value is none.
type Integer struct {
	Size     mem.Size
	IsSigned bool
}

// IntegerOf describes a managed integer, character or enum.
func IntegerOf(t *types.Type) Integer {
	switch kind := t.Underlying().Kind(); kind {
	case types.Int8, types.Int16, types.Int32, types.Int64, types.IntPtr:
		return Integer{mem.Size(kind.Size()), true}
	case types.UInt8, types.UInt16, types.UInt32, types.UInt64, types.UIntPtr, types.Char:
		return Integer{mem.Size(kind.Size()), false}
	}
	return Integer{}
}

func goInteger(t reflect.Type) Integer {
	if kind := t.Kind(); reflect.Int <= kind && kind <= reflect.Uintptr {
		return Integer{mem.Size(t.Size()), kind <= reflect.Int64}
	}
	return Integer{}
}

// Range returns the least value and the greatest.
func (i Integer) Range() (least int64, most uint64) {
	most = math.MaxUint64 >> (64 - 8*i.Size)
	if i.IsSigned {
		return -int64(most/2) - 1, most / 2
	}
	return 0, most
}

// holds reports whether a value of a signed or unsigned type, widened to a word, is in range.
func (i Integer) holds(value uint64, isSigned bool) bool {
	least, most := i.Range()
	if isSigned && int64(value) < 0 {
		return int64(value) >= least
	}
	return value <= most
}

// HasRoomFor reports false for a Go integer that is out of range.
func (i Integer) HasRoomFor(g reflect.Value) bool {
	return !g.CanInt() && !g.CanUint() || i.holds(wordOf(g), g.CanInt())
}

// Load reads one, and widens it to a word.
func (i Integer) Load(at mem.Addr) uint64 {
	var value uint64
	switch i.Size {
	case 1:
		value = uint64(mem.Load[uint8](at))
	case 2:
		value = uint64(mem.Load[uint16](at))
	case 4:
		value = uint64(mem.Load[uint32](at))
	default:
		return uint64(at.LoadAddr())
	}
	if unused := uint(64-8*i.Size) & 63; i.IsSigned {
		return uint64(int64(value<<unused) >> unused)
	}
	return value
}

func (i Integer) store(at mem.Addr, value uint64) {
	for index := range at.Bytes(i.Size) {
		mem.Store(at.Add(mem.Offset(index)), byte(value>>(8*index)))
	}
}

// checkRange throws unless a value fits.
func (i Integer) checkRange(value uint64, isSigned bool, name func() string) {
	switch {
	case i.holds(value, isSigned):
	case isSigned:
		panic(outOfRange(int64(value), name()))
	default:
		panic(outOfRange(value, name()))
	}
}

func (b *builder) scalar(p Pair) (Conversion, error) {
	g := p.Go.Kind()
	m := p.Managed.Kind()
	switch {
	case p.Go == durationType:
		return Conversion{}, errOther
	case g == reflect.Bool && m == types.Boolean:
		return either(p, 0,
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) { mem.Store(at, g.Bool()) },
			func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) { g.SetBool(mem.Load[byte](at) != 0) })
	case g == reflect.String && p.Managed == b.table.Universe.Core.String:
		return either(p, costIf(p.Go == b.table.Decimal, costLoose),
			func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
				t.Objects.Store(at, t.Objects.NewString(g.String()))
			},
			func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
				g.SetString(vm.Object(at.LoadAddr()).Text())
				chargeCopy(t, mem.Size(g.Len()))
			})
	case g == reflect.Uintptr && (m == types.Pointer || m == types.FunctionPointer || m == types.IntPtr):
		return integers(p, Integer{mem.WordSize, false}, 0)
	case m == types.Float32 || m == types.Float64:
		return floats(p)
	}
	return fittingIntegers(p)
}

// fittingIntegers allows what loses nothing. Go's int and uint, and a rune for a char, are checked value by value.
func fittingIntegers(p Pair) (Conversion, error) {
	from := goInteger(p.Go)
	to := IntegerOf(p.Managed)
	if from.Size == 0 || to.Size == 0 {
		return Conversion{}, errOther
	}
	managed := to
	kind := p.Managed.Kind()
	if p.Direction == ToGo {
		from, to = to, from
	}
	cost := 0
	if p.Managed.IsEnum() && p.Go.PkgPath() == "" || kind == types.Char || kind == types.IntPtr || kind == types.UIntPtr {
		cost = costLoose
	}
	switch least, most := from.Range(); {
	case p.Go.Kind() == reflect.Int || p.Go.Kind() == reflect.Uint:
		// As for a literal in C#, 32 bits come first, then 64, then the rest.
		cost += map[int]int{4: 0, 8: 1, 2: 6, 1: 8}[int(managed.Size)] + costIf(from.IsSigned != to.IsSigned, 2)
	case to.holds(uint64(least), true) && to.holds(most, false):
		cost += 2*bits.TrailingZeros(uint(to.Size/from.Size)) + costIf(from.IsSigned != to.IsSigned, 1)
	case p.Go.Kind() != reflect.Int32 || kind != types.Char:
		return Conversion{}, errOther
	}
	return integers(p, managed, cost)
}

func integers(p Pair, managed Integer, cost int) (Conversion, error) {
	own := goInteger(p.Go)
	return either(p, cost,
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			value := wordOf(g)
			managed.checkRange(value, own.IsSigned, func() string { return ".NET's " + lookup.Spell(p.Managed) })
			managed.store(at, value)
		},
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			value := managed.Load(at)
			own.checkRange(value, managed.IsSigned, func() string { return "Go's " + p.Go.String() })
			if own.IsSigned {
				g.SetInt(int64(value))
			} else {
				g.SetUint(value)
			}
		})
}

func wordOf(g reflect.Value) uint64 {
	if g.CanInt() {
		return uint64(g.Int())
	}
	return g.Uint()
}

func floats(p Pair) (Conversion, error) {
	isSingle := p.Managed.Kind() == types.Float32
	same, largestExact := reflect.Float64, float64(1<<53-1)
	if isSingle {
		same, largestExact = reflect.Float32, 1<<24
	}
	cost := 0
	switch g := p.Go.Kind(); {
	case p.Direction == ToManaged && goInteger(p.Go).Size > 0 && (g == reflect.Int || goInteger(p.Go).Size < p.Managed.Size()):
		cost = 3*costLoose + costIf(isSingle, 1)
	case g == reflect.Float32 && !isSingle && p.Direction == ToManaged, g == reflect.Float64 && isSingle && p.Direction == ToGo:
		cost = 2
	case g != same:
		return Conversion{}, errOther
	}
	return either(p, cost,
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			var value float64
			if g.CanFloat() {
				value = g.Float()
			} else {
				value = float64(int64(wordOf(g)))
				if math.Abs(value) > largestExact {
					panic(outOfRange(int64(wordOf(g)), ".NET's "+lookup.Spell(p.Managed)+" exactly"))
				}
			}
			if isSingle {
				mem.Store(at, float32(value))
			} else {
				mem.Store(at, value)
			}
		},
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			if isSingle {
				g.SetFloat(float64(mem.Load[float32](at)))
			} else {
				g.SetFloat(mem.Load[float64](at))
			}
		})
}

// IsSame reports whether a Go number and a managed one have the same bytes, so that many can be copied at once.
func IsSame(g reflect.Type, m *types.Type) bool {
	switch m.Kind() {
	case types.Float32:
		return g.Kind() == reflect.Float32
	case types.Float64:
		return g.Kind() == reflect.Float64
	}
	return goInteger(g) == IntegerOf(m) && goInteger(g).Size > 0 && g != durationType
}

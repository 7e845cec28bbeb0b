package convert

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

// wellKnown converts the structs of namespace System that Go has its own types for.
func (b *builder) wellKnown(p Pair) (Conversion, error) {
	switch {
	case p.Go == durationType && (p.Managed.Is(contract.TimeSpan) || p.Managed.Is(contract.TimeOnly)):
		return durations(p, p.Managed.Is(contract.TimeOnly))
	case p.Go == timeType && p.Managed.Is(contract.DateTime):
		return either(p, 0, func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) { mem.Store(at, ticksOf(timeIn(g))|kindUTC) }, fromDateTime)
	case p.Go == timeType && p.Managed.Is(contract.DateTimeOffset):
		return timesWithOffsets(p)
	case p.Go == timeType && p.Managed.Is(contract.DateOnly):
		return dates(p)
	case p.Managed.Is(contract.Decimal) && (p.Go.Kind() == reflect.String || p.Go.Kind() == reflect.Float64 || goInteger(p.Go).IsSigned && p.Go != durationType && p.Direction == ToManaged):
		return either(p, map[bool]int{false: 4 * costLoose}[p.Go == b.Decimal], toDecimal, fromDecimal)
	case p.Managed.Is(contract.Guid) && p.Go.Kind() == reflect.String:
		return guids(p)
	}
	return Conversion{}, errOther
}

const (
	tick        = 100 * time.Nanosecond
	ticksPerDay = uint64(24 * time.Hour / tick)
	// secondsTo1970 is counted from the year 1, as ticks are.
	secondsTo1970 = 62135596800

	kindUTC   = 1 << 62
	kindLocal = 1 << 63
)

func timeIn(g reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](g)
	return t
}

func ticksOf(t time.Time) uint64 {
	if year := t.UTC().Year(); year < 1 || year > 9999 {
		panic(outOfRange(t, ".NET's years 1 to 9999"))
	}
	return uint64(t.Unix()+secondsTo1970)*uint64(time.Second/tick) + uint64(time.Duration(t.Nanosecond())/tick)
}

func timeAt(ticks uint64) time.Time {
	const perSecond = uint64(time.Second / tick)
	ticks &= kindUTC - 1
	return time.Unix(int64(ticks/perSecond)-secondsTo1970, int64(ticks%perSecond)*int64(tick)).UTC()
}

// fromDateTime takes a time of no kind as UTC. A local one is in the runtime's zone, which need not be Go's.
func fromDateTime(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
	ticks := mem.Load[uint64](at)
	if ticks&kindLocal != 0 {
		ticks = uint64(t.CallCore(contract.DateTimeToUniversalTime, at))
	}
	g.Set(reflect.ValueOf(timeAt(ticks)))
}

func timesWithOffsets(p Pair) (Conversion, error) {
	const mostMinutes = 14 * 60
	instant := p.Managed.CoreField(contract.DateTimeOffsetDateTime).Offset()
	offset := p.Managed.CoreField(contract.DateTimeOffsetOffsetMinutes)
	minutes := IntegerOf(offset.Type())
	return either(p, 1,
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			// An offset that .NET cannot hold is dropped, and the instant kept.
			_, seconds := timeIn(g).Zone()
			if seconds%60 != 0 || max(seconds, -seconds) > 60*mostMinutes {
				seconds = 0
			}
			ticksOf(timeIn(g).Add(time.Duration(seconds) * time.Second))
			mem.Store(at.Add(instant), ticksOf(timeIn(g)))
			minutes.store(at.Add(offset.Offset()), uint64(seconds/60))
		},
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			value := timeAt(mem.Load[uint64](at.Add(instant)))
			if seconds := 60 * int(minutes.Load(at.Add(offset.Offset()))); seconds != 0 {
				value = value.In(time.FixedZone("", seconds))
			}
			g.Set(reflect.ValueOf(value))
		})
}

func dates(p Pair) (Conversion, error) {
	return either(p, costLoose,
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			year, month, day := timeIn(g).Date()
			mem.Store(at, uint32(ticksOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))/ticksPerDay))
		},
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			g.Set(reflect.ValueOf(timeAt(uint64(mem.Load[uint32](at)) * ticksPerDay)))
		})
}

func durations(p Pair, isTimeOfDay bool) (Conversion, error) {
	return either(p, map[bool]int{true: costLoose}[isTimeOfDay],
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			ticks := g.Int() / int64(tick)
			if isTimeOfDay && uint64(ticks) >= ticksPerDay {
				panic(outOfRange(time.Duration(g.Int()), "a time of day"))
			}
			mem.Store(at, ticks)
		},
		func(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			ticks := mem.Load[int64](at)
			if ticks > math.MaxInt64/int64(tick) || ticks < math.MinInt64/int64(tick) {
				panic(outOfRange(fmt.Sprint("a TimeSpan of ", ticks, " ticks"), "Go's time.Duration"))
			}
			g.SetInt(ticks * int64(tick))
		})
}

// A decimal is System.Decimal: 96 bits, divided by a power of ten.
type decimal struct {
	_     uint16
	scale uint8
	sign  uint8
	high  uint32
	low   uint64
}

const (
	decimalBits     = 96
	mostScale       = 28
	negativeDecimal = 0x80
)

// toDecimal refuses digits that it would lose. A float has the fewest digits that tell it from its neighbours.
func toDecimal(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
	var text string
	switch {
	case g.CanInt():
		text = strconv.FormatInt(g.Int(), 10)
	case g.CanFloat():
		text = strconv.FormatFloat(g.Float(), 'f', -1, 64)
	case g.Len() == 0:
		text = "0"
	default:
		text = g.String()
	}
	const mostCharacters = 400
	unsigned, isNegative := strings.CutPrefix(text[:min(len(text), mostCharacters)], "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits, ok := new(big.Int).SetString("+"+whole+fraction, 10)
	if !ok {
		panic(vm.Failf(contract.FormatException, "%.40q is not a decimal number such as -12.50", text))
	}
	if digits.BitLen() > decimalBits || len(fraction) > mostScale || len(text) > mostCharacters {
		panic(outOfRange(fmt.Sprintf("%.60s", text), ".NET's decimal"))
	}
	d := decimal{scale: uint8(len(fraction)), high: uint32(new(big.Int).Rsh(digits, 64).Uint64()), low: digits.Uint64()}
	if isNegative {
		d.sign = negativeDecimal
	}
	mem.Store(at, d)
}

func fromDecimal(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
	d := mem.Load[decimal](at)
	digits := new(big.Int).Lsh(big.NewInt(int64(d.high)), 64)
	text := fmt.Sprintf("%0*d", int(d.scale)+1, digits.Or(digits, new(big.Int).SetUint64(d.low)))
	if point := len(text) - int(d.scale); d.scale > 0 {
		text = text[:point] + "." + text[point:]
	}
	if d.sign == negativeDecimal && digits.Sign() != 0 {
		text = "-" + text
	}
	if g.CanFloat() {
		value, _ := strconv.ParseFloat(text, 64) // Every decimal is in range.
		g.SetFloat(value)
	} else {
		g.SetString(text)
	}
}

func guids(p Pair) (Conversion, error) {
	parse := p.Managed.CoreMethod(contract.GuidParse)
	return either(p, 2*costLoose,
		func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			mem.Clear(at, p.Managed.Size())
			if g.Len() > 0 {
				mem.Copy(at, call(t, parse, word(t.Objects.NewString(g.String()).Addr())), p.Managed.Size())
			}
		},
		func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
			g.SetString(vm.Object(t.CallCore(contract.GuidToString, at)).Text())
		})
}

// An argument writes one into a frame.
type argument func(at mem.Addr)

func word(value mem.Addr) argument { return func(at mem.Addr) { at.SetWord(value) } }

// call calls a method without dispatch, and returns where its result lies until the scope is released.
func call(t *vm.Thread, m *types.Method, args ...argument) mem.Addr {
	frame := t.NewFrame(m)
	next := frame
	for i, param := range m.AllParams() {
		args[i](next)
		next = next.Add(mem.AlignUp(param.Size(), mem.WordSize))
	}
	t.CallFrame(m, frame)
	return frame
}

// callOn is call with dispatch, on an object or on a struct in place.
func callOn(t *vm.Thread, m *types.Method, this mem.Addr, args ...argument) mem.Addr {
	if !m.Owner().IsValueType() && m.IsOverridable() {
		m, _ = vm.Dispatch(t, vm.Object(this), m)
		this = vm.ThisFor(m, vm.Object(this))
	}
	return call(t, m, append([]argument{word(this)}, args...)...)
}

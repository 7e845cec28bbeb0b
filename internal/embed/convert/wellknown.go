package convert

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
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
		return either(p, 0, toDateTime, fromDateTime)
	case p.Go == timeType && p.Managed.Is(contract.DateTimeOffset):
		return timesWithOffsets(p)
	case p.Go == timeType && p.Managed.Is(contract.DateOnly):
		return dates(p)
	case p.Managed.Is(contract.Decimal) && fitsDecimal(p):
		return either(p, costIf(p.Go != b.table.Decimal, 4*costLoose), toDecimal, fromDecimal)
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

func toDateTime(_ *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
	mem.Store(at, ticksOf(timeIn(g))|kindUTC)
}

// fromDateTime takes a time of no kind as UTC. A local one is in the runtime's zone, which need not be Go's.
func fromDateTime(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
	ticks := mem.Load[uint64](at)
	if ticks&kindLocal != 0 {
		ticks = uint64(t.CallCore(contract.DateTimeToUniversalTime, at.Word()))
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
	return either(p, costIf(isTimeOfDay, costLoose),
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
			g.SetString(vm.Object(t.CallCore(contract.GuidToString, at.Word())).Text())
		})
}

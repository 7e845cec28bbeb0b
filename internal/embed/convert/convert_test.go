package convert_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

type (
	handle  struct{}
	decimal string
)

func newTable(t *testing.T) *convert.Table {
	return &convert.Table{
		Env: copiesOnly{}, Universe: typestest.New(t).Universe,
		Handle: reflect.TypeFor[*handle](), Decimal: reflect.TypeFor[decimal](),
	}
}

func TestNearerTypesCostLess(t *testing.T) {
	table := newTable(t)
	core := &table.Universe.Core
	span := core.Span.Instantiate(core.Int32)
	list := table.Universe.CoreType(contract.List).Instantiate(core.Int32)
	for g, nearestFirst := range map[reflect.Type][]*types.Type{
		reflect.TypeFor[int]():     {core.Int32, core.Int64, core.Int16, core.Float64, core.Float32, core.Object},
		reflect.TypeFor[uint8]():   {core.UInt8, core.UInt16, core.Int16, core.UInt32},
		reflect.TypeFor[[]int32](): {span, core.Int32.Vector(), list},
	} {
		last := -1
		for _, managed := range nearestFirst {
			found, err := table.Find(convert.Pair{Go: g, Managed: managed})
			if err != nil {
				t.Fatal(err)
			}
			if found.Cost <= last {
				t.Errorf("%v to %v costs %d, and the type before it %d", g, managed, found.Cost, last)
			}
			last = found.Cost
		}
	}
}

func TestWhatCouldLoseBitsIsRefused(t *testing.T) {
	table := newTable(t)
	_, err := table.Find(convert.Pair{Go: reflect.TypeFor[[]int64](), Managed: table.Universe.Core.Int32.Vector()})
	const want = "an element: Go's int64 does not convert to .NET's int"
	if err == nil || err.Error() != want {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// These conversions make no objects, and so need no thread.
func TestValuesComeBackUnchanged(t *testing.T) {
	table := newTable(t)
	variable, err := mem.Reserve(mem.PageSize)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = variable.Release() }() // It only unmaps.
	for class, value := range map[contract.Type]reflect.Value{
		contract.Decimal:        reflect.ValueOf(decimal("-79228162514264337593543950.335")),
		contract.SByte:          reflect.ValueOf(-128),
		contract.TimeSpan:       reflect.ValueOf(-90 * time.Minute),
		contract.DateTime:       reflect.ValueOf(time.Date(1, 2, 3, 4, 5, 6, 700, time.UTC)),
		contract.DateTimeOffset: reflect.ValueOf(time.Date(2020, 2, 29, 23, 0, 0, 0, time.FixedZone("", -9000))),
	} {
		back := reflect.New(value.Type()).Elem()
		for direction, g := range []reflect.Value{convert.ToManaged: value, convert.ToGo: back} {
			pair := convert.Pair{Go: g.Type(), Managed: table.Universe.CoreType(class), Direction: convert.Direction(direction)}
			found, err := table.Find(pair)
			if err != nil {
				t.Fatal(err)
			}
			found.Run(nil, g, variable.Base, 0)
		}
		if fmt.Sprint(back) != fmt.Sprint(value) {
			t.Errorf("%v came back from a %v as %v", value, class, back)
		}
	}
}

// copiesOnly has no adapters.
type copiesOnly struct{ convert.Env }

func (copiesOnly) Lazy(convert.Pair, convert.Find) (convert.Run, error) { return nil, nil }

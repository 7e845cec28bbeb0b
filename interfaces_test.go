package vitro_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/vitro/vitro"
)

var errNoPrice = errors.New("no price")

type prices map[string]float64

func (p *prices) Of(item string) (float64, error) {
	if (*p)[item] == 0 {
		return 0, errNoPrice
	}
	return (*p)[item], nil
}

type store struct {
	*prices
	name     string
	isClosed bool
}

func (s *store) Currency() string             { return "CHF" }
func (s *store) Name() string                 { return s.name }
func (s *store) SetName(name string)          { s.name = name }
func (s *store) Order(_ ctx, item string) int { return len(item) }
func (s *store) Weigh(grams int64) int64      { return 1000 * grams }

func (s *store) Discounted(by float64) *prices { return &prices{"tea": by * (*s.prices)["tea"]} }

func (s *store) TryStock(_ string, count *int32) bool {
	*count = 9
	return true
}

func (s *store) Close() error {
	s.isClosed = true
	return nil
}

type wrongPrices struct{}

func (wrongPrices) Of(int) float64 { return 0 }

type byLength struct{}

func (byLength) Compare(a, b string) int { return cmp.Compare(len(a), len(b)) }

type journal struct{ lines []string }

func (j *journal) Log(level int, state any, format func(any) (string, error)) error {
	line, err := format(state)
	j.lines = append(j.lines, fmt.Sprint(level, " ", line))
	return err
}

func (j *journal) BeginScope(state string) io.Closer {
	j.lines = append(j.lines, "begin "+state)
	return j
}

func (j *journal) Close() error {
	j.lines = append(j.lines, "end")
	return nil
}

func testGoValuesImplementInterfaces(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	total := must(vitro.Func[func(ctx, *prices) (float64, error)](lib, "Interfaces::Total"))
	list := &prices{"tea": 2, "cake": 3.5}
	equal(t, must(total(t.Context(), list)), 5.5)
	equal(t, must(total(t.Context(), nil)), -1)
	wantCause(t, failure(total(t.Context(), &prices{})), errNoPrice)

	shop := &store{prices: list, name: "corner"}
	equal(t, must(lib.Call(t.Context(), "Interfaces::Currency", list)), any("EUR"))
	equal(t, must(lib.Call(t.Context(), "Interfaces::Currency", shop)), any("CHF"))
	equal(t, must(lib.Call(t.Context(), "Interfaces::Visit", shop)), any("corner! True 9 3 2000 1"))
	equal(t, shop.isClosed, true)
	equal(t, must(lib.Call(t.Context(), "Interfaces::Sort", []string{"ccc", "a", "bb"}, byLength{})), any([]string{"a", "bb", "ccc"}))

	var log journal
	must(lib.Call(t.Context(), "Interfaces::Log", &log))
	equal(t, log.lines, []string{"begin scope", "1 number 42", "2 pair a", "end"})
}

func testAMismatchWithAnInterfaceIsNamed(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	wantError(t, failure(vitro.Func[func(wrongPrices) error](lib, "Interfaces::Total")),
		"vitro_test.wrongPrices does not implement IPrices", "its method Of does not fit IPrices::Of(string)", "parameter item")
	wantError(t, failure(vitro.Func[func(prices) error](lib, "Interfaces::Total")), "no method Of", "a pointer to it has")
	wantError(t, failure(vitro.Func[func(*prices) error](lib, "Interfaces::Visit")), "no method Name for IStore::get_Name()")
	wantError(t, failure(lib.Call(t.Context(), "Interfaces::Log", &struct{}{})), "no method Log")
}

func testOptionalParametersTakeTheirDefaults(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	greet := must(vitro.Func[func(ctx, string) (string, error)](lib, "Optional::Greet"))
	equal(t, must(greet(t.Context(), "Ada")), "Hello, Ada")
	wantError(t, failure(vitro.Func[func() error](lib, "Optional::Greet")), "parameter name is missing: it takes 1 to 2 arguments, not 0")
	for _, each := range []struct {
		name string
		args []any
		want any
	}{
		{"Greet", []any{"Ada", "Hi"}, "Hi, Ada"},
		{"Pick", []any{1}, "exact"},
		{"Pick", []any{"a"}, "text"},
		{"Count", []any{"a"}, int32(0)},
		{"All", nil, "-5 -6 Friday 7 True -1234567890123.25 0.5 é True 00:00:00 8 True"},
		{"Old", nil, "True 2 3"},
	} {
		equal(t, must(lib.Call(t.Context(), "Optional::"+each.name, each.args...)), each.want)
	}
	all := vitro.NewMethod("Adapters", "Optional::All")
	equal(t, must(all.Call(t.Context(), lib.Runtime(), vitro.Omitted(), vitro.Int(1))).String()[:11], "-5 1 Friday")
	wantError(t, failure(vitro.NewMethod("Adapters", "Optional::Greet").Call(t.Context(), lib.Runtime(), vitro.Omitted())), "no default")
}

func TestPlainFunctionsAllocateNothing(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	type mixer func(ctx, bool, int8, uint16, float32, string, int64, float64, string, string, string, uint32, uint8) (string, error)
	mix := must(vitro.Func[mixer](lib, "Plain::Mix"))
	mixed := must(mix(t.Context(), true, -2, 65535, 1.5, "e", -6, 7.25, "h", "i", "", 4e9, 255))
	equal(t, mixed, "True -2 65535 1.5 e -6 7.25 h i  4000000000 255")
	half := must(vitro.Func[func(float32) (float32, error)](lib, "Plain::Half"))
	negate := must(vitro.Func[func(ctx, int) (int64, error)](lib, "Plain::Negate"))
	equal(t, must(half(3)), 1.5)
	equal(t, must(negate(t.Context(), 3)), -3)
	wantException(t, failure(negate(t.Context(), 1<<20)), "System.OverflowException")
	wantError(t, failure(negate(nil, 1)), "the context is nil")
	equal(t, testing.AllocsPerRun(20, func() { must(half(3)) }), 0)
}

func testObjectsOfOnePointerAreEqual(t *testing.T) {
	lib := load(t, "Adapters", vitro.Config{})
	first := &prices{}
	equal(t, must(lib.Call(t.Context(), "Interfaces::List", first)), any(true))
	equal(t, must(lib.Call(t.Context(), "Interfaces::List", first)), any(false))
	equal(t, must(lib.Call(t.Context(), "Interfaces::Unlist", &prices{})), any(false))
	equal(t, must(lib.Call(t.Context(), "Interfaces::Unlist", first)), any(true))
}

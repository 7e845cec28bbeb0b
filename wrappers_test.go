package vitro_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/vitro/vitro"
	"github.com/vitro/vitro/internal/embed/bindgen/released"
	"github.com/vitro/vitro/internal/embed/bindgen/shop"
)

func shopRuntime(t *testing.T) (context.Context, *vitro.Runtime) {
	return t.Context(), load(t, "Shop", vitro.Config{}).Runtime()
}

// Package released is what the first release of "vitro bind" wrote. It is never generated again.
func testReleasedWrappersWork(t *testing.T) {
	ctx, rt := shopRuntime(t)
	half := int32(0)
	slot := released.Slot{Aisle: 1}
	basket := must(released.BasketOnSale(ctx, rt))
	twice := func(_ context.Context, n int32) (int32, error) { return 2 * n, nil }
	equal(t, errors.Join(slot.Advance(ctx, rt), basket.Add(ctx, released.Line{Item: "tea", Price: "3.00"})), nil)
	equal(t, []any{must(released.SumsGreet(ctx, rt, "you")), must(released.SumsTryHalve(ctx, rt, 8, &half)), &half, slot.Aisle,
		must(released.SumsApply(ctx, rt, twice, 5)), must(released.SumsSplit(ctx, rt, 42)).Item2,
		must(released.AsIPriced(basket.Object).Total(ctx)), must(basket.CountAsync(ctx))},
		[]any{"Hello, you", true, new(int32(4)), int32(2), int32(10), "2", vitro.Decimal("1.50"), int32(1)})
	wantException(t, failure(released.Basket{}.Total(ctx)), "System.NullReferenceException")
}

func testWrappersWithOptions(t *testing.T) {
	ctx, rt := shopRuntime(t)
	equal(t, must(shop.TillLabelWithItem(ctx, rt, "tea", nil)), "1 kg tea untagged -1")
	equal(t, must(shop.TillLabelWithItem(ctx, rt, "tea", &shop.TillLabelWithItemOptions{IsLoud: true})), "1 kg tea! untagged -1")
	zeros := &shop.TillLabelWithItemOptions{Unit: new(""), Count: new(int32(0)), Tag: 0, Codes: []int32{}}
	equal(t, must(shop.TillLabelWithItem(ctx, rt, "tea", zeros)), "0  tea 0 0")
	receipt := must(shop.NewReceipt(ctx, rt, 7))
	equal(t, must(shop.TillLabel(ctx, rt, shop.Line{Item: "tea"}, &shop.TillLabelOptions{Receipt: receipt})), "tea 7")
	equal(t, must(shop.TillSumWith3(ctx, rt, 1, 2, 3)), 6)
}

func testZeroWrapperOfStruct(t *testing.T) {
	ctx, rt := shopRuntime(t)
	equal(t, must(shop.TillNumberOf(ctx, rt, shop.Receipt{})), 0)
	equal(t, must(must(shop.ZeroReceipt(ctx, rt)).ReadByteValue(ctx)), 0)
	wantError(t, failure(shop.Receipt{}.Number(ctx)), "zero value")
	lib := must(rt.Load(ctx, guest(t, "Shop")))
	equal(t, must(lib.Call(ctx, "Till::Label", shop.Line{Item: "tea"}, shop.Receipt{})), "tea 0")
	wantException(t, failure(lib.Call(ctx, "Till::NumberOf", (*vitro.Object)(nil))), "System.ArgumentNullException")
}

func collect[T any](items iter.Seq2[T, error]) (all []T) {
	for item, err := range items {
		all = append(all, must(item, err))
	}
	return all
}

func testWrappersOfInstantiations(t *testing.T) {
	ctx, rt := shopRuntime(t)
	tea := shop.Line{Item: "tea", Price: "3"}
	stock := must(shop.TillStock(ctx, rt))
	equal(t, stock.Put(ctx, tea), nil)
	stack := collect(must(stock.Stacked(ctx)).All(ctx))
	equal(t, collect(stack[0].All(ctx)), []shop.Line{tea})
	equal(t, len(collect(shop.ShelfOfLine{}.All(ctx))), 0)
	// Uri is neither in the library nor in CoreLib.
	links := must(shop.NewShelfOfUri(ctx, rt))
	equal(t, links.Put(ctx, nil), nil)
	equal(t, len(collect(links.All(ctx))), 1)

	equal(t, must(shop.TillReversed(ctx, rt, []int32{1, 2, 3})), []int32{3, 2, 1})
	equal(t, must(shop.TillReversed(ctx, rt, nil)), nil)
	entry := shop.KeyValuePairOfStringInt{Key: "tea", Value: 1}
	equal(t, must(shop.TillNext(ctx, rt, entry)), shop.KeyValuePairOfStringInt{Key: "tea", Value: 2})
}

type tariff struct{ isDisposed bool }

func (*tariff) Of(_ ctx, item string) (float64, error)              { return float64(len(item)), nil }
func (*tariff) Name(ctx) (string, error)                            { return "by length", nil }
func (*tariff) Describe(_ ctx, item, prefix string) (string, error) { return prefix + item, nil }
func (*tariff) Compare(_ ctx, first, second string) (int32, error) {
	return int32(len(first) - len(second)), nil
}

func (t *tariff) Dispose(ctx) error {
	t.isDisposed = true
	return nil
}

func testWrappersTakeGoValuesForInterfaces(t *testing.T) {
	ctx, rt := shopRuntime(t)
	own := &tariff{}
	flat := must(shop.NewFlatTariff(ctx, rt))
	equal(t, []float64{must(shop.TillCharge(ctx, rt, own)), must(shop.TillCharge(ctx, rt, flat)),
		must(shop.TillCharge(ctx, rt, shop.AsITariff(flat.Object))), must(shop.TillCharge(ctx, rt, nil))}, []float64{3, 2, 2, -1})
	equal(t, must(shop.TillLeast(ctx, rt, []string{"apple", "tea"}, own)), "tea")
	named := must(shop.NewINamedTariff(ctx, rt, own))
	equal(t, must(shop.TillExplain(ctx, rt, named)), "by length at tea")
	equal(t, must(named.Of(ctx, "salt")), 4)
	equal(t, shop.TillFinish(ctx, rt, own), nil)
	equal(t, own.isDisposed, true)
}

func testWrappersTakeStreams(t *testing.T) {
	ctx, rt := shopRuntime(t)
	var out strings.Builder
	opened := must(shop.TillOpen(ctx, rt))
	equal(t, errors.Join(shop.TillCopy(ctx, rt, opened, &out), opened.Close(), shop.TillShout(ctx, rt, strings.NewReader(" é"), &out)), nil)
	equal(t, out.String(), "opened É")

	// The odd length puts the halves of some characters in different reads.
	text := "a" + strings.Repeat("😀", 5000)
	equal(t, iotest.TestReader(must(shop.TillRecite(ctx, rt, text)), []byte(text)), nil)

	printer := must(shop.NewPrinter(ctx, rt))
	var writer io.Writer
	equal(t, printer.Decode(ctx, &writer), nil)
	must(io.Copy(writer, iotest.OneByteReader(strings.NewReader("😀é"))))
	equal(t, shop.TillShout(ctx, rt, must(shop.TillRecite(ctx, rt, "b")), writer), nil)
	equal(t, must(printer.Printed(ctx)), "😀éB")
}

func testWrappersGiveIterators(t *testing.T) {
	ctx, rt := shopRuntime(t)
	var got []int32
	for n, err := range must(shop.TillDoubled(ctx, rt, must(shop.TillFromSeq(ctx, rt, 4)))) {
		got = append(got, must(n, err))
		if len(got) == 3 {
			break
		}
	}
	equal(t, got, []int32{8, 10, 12})
}

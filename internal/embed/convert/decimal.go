package convert

import (
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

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

// fitsDecimal reports whether a pair's Go type converts with a decimal. A signed integer only goes in.
func fitsDecimal(p Pair) bool {
	if p.Go.Kind() == reflect.String || p.Go.Kind() == reflect.Float64 {
		return true
	}
	return goInteger(p.Go).IsSigned && p.Go != durationType && p.Direction == ToManaged
}

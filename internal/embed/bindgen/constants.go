package bindgen

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A constant is a Go constant.
type constant struct {
	field             *types.Field
	title, doc, value string
	goName            string
}

// spellConstant spells a value of some type as Go does.
func spellConstant(constant metadata.Constant, t *types.Type) string {
	bits := binary.LittleEndian.Uint64(append(slices.Clip(constant.Value), make([]byte, 8)...))
	number := math.Float64frombits(bits)
	size := 64
	integer := convert.IntegerOf(t)
	unused := 64 - 8*min(len(constant.Value), 8)
	switch {
	case constant.Type == metadata.ElementString:
		return strconv.Quote(metadata.UTF16(constant.Value).String())
	case t.Kind() == types.Boolean:
		return strconv.FormatBool(bits != 0)
	case integer.IsSigned:
		return strconv.FormatInt(int64(bits)<<unused>>unused, 10)
	case integer.Size > 0:
		return strconv.FormatUint(bits, 10)
	case t.Kind() == types.Float32:
		number = float64(math.Float32frombits(uint32(bits)))
		size = 32
	case t.Kind() != types.Float64:
		number = math.NaN()
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		skip("Go has no such constant")
	}
	return strconv.FormatFloat(number, 'g', -1, size)
}

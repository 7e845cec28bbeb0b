package convert

import (
	"encoding/binary"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Default writes into zeroed memory what C# passes for an argument that is left out.
type Default func(t *vm.Thread, at mem.Addr)

const compilerServices = "System.Runtime.CompilerServices"

// DefaultOf returns that of a method's parameter, whose value has some type, or nil if it must be passed.
func DefaultOf(m *types.Method, param lookup.Param, variable *types.Type) Default {
	if param.Token.IsNil() {
		return nil
	}
	module := m.Assembly().Module()
	if !param.Flags.Has(metadata.ParamOptional) {
		return emptyParams(module, param.Token, variable)
	}
	u := variable.Universe()
	if constant, ok := module.ConstantOf(param.Token); ok {
		return constantDefault(constant, variable)
	}
	// The arguments of an attribute follow a prolog of two bytes.
	const prolog, decimalSize, ticksSize = 2, 14, 8
	attribute, isDecimal := module.FindAttribute(param.Token, compilerServices, "DecimalConstantAttribute")
	if isDecimal && len(attribute.Value) >= prolog+decimalSize {
		return valueDefault(u.CoreType(contract.Decimal), decimalBytes(attribute.Value[prolog:]), variable)
	}
	attribute, isTime := module.FindAttribute(param.Token, compilerServices, "DateTimeConstantAttribute")
	if isTime && len(attribute.Value) >= prolog+ticksSize {
		return valueDefault(u.CoreType(contract.DateTime), attribute.Value[prolog:], variable)
	}
	if variable == u.Core.Object {
		return missing
	}
	return zero
}

func zero(*vm.Thread, mem.Addr) {}

func missing(t *vm.Thread, at mem.Addr) {
	field := t.Types.CoreField(contract.MissingValue)
	t.Runtime.Initializers.Run(t, field.Owner())
	t.Objects.Store(at, t.Objects.Load(t.Runtime.Statics.Address(t, field)))
}

// emptyParams returns nil unless the parameter is a params array or span.
func emptyParams(module *metadata.Module, param metadata.Token, variable *types.Type) Default {
	if _, ok := module.FindAttribute(param, "System", "ParamArrayAttribute"); ok && variable.Kind() == types.Vector {
		return func(t *vm.Thread, at mem.Addr) { t.Objects.Store(at, t.Objects.NewVector(variable.Elem(), 0)) }
	}
	if _, ok := module.FindAttribute(param, compilerServices, "ParamCollectionAttribute"); ok && IsSpan(variable) {
		return zero
	}
	return nil
}

func constantDefault(constant metadata.Constant, variable *types.Type) Default {
	switch size := constant.Type.FixedSize(); {
	case constant.Type == metadata.ElementString && variable.IsReference():
		return func(t *vm.Thread, at mem.Addr) {
			s := t.Objects.NewString(string(make([]byte, len(constant.Value)/2)))
			copy(s.At(abi.StringCharsOffset).Bytes(mem.Size(2*s.Len())), constant.Value)
			t.Objects.Store(at, s)
		}
	case size == 0 || size > len(constant.Value):
		return zero
	}
	of := variable.Universe().Primitive(types.Kind(constant.Type))
	// The constant of a native integer has 32 bits.
	word := make([]byte, mem.WordSize)
	copy(word, constant.Value)
	if constant.Type == metadata.ElementI4 {
		binary.LittleEndian.PutUint64(word, uint64(int32(binary.LittleEndian.Uint32(word))))
	}
	return valueDefault(of, word, variable)
}

// valueDefault takes the bytes of a value of some type, for a variable that may also be a nullable or an object.
func valueDefault(of *types.Type, value []byte, variable *types.Type) Default {
	return func(t *vm.Thread, at mem.Addr) {
		switch {
		case variable.IsReference():
			box := t.Objects.New(of)
			copy(box.Data().Bytes(of.Size()), value)
			Assign(t, variable, at, box)
		case variable.IsNullable():
			mem.Store(at, true)
			copy(at.Add(variable.CoreField(contract.NullableValue).Offset()).Bytes(variable.NullableValue().Size()), value)
		default:
			copy(at.Bytes(variable.Size()), value)
		}
	}
}

// decimalBytes lays out the arguments of a DecimalConstantAttribute: the scale, the sign, and the high, middle and low words.
func decimalBytes(arguments []byte) []byte {
	const negative = 0x80
	flags := []byte{0, 0, arguments[0], min(arguments[1], 1) * negative}
	return slices.Concat(flags, arguments[2:6], arguments[10:14], arguments[6:10])
}

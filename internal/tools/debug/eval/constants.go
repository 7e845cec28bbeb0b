package eval

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// constant returns that of a field or a parameter, or else the type's default.
func (e *Evaluator) constant(module *metadata.Module, token metadata.Token, class *types.Type) Value {
	c, ok := module.ConstantOf(token)
	if !ok || c.Type == metadata.ElementClass {
		return e.temporary(class)
	}
	return e.cast(e.plainConstant(c), class)
}

// plainConstant returns a number, a string or null.
func (e *Evaluator) plainConstant(c metadata.Constant) Value {
	if c.Type == metadata.ElementClass {
		return Value{}
	}
	if c.Type == metadata.ElementString {
		return e.newString(metadata.UTF16(c.Value).String())
	}
	v := e.temporary(e.Thread.Types.Primitive(types.Kind(c.Type)))
	copy(v.At.Bytes(v.Type.Size()), c.Value)
	return v
}

// LocalConstant returns the value of one that a method declares.
func (e *Evaluator) LocalConstant(m *types.Method, c metadata.LocalConstant) Value {
	if c.Class.IsNil() {
		return e.plainConstant(c.Constant)
	}
	class := m.Assembly().Type(c.Class, m.Generics())
	if class.Is(contract.Decimal) {
		return e.decimalConstant(class, c.Constant.Value)
	}
	if c.Constant.Type == metadata.ElementValueType {
		panic(unsupported("constants of " + spell(class)))
	}
	return e.cast(e.plainConstant(c.Constant), class)
}

func (e *Evaluator) decimalConstant(class *types.Type, data []byte) Value {
	const size, signBit = 13, 0x80
	if len(data) != size {
		panic(failure("the constant is damaged"))
	}
	var args []Value
	for digits := data[1:]; len(digits) > 0; digits = digits[4:] {
		args = append(args, e.int32(int(binary.LittleEndian.Uint32(digits))))
	}
	scale := e.cast(e.int32(int(data[0]&^signBit)), e.Thread.Types.Primitive(types.UInt8))
	return e.construct(class, append(args, e.boolean(data[0]&signBit != 0), scale))
}

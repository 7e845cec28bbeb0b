package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An address is base + index<<shift + disp.
type address struct {
	base, index *ir.Value
	shift       uint8
	disp        int32
}

// accessed returns the memory that a load, a store or an atomic operation works on.
func (s *selector) accessed(v *ir.Value) mir.Operand { return s.pointee(v.Args[0], int32(v.Int)) }

// pointee returns the memory at some distance from where a value points.
func (s *selector) pointee(v *ir.Value, disp int32) mir.Operand {
	return s.memory(s.matchAddress(v, disp, false))
}

func (s *selector) memory(a address) mir.Operand {
	rest := mir.Address{Shift: a.shift, Disp: a.disp}
	base, index := mir.NoValue, mir.NoValue
	if a.index != nil {
		index = s.b.ValueOf(a.index)
	}
	// An address that is relative to the code can have no index.
	isDirect := a.base.Op == ir.OpSymbol && a.base.Sym.Kind != ir.SymString && a.index == nil
	if isDirect || a.base.Op == ir.OpLocalAddr || a.base.Op == ir.OpContext {
		rest.Anchor = a.base
	} else {
		base = s.b.ValueOf(a.base)
	}
	return s.b.Memory(base, index, rest)
}

// at returns the memory at some distance from a register that is never allocated.
func (s *selector) at(m asm.Operand) mir.Operand {
	return s.b.Memory(mir.NoValue, mir.NoValue, mir.Address{Pointer: mir.Reg(m.Base), Disp: m.Disp})
}

// matchAddress takes in as much of a sum as an address can hold. For arithmetic that pays only if the parts are not needed anyway.
func (s *selector) matchAddress(v *ir.Value, disp int32, isArithmetic bool) address {
	a := address{base: v, disp: disp}
	if v.Op != ir.OpAdd {
		return a
	}
	takes := func(part *ir.Value) bool {
		return s.isNear(part) && (!isArithmetic || part == v || s.b.HasOneUse(part))
	}
	// A counter's next value is needed anyway, and its last one is better off dead.
	takeConstant := func(part *ir.Value, shift uint8) *ir.Value {
		if part.Op != ir.OpAdd || !takes(part) || part != s.b.Current() && part.Args[0].Op == ir.OpPhi && s.b.IsNeeded(part) {
			return part
		}
		return a.takeConstant(part, shift)
	}
	a.base = takeConstant(a.base, 0)
	if a.base.Op != ir.OpAdd || !takes(a.base) || a.base.Args[1].Op == ir.OpConst {
		return a
	}
	a.base, a.index = a.base.Args[0], a.base.Args[1]
	if isScaled(a.base) && !isScaled(a.index) || a.index.Op == ir.OpLocalAddr {
		a.base, a.index = a.index, a.base
	}
	if isScaled(a.index) && takes(a.index) {
		a.shift = uint8(a.index.Args[1].Int)
		a.index = a.index.Args[0]
	}
	a.base = takeConstant(a.base, 0)
	a.index = takeConstant(a.index, a.shift)
	return a
}

// takeConstant moves what a sum adds to another value into the displacement, and returns that other value.
func (a *address) takeConstant(sum *ir.Value, shift uint8) *ir.Value {
	addend, ok := immediate(sum.Args[1])
	// Leave room for the offsets within a wide access.
	disp := int64(a.disp) + addend<<shift
	if !ok || !asm.FitsDword(2*disp) {
		return sum
	}
	a.disp = int32(disp)
	return sum.Args[0]
}

func isScaled(v *ir.Value) bool {
	return v.Op == ir.OpShl && v.Args[1].Op == ir.OpConst && v.Args[1].Uint() <= 3
}

package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// locations knows where each value is, and moves values into and out of registers.
type locations struct {
	a     *asm.Assembler
	sel   *selector
	alloc *allocator
	frame *frame
	data  *dataPool
}

func slotOf(iv *interval) asm.Operand { return asm.At(rbp, mem.Offset(iv.Slot)) }

// home returns the register or slot of a value that is not floating.
func (l *locations) home(v *ir.Value) asm.Operand {
	iv := l.alloc.IntervalOf(v)
	if iv.HasReg {
		return iv.Reg.Operand()
	}
	return slotOf(iv)
}

// isIn reports whether reading a value reads a register.
func (l *locations) isIn(v *ir.Value, r asm.Reg) bool { return v.Block != nil && l.home(v).Is(r) }

// register returns a register that holds a value: its own, or else the scratch one.
func (l *locations) register(v *ir.Value, scratch asm.Reg) asm.Reg {
	if v.Block != nil {
		if iv := l.alloc.IntervalOf(v); iv.HasReg {
			return iv.Reg
		}
	}
	l.loadValue(scratch, v)
	return scratch
}

// target returns the register to compute a value in: its own, or else the scratch one. Follow it with define.
func (l *locations) target(v *ir.Value, scratch asm.Reg) asm.Reg {
	if iv := l.alloc.IntervalOf(v); iv.HasReg {
		return iv.Reg
	}
	return scratch
}

// storeIfAsked copies a new value to its slot, if the allocator wants that done once and not before each call.
func (l *locations) storeIfAsked(v *ir.Value) {
	if iv := l.alloc.IntervalOf(v); iv.IsStoredOnce {
		l.a.Save(v.Type, slotOf(iv), iv.Reg)
	}
}

// immediate returns an integer constant that an instruction can hold.
func immediate(v *ir.Value) (int32, bool) {
	return int32(v.Int), v.Op == ir.OpConst && asm.FitsDword(v.Int)
}

func (l *locations) localPlace(local *ir.Local) asm.Operand {
	return asm.At(rbp, mem.Offset(l.frame.locals[local.ID]))
}

// loadValue puts a value in a register, and leaves the flags alone.
func (l *locations) loadValue(to asm.Reg, v *ir.Value) {
	switch {
	case v.Block != nil:
		l.a.Load(v.Type, to, l.home(v))
	case v.Op == ir.OpLocalAddr:
		l.a.Lea(to, l.localPlace(v.Local))
	case v.Op == ir.OpContext:
		l.a.Mov(qword, to, r15.Operand())
	case v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymString:
		l.a.Mov(qword, to, l.a.Symbol(v.Sym))
	case v.Op == ir.OpSymbol:
		l.a.Lea(to, l.a.Symbol(v.Sym))
	case !to.IsVector():
		l.a.MovImm(to, int64(v.Uint()))
	case v.Int == 0:
		l.a.ZeroVector(to)
	default:
		l.a.Load(v.Type, to, l.data.constantBytes(v.Bytes()))
	}
}

// source returns a register or memory that holds a value.
func (l *locations) source(v *ir.Value, scratch asm.Reg) asm.Operand {
	switch {
	case v.Block != nil:
		return l.home(v)
	case !v.Type.IsInteger():
		return l.data.constantBytes(v.Bytes())
	}
	return l.register(v, scratch).Operand()
}

// second returns a value's second operand, which it may read from memory. It may use RAX and RDX, and keeps only RAX.
func (l *locations) second(v *ir.Value) asm.Operand {
	if info := l.sel.info(v); info.loaded != nil {
		return l.resolve(info.address)
	}
	return l.source(v.Args[1], rax)
}

// define moves a value from the register that it was computed in to its home.
func (l *locations) define(v *ir.Value, from asm.Reg) {
	l.copyTo(v.Type, l.home(v), from.Operand())
	l.storeIfAsked(v)
}

// copyTo moves a value between registers and slots. It may use XMM14.
func (l *locations) copyTo(t ir.Type, to, from asm.Operand) {
	switch {
	case to == from:
	case to.IsRegister():
		l.a.Load(t, to.Base, from)
	case from.IsRegister():
		l.a.Save(t, to, from.Base)
	default:
		if !t.IsVector() {
			t = ir.F64
		}
		l.a.Load(t, xmm14, from)
		l.a.Save(t, to, xmm14)
	}
}

// resolve returns an address as an operand. It may use RAX and RDX, and keeps only RAX.
func (l *locations) resolve(a address) asm.Operand {
	m := l.pointee(a.base, rax, a.index == nil).Plus(mem.Offset(a.disp))
	if a.index == nil {
		return m
	}
	m.Index = l.register(a.index, rdx)
	m.Shift = a.shift
	if m.Index == rdx {
		l.a.Lea(rax, m)
		return asm.At(rax, 0)
	}
	return m
}

// pointee returns the memory that a value points at. Only an operand that is final may be relative to the code.
func (l *locations) pointee(v *ir.Value, scratch asm.Reg, final bool) asm.Operand {
	switch {
	case v.Op == ir.OpLocalAddr:
		return l.localPlace(v.Local)
	case v.Op == ir.OpContext:
		return context(0)
	case v.Op == ir.OpSymbol && v.Sym.Kind != ir.SymString && final:
		return l.a.Symbol(v.Sym)
	}
	return asm.At(l.register(v, scratch), 0)
}

// writeValue stores a value of a memory type. It may use RDX and XMM15.
func (l *locations) writeValue(t ir.Type, to asm.Operand, v *ir.Value) {
	switch value, ok := immediate(v); {
	case v.Op == ir.OpConst && t.Size() <= 4, ok && t.Size() == 8 && !v.Type.IsVector():
		l.a.StoreImm(t, to, value)
	case v.Type.IsInteger():
		l.a.Save(t, to, l.register(v, rdx))
	default:
		l.a.Save(t, to, l.register(v, xmm15))
	}
}

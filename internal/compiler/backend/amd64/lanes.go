package amd64

import "github.com/vitro/vitro/internal/compiler/ir"

const (
	opExtractByte  = 0x14 | map0F3A | with66
	opExtractWord  = 0x15 | map0F3A | with66
	opExtractDword = 0x16 | map0F3A | with66
	opInsertHalf   = 0x18 | map0F3A | with66 | long
	opExtractHalf  = 0x19 | map0F3A | with66 | long
	opInsertByte   = 0x20 | map0F3A | with66
	opInsertFloat  = 0x21 | map0F3A | with66
	opInsertDword  = 0x22 | map0F3A | with66
	opInsertWord   = 0xC4 | map0F | with66
	opBlendFloats  = 0x0C | map0F3A | with66
	opShuffleInts  = 0x70 | map0F | with66

	halfSize = 16
)

// toVector puts a scalar in the first lane of a register, and returns that. The other lanes are undefined.
func (c *Compiler) toVector(v *ir.Value, scratch reg) reg {
	if !v.Type.IsInteger() {
		return c.register(v, scratch)
	}
	c.sse(opMovdTo, widthOf(v.Type), scratch, c.source(v, rax))
	return scratch
}

func (c *Compiler) emitSplat(v *ir.Value) {
	to := c.target(v, xmm15)
	last := [...]opcode{1: 0x78, 2: 0x79, 4: 0x58, 8: 0x59}[v.Mem.Size()]
	c.vex(atLength(last|map0F38|with66, v.Type), dword, to, rax, c.toVector(v.Args[0], xmm15).operand(), 0)
	c.define(v, to)
}

// half returns a register that starts with the half of a vector in which an offset lies. It may be XMM15.
func (c *Compiler) half(vector *ir.Value, offset int64) reg {
	whole := c.register(vector, xmm15)
	if offset < halfSize {
		return whole
	}
	c.vexWith(1, opExtractHalf, dword, whole, rax, xmm15.operand())
	return xmm15
}

func (c *Compiler) emitLane(v *ir.Value) {
	to := c.target(v, scratchFor(v.Type))
	offset := int(v.Int % halfSize)
	size := v.Mem.Size()
	switch from := c.half(v.Args[0], v.Int); {
	case to.isVector() && offset == 0:
		c.load(ir.V128, to, from.operand())
	case to.isVector():
		c.vexWith(byte(0b11_10_01_00>>(offset/2)), opShuffleInts, dword, to, rax, from.operand())
	case offset == 0 && size >= 4:
		c.sse(opMovdFrom, widthOf(v.Mem), from, to.operand())
	default:
		op := [...]opcode{1: opExtractByte, 2: opExtractWord, 4: opExtractDword, 8: opExtractDword}[size]
		c.vexWith(byte(offset/size), op, widthOf(v.Mem), from, rax, to.operand())
		if v.Mem == ir.I8 || v.Mem == ir.I16 {
			c.load(v.Mem, to, to.operand())
		}
	}
	c.define(v, to)
}

func (c *Compiler) emitWithLane(v *ir.Value) {
	to := c.target(v, xmm15)
	part := c.source(v.Args[1], rax)
	if v.Mem != ir.V128 {
		changed := pick(v.Type == ir.V128, to, xmm15)
		c.insert(v.Mem, changed, c.half(v.Args[0], v.Int), part, int(v.Int%halfSize))
		part = changed.operand()
	}
	if v.Type == ir.V256 {
		c.vexWith(byte(v.Int/halfSize), opInsertHalf, dword, to, c.register(v.Args[0], xmm14), part)
	}
	c.define(v, to)
}

// insert sets a register to 16 bytes of another, with a part in place of some.
func (a *assembler) insert(t ir.Type, to, from reg, part operand, offset int) {
	switch size := t.Size(); {
	case t.Widened().IsInteger():
		op := [...]opcode{1: opInsertByte, 2: opInsertWord, 4: opInsertDword, 8: opInsertDword}[size]
		a.vexWith(byte(offset/size), op, widthOf(t), to, from, part)
	case offset == 0:
		a.vexWith(1<<(size/4)-1, opBlendFloats, dword, to, from, part)
	case t == ir.F32:
		a.vexWith(byte(offset/4<<4), opInsertFloat, dword, to, from, part)
	default:
		a.vex(opUnpackLow64, dword, to, from, part, 0)
	}
}

// clearUpperHalves spares Go's code, which is not VEX-encoded, a penalty on each instruction.
func (a *assembler) clearUpperHalves() {
	if a.features.Vectors {
		a.emit(0xC5, 0xF8, 0x77)
	}
}

package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// From the frame pointer down, a frame holds the adopted frame or the path slot if there is one, saved registers, locals and slots.
type frame struct {
	size     int32
	saved    []reg
	saveBase int32   // how far below the frame pointer the saved registers begin
	locals   []int32 // by LocalID; 0 until a local has a place
	// stackTop is the slot that remembers the stack pointer for handlers, if the function moves it.
	stackTop int32
	isLeaf   bool
	shared   *code.Frame
	slots    []slot
}

type slot struct {
	offset, size int32
	busyUntil    position
}

// firstStackArg is the distance from the frame pointer to the arguments that came on the stack.
const firstStackArg = 2 * mem.WordSize

// A convention hands out the places of a signature's parameters, in order.
type convention struct{ integers, vectors, stackSize int }

func (c *convention) next(param ir.Param, base reg, offset int) operand {
	switch {
	case param.Type.IsInteger() && c.integers < len(integerArgs):
		c.integers++
		return integerArgs[c.integers-1].operand()
	case !param.Type.IsInteger() && param.Type != ir.Memory && c.vectors < len(vectorArgs):
		c.vectors++
		return vectorArgs[c.vectors-1].operand()
	}
	place := at(base, offset+c.stackSize)
	c.stackSize += mem.AlignUp(max(int(param.Size), param.Type.Size()), mem.WordSize)
	return place
}

func paramPlace(s *ir.Signature, index int) (place operand) {
	var places convention
	for _, param := range s.Params[:index+1] {
		place = places.next(param, rbp, firstStackArg)
	}
	return place
}

func resultPlace(s *ir.Signature, index int) (place operand) {
	var places convention
	for _, result := range s.Results[:index+1] {
		place = places.next(ir.Param{Type: result}, rbp, 0)
	}
	return place
}

func stackArgSize(s *ir.Signature) int {
	var places convention
	for _, param := range s.Params {
		places.next(param, rbp, 0)
	}
	return places.stackSize
}

func (f *frame) reserve(size int32) int32 {
	f.size += mem.AlignUp(size, mem.WordSize)
	return -f.size
}

func (c *Compiler) layOutFrame() {
	f := &c.frame
	*f = frame{saved: f.saved[:0], slots: f.slots[:0], locals: cleared(f.locals, c.f.Arena().NumLocals()), isLeaf: true}
	if c.Adopt != nil {
		f.size, f.saveBase = c.Adopt.Size, c.Adopt.Size
		for i, l := range c.f.Locals[:c.f.SharedLocals] {
			f.locals[l.ID] = c.Adopt.Locals[i]
		}
	} else if c.CountsAllocations {
		f.size, f.saveBase = -abi.PathSlot, -abi.PathSlot
	}
	for _, r := range calleeSaved {
		if c.isUsed[r] || len(c.f.Handlers) > 0 {
			f.saved = append(f.saved, r)
			f.size = f.size + mem.WordSize
		}
	}
	c.assignSlots()
	for _, b := range c.layout {
		for _, v := range b.Values {
			if c.isEmitted(v) {
				c.reserveFor(v)
			}
		}
	}
	if c.isConfined() && f.stackTop == 0 {
		f.stackTop = f.reserve(mem.WordSize)
	}
	if f.shared != nil {
		for _, l := range c.f.Locals[:c.f.SharedLocals] {
			f.shared.Locals = append(f.shared.Locals, c.placeLocal(l))
		}
		f.shared.Size = f.size
		if f.stackTop != 0 {
			f.shared.Spare = spareSize
			f.reserve(spareSize)
		}
	}
}

// spareSize is the room for adopting code in a frame that allocates on the stack.
const spareSize = 512

// isConfined reports whether the code must fit the frame that it adopts.
func (c *Compiler) isConfined() bool { return c.Adopt != nil && c.Adopt.Spare > 0 }

func (c *Compiler) reserveFor(v *ir.Value) {
	f := &c.frame
	switch v.Op {
	case ir.OpCall, ir.OpCallIndirect, ir.OpTailCall, ir.OpTailCallIndirect:
		f.isLeaf = false
	case ir.OpCountLoop:
		f.shared = new(code.Frame)
	case ir.OpStackAlloc:
		if f.stackTop == 0 {
			f.stackTop = f.reserve(mem.WordSize)
		}
	}
	for _, operand := range c.info(v).operands {
		if operand.Op == ir.OpLocalAddr {
			c.placeLocal(operand.Local)
		}
	}
}

func (c *Compiler) placeLocal(l *ir.Local) int32 {
	offset := &c.frame.locals[l.ID]
	switch {
	case *offset != 0:
	case l.Param > 0:
		*offset = paramPlace(c.f.Signature, int(l.Param-1)).disp
	default:
		*offset = c.frame.reserve(max(l.Size, 1))
	}
	return *offset
}

// assignSlots lets an interval reuse a slot whose last user ended before it starts.
func (c *Compiler) assignSlots() {
	const searched = 16
	f := &c.frame
	for i := range c.intervals {
		iv := &c.intervals[i]
		if !iv.needsSlot {
			continue
		}
		start := c.spans[iv.first].start
		end := position(0)
		size := int32(max(iv.value.Type.Size(), mem.WordSize))
		for s := iv.first; s != 0; s = c.spans[s].next {
			end = c.spans[s].end
		}
		for j := max(len(f.slots)-searched, 0); j < len(f.slots) && iv.slot == 0; j++ {
			if s := &f.slots[j]; s.busyUntil < start && s.size == size {
				iv.slot, s.busyUntil = s.offset, end
			}
		}
		if iv.slot == 0 {
			iv.slot = f.reserve(size)
			f.slots = append(f.slots, slot{iv.slot, size, end})
		}
	}
}

func context(offset int) operand { return at(r15, offset) }

// IsFrameless reports whether the return address is on top of the stack at an instruction of the function at start.
func IsFrameless(pc, start mem.Addr) bool {
	const push, ret, retPopping = 0x55, 0xC3, 0xC2
	op := mem.Load[byte](pc)
	return pc == start && op == push || op == ret || op == retPopping
}

func (c *Compiler) emitPrologue() {
	const unpolled, pushByte = abi.StackReserve / 4, 0x6A
	f := &c.frame
	if c.Adopt == nil {
		c.push(rbp)
		c.mov(qword, rbp, rsp.operand())
		if c.CountsAllocations {
			c.emit(pushByte, 0)
		}
	}
	if f.size > unpolled {
		c.lea(rdx, at(rbp, int(-f.size)))
		c.checkStack(rdx)
	}
	for i, r := range f.saved {
		if c.isConfined() {
			c.store(c.savePlace(i), r)
		} else {
			c.push(r)
		}
	}
	if rest := f.size - f.saveBase - int32(len(f.saved)*mem.WordSize); rest > 0 && !c.isConfined() {
		c.allocateFrame(rest)
	}
	if f.stackTop != 0 {
		c.store(at(rbp, int(f.stackTop)), rsp)
	}
	if !f.isLeaf {
		c.poll()
	}
}

// allocateFrame clears the frame of quick code, so that what an earlier call left there keeps no object alive. That takes two bytes
// of code for each word, which is not spent on the few frames that are large.
func (c *Compiler) allocateFrame(size int32) {
	const mostCleared = 4 << 10
	if !c.f.ClearsFrame && (c.Optimize || size > mostCleared) {
		c.aluImm(sub, qword, rsp.operand(), size)
		return
	}
	const pushByte = 0x6A
	for range size / mem.WordSize {
		c.emit(pushByte, 0)
	}
}

func (c *Compiler) poll() {
	c.alu(cmp, qword, rsp, context(abi.ContextStackLimit))
	c.slowly(belowOrEqual, func() { c.callStub(abi.StubPoll) })
}

// checkStack makes sure that the stack reaches down to the address in a register.
func (c *Compiler) checkStack(needed reg) {
	c.alu(cmp, qword, needed, context(abi.ContextStackLimit))
	c.slowly(belowOrEqual, func() {
		c.store(helperArg(0), needed)
		c.assist(abi.HelperStackCheck)
	})
}

func (c *Compiler) restoreRegisters() {
	for i, r := range c.frame.saved {
		c.mov(qword, r, c.savePlace(i))
	}
}

func (c *Compiler) savePlace(index int) operand {
	return at(rbp, -int(c.frame.saveBase)-(index+1)*mem.WordSize)
}

func (c *Compiler) emitEpilogue() {
	const retPopping = 0xC2
	c.restoreRegisters()
	c.leave()
	switch size := stackArgSize(c.f.Signature); {
	case size == 0:
		c.ret()
	case size < 1<<16:
		c.emit(retPopping, byte(size), byte(size>>8))
	default:
		c.pop(rax)
		c.aluImm(add, qword, rsp.operand(), int32(size))
		c.push(rax)
		c.ret()
	}
}

// resetStack opens a handler, which is entered with the thrower's stack pointer.
func (c *Compiler) resetStack() {
	if c.frame.stackTop != 0 {
		c.mov(qword, rsp, at(rbp, int(c.frame.stackTop)))
	} else {
		c.lea(rsp, at(rbp, int(-c.frame.size)))
	}
}

func (c *Compiler) emitStackAlloc(v *ir.Value) {
	c.loadValue(rax, v.Args[0])
	c.mov(qword, rdx, rsp.operand())
	c.alu(sub, qword, rdx, rax.operand())
	c.slowly(below, func() { c.movImm(rdx, 0) })
	c.aluImm(and, qword, rdx.operand(), -16)
	c.checkStack(rdx)
	c.mov(qword, rax, rsp.operand())
	c.mov(qword, rsp, rdx.operand())
	c.store(at(rbp, int(c.frame.stackTop)), rsp)
	if v.Flags.Has(ir.Zeroed) {
		enter := c.skip(always)
		loop := c.labelHere()
		c.aluImm(sub, qword, rax.operand(), mem.WordSize)
		c.storeImm(ir.I64, at(rax, 0), 0)
		c.land(enter)
		c.alu(cmp, qword, rax, rdx.operand())
		c.jump(above, loop)
	}
	c.loadValue(rax, v.Args[0])
	c.test(qword, rax)
	c.cmov(notEqual, qword, rax, rdx.operand())
	c.define(v, rax)
}

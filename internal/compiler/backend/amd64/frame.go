package amd64

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A frame lays out a function's stack, and writes its prologue and epilogue. From the frame pointer down, it holds the
// frame that is taken over or else the path slot or the table slot if there is one, the saved registers, the slots and the locals.
type frame struct {
	f       *ir.Func
	options *Options
	a       *asm.Assembler
	slow    *slowPaths

	params   []asm.Operand // where each parameter arrives
	size     int32
	saved    []asm.Reg
	saveBase int32   // how far below the frame pointer the saved registers begin
	locals   []int32 // by LocalID; 0 until a local has a place
	// stackTop is the slot that remembers the stack pointer for handlers, if the function moves it.
	stackTop int32
	isLeaf   bool
	shared   *code.Frame
}

// reset starts on the frame of a function.
func (fr *frame) reset(f *ir.Func, options *Options, a *asm.Assembler, slow *slowPaths) {
	*fr = frame{f: f, options: options, a: a, slow: slow, isLeaf: true,
		params: fr.params[:0], saved: fr.saved[:0], locals: cleared(fr.locals, f.Arena().NumLocals())}
	var places convention
	for _, param := range f.Signature.Params {
		fr.params = append(fr.params, places.next(param, rbp, firstStackArg))
	}
}

func (fr *frame) reserve(size int32) int32 {
	fr.size += mem.AlignUp(size, mem.WordSize)
	return -fr.size
}

func (fr *frame) layOut(layout []*ir.Block, sel *selector, alloc *allocator) {
	if fr.options.OSRFrame != nil {
		fr.size, fr.saveBase = fr.options.OSRFrame.Size, fr.options.OSRFrame.Size
		for i, l := range fr.f.Locals[:fr.f.SharedLocals] {
			fr.locals[l.ID] = fr.options.OSRFrame.Locals[i]
		}
	} else if fr.options.CountsAllocations {
		fr.size, fr.saveBase = int32(-abi.PathSlot), int32(-abi.PathSlot)
	} else if fr.options.Shareable {
		fr.size, fr.saveBase = int32(-code.TableSlot), int32(-code.TableSlot)
	}
	for _, r := range calleeSaved {
		if alloc.IsUsed(r) || len(fr.f.Handlers) > 0 || fr.options.Shareable && r == asm.SymbolReg {
			fr.saved = append(fr.saved, r)
			fr.size += mem.WordSize
		}
	}
	alloc.AssignSlots(fr.reserve)
	for _, b := range layout {
		for _, v := range b.Values {
			if sel.isEmitted(v) {
				fr.reserveFor(v, sel.info(v).operands)
			}
		}
	}
	if fr.isConfined() && fr.stackTop == 0 {
		fr.stackTop = fr.reserve(mem.WordSize)
	}
	if fr.shared != nil {
		for _, l := range fr.f.Locals[:fr.f.SharedLocals] {
			fr.shared.Locals = append(fr.shared.Locals, fr.placeLocal(l))
		}
		fr.shared.Size = fr.size
		if fr.stackTop != 0 {
			fr.shared.Spare = spareSize
			fr.reserve(spareSize)
		}
	}
}

// spareSize is the room for OSR code in a frame that allocates on the stack.
const spareSize = 512

// isConfined reports whether the code must fit the frame that it takes over.
func (fr *frame) isConfined() bool {
	return fr.options.OSRFrame != nil && fr.options.OSRFrame.Spare > 0
}

func (fr *frame) reserveFor(v *ir.Value, operands []*ir.Value) {
	switch v.Op {
	case ir.OpCall, ir.OpCallIndirect, ir.OpTailCall, ir.OpTailCallIndirect:
		fr.isLeaf = false
	case ir.OpCountLoop:
		fr.shared = new(code.Frame)
	case ir.OpStackAlloc:
		if fr.stackTop == 0 {
			fr.stackTop = fr.reserve(mem.WordSize)
		}
	}
	for _, operand := range operands {
		if operand.Op == ir.OpLocalAddr {
			fr.placeLocal(operand.Local)
		}
	}
}

func (fr *frame) placeLocal(l *ir.Local) int32 {
	offset := &fr.locals[l.ID]
	switch {
	case *offset != 0:
	case l.Param > 0:
		*offset = fr.params[l.Param-1].Disp
	default:
		*offset = fr.reserve(max(l.Size, 1))
	}
	return *offset
}

// IsFrameless reports whether the return address is on top of the stack at an instruction of the function at start.
func IsFrameless(pc, start mem.Addr) bool {
	const push, ret, retPopping = 0x55, 0xC3, 0xC2
	op := mem.Load[byte](pc)
	return pc == start && op == push || op == ret || op == retPopping
}

func (fr *frame) emitPrologue() {
	const unpolled, pushByte = abi.StackReserve / 4, 0x6A
	if fr.options.OSRFrame == nil {
		fr.a.Push(rbp)
		fr.a.Mov(qword, rbp, rsp.Operand())
		if fr.options.CountsAllocations {
			fr.a.Emit(pushByte, 0)
		} else if fr.options.Shareable {
			fr.a.Push(rax)
		}
	}
	if fr.size > unpolled {
		fr.a.Lea(rdx, asm.At(rbp, mem.Offset(-fr.size)))
		fr.slow.checkStack(rdx)
	}
	for i, r := range fr.saved {
		if fr.isConfined() {
			fr.a.Store(fr.savePlace(i), r)
		} else {
			fr.a.Push(r)
		}
	}
	if rest := fr.size - fr.saveBase - int32(len(fr.saved)*mem.WordSize); rest > 0 && !fr.isConfined() {
		fr.allocateFrame(rest)
	}
	if fr.stackTop != 0 {
		fr.a.Store(asm.At(rbp, mem.Offset(fr.stackTop)), rsp)
	}
	if !fr.isLeaf {
		fr.slow.poll()
	}
}

// allocateFrame clears the frame of quick code, so that what an earlier call left there keeps no object alive. That takes two bytes
// of code for each word, which is not spent on the few frames that are large.
func (fr *frame) allocateFrame(size int32) {
	const mostCleared = 4 << 10
	if !fr.f.ClearsFrame && (fr.options.Optimize || size > mostCleared) {
		fr.a.ALUImm(asm.Sub, qword, rsp.Operand(), size)
		return
	}
	const pushByte = 0x6A
	for range size / mem.WordSize {
		fr.a.Emit(pushByte, 0)
	}
}

func (fr *frame) restoreRegisters() {
	for i, r := range fr.saved {
		fr.a.Mov(qword, r, fr.savePlace(i))
	}
}

func (fr *frame) savePlace(index int) asm.Operand {
	return asm.At(rbp, mem.Offset(-int(fr.saveBase)-(index+1)*mem.WordSize))
}

func (fr *frame) emitEpilogue() {
	const retPopping = 0xC2
	fr.restoreRegisters()
	fr.a.Leave()
	switch size := stackArgSize(fr.f.Signature); {
	case size == 0:
		fr.a.Ret()
	case size < 1<<16:
		fr.a.Emit(retPopping, byte(size), byte(size>>8))
	default:
		fr.a.Pop(rax)
		fr.a.ALUImm(asm.Add, qword, rsp.Operand(), int32(size))
		fr.a.Push(rax)
		fr.a.Ret()
	}
}

// resetStack opens a handler, which is entered with the thrower's stack pointer.
func (fr *frame) resetStack() {
	if fr.stackTop != 0 {
		fr.a.Mov(qword, rsp, asm.At(rbp, mem.Offset(fr.stackTop)))
	} else {
		fr.a.Lea(rsp, asm.At(rbp, mem.Offset(-fr.size)))
	}
}

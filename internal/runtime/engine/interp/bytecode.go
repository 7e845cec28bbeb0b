package interp

import (
	"encoding/binary"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An instruction's a is mostly the slot that it writes, and b and c are those that it reads. A jump's a is the distance
// from the instruction to its target, and a symbol is always in c, as a distance from there.
type instruction struct {
	op      opcode
	detail  uint16
	a, b, c int32
}

const (
	instructionSize = mem.Addr(unsafe.Sizeof(instruction{}))
	symbolField     = mem.Addr(unsafe.Offsetof(instruction{}.c))
)

// A slot is a distance from the frame pointer.
type slot = int32

type opcode uint16

// The operations of the inner loop. In those named Imm, c is the operand itself. Where the width matters, the 32-bit
// form follows the 64-bit one.
const (
	opInvalid opcode = iota
	opMove
	opConst // b and c are the halves
	opSymbol
	opContext

	opAdd
	opAdd32
	opAddImm
	opAddImm32
	opSub
	opSub32
	opMul
	opMul32
	opMulImm
	opMulImm32
	opShl
	opShl32
	opShlImm
	opShlImm32
	opShr
	opShr32
	opShrImm
	opShrImm32
	opShrU
	opShrU32
	opShrUImm
	opShrUImm32
	opRotl
	opRotl32
	opAnd
	opAndImm
	opOr
	opOrImm
	opXor
	opXorImm
	opExtend  // detail: how many high bits to replace
	opExtendU // likewise
	opAddF
	opAddF32
	opSubF
	opSubF32
	opMulF
	opMulF32
	opDivF
	opDivF32
	opCompare // detail: an outcomes
	opCompareU
	opCompareF
	opCompareF32
	opMoveIf // a = c unless b is zero

	opLoad // c: the offset from b
	opLoad32
	opLoadI16
	opLoadU16
	opLoadI8
	opLoadU8
	opStore // of a, likewise
	opStore32
	opStore16
	opStore8
	opStoreRef // with the write barrier

	opCheck // detail: the fault to raise if b is zero
	opCheckNull
	opCheckBounds
	opAlloc    // b: the size
	opInitType // this and the next four go on in the outer loop if they have to ask
	opPoll
	opEnter // a: the size of the frame, b: the slot for its pointer, c: how much stack it needs
	opCountCall
	opCountLoop   // b: the IL offset
	opCountBranch // of b
	opSample      // of b
	opLookup      // a = what a type cache holds for b. detail: a lookup

	opJump
	opBranch // detail: the outcomes of comparing b and c on which to jump
	opBranchImm
	opBranchU
	opBranchUImm
	opSwitch   // on b; a: the number of targets that follow, after which control goes on
	opArgument // copies b to the distance a from the stack pointer
	opCall     // of the code in the cell c; a: the size of the arguments, detail: how many of their slots follow
	opCallSlot // likewise, of the code at the address in b
	opReturn   // detail: how many results; the first three are in a, b and c
	opResult   // b: its index
	opSetResult

	// The operations of the outer loop.
	opCompute // detail: a computation
	opAtomic  // at b; the operand is in a and the expected value in c. detail: a computation
	opFence
	opCopy // to a from b, c bytes; detail: 1 to mark cards
	opFill // a with b, c bytes
	opCopyArgument
	opStackAlloc // detail: 1 to clear
	opClearFrame // b bytes from the slot a
	opResetStack // to the slot a, or if detail is 1 to the address in it
	opSaveStack
	opAllocArray
	opCheckStore
	opHelper // detail: the helper. Its arguments are in a, b and c, and its result is the first
	opTailCall
	opEndFilter
	opLink // b: the abi.LinkID
)

// outcomes has a bit for each way that a comparison can come out.
type outcomes uint16

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered
)

var outcomesOf = [ir.CondCount]outcomes{
	ir.Eq: equal, ir.Ne: less | greater | unordered, ir.Lt: less, ir.Ge: greater | equal, ir.Le: less | equal, ir.Gt: greater,
	ir.LtU: less | unordered, ir.GeU: greater | equal | unordered, ir.LeU: less | equal | unordered, ir.GtU: greater | unordered,
}

// A computation is an operation that is too rare for an opcode of its own: an ir.Op, the types of its result and of its
// first operand, and whether it is unsigned.
type computation struct {
	op           ir.Op
	result, from ir.Type
	isUnsigned   bool
}

// A lookup says what a type cache is asked for.
type lookup uint16

const (
	ofObject lookup = iota // the word for the type of the object in b
	ofWord                 // the word for b itself
	ofCast                 // likewise for an object, which may be null; the symbol is a MethodTable
)

// frameHeader is what lies above a frame pointer: the caller's, and the return address.
const frameHeader = 2 * mem.WordSize

// Trampoline returns the code behind a function pointer.
func (Machine) Trampoline(id abi.LinkID) []byte {
	return encode(nil, instruction{op: opLink, b: int32(id)})
}

// TrampolineID reads back the number that a trampoline was made with.
func (Machine) TrampolineID(trampoline mem.Addr) abi.LinkID {
	return abi.LinkID(mem.At[instruction](trampoline).b)
}

// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
func (Machine) TrampolineJump(trampoline, target mem.Addr) mem.Addr {
	return mem.Addr(binary.LittleEndian.Uint64(encode(nil, instruction{op: opJump, a: int32(target - trampoline)})))
}

func encode(bytes []byte, in instruction) []byte {
	return append(bytes, (*[instructionSize]byte)(unsafe.Pointer(&in))[:]...)
}

// Bits of a packed computation. Both types are those of scalars, or of small locations.
const (
	opBits   = 7
	typeBits = 4
)

func (c computation) packed() uint16 {
	return uint16(c.op) | uint16(c.result)<<opBits | uint16(c.from)<<(opBits+typeBits) | uint16(bit(c.isUnsigned))<<(opBits+2*typeBits)
}

func unpack(detail uint16) computation {
	const typeMask = 1<<typeBits - 1
	return computation{ir.Op(detail & (1<<opBits - 1)), ir.Type(detail >> opBits & typeMask), ir.Type(detail >> (opBits + typeBits) & typeMask), detail>>(opBits+2*typeBits) != 0}
}

func bit(holds bool) (one int64) {
	if holds {
		one = 1
	}
	return one
}

package bytecode

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// An Instruction is one step of bytecode. Its A is mostly the slot that it writes, and B and C are those that it reads.
// A jump's A is the distance from the instruction to its target, and a symbol is always in C, as a distance from there.
type Instruction struct {
	Op      Opcode
	Detail  uint16
	A, B, C int32
}

// InstructionSize is the size of each, and SymbolField is where in it C lies.
const (
	InstructionSize = mem.Addr(unsafe.Sizeof(Instruction{}))
	SymbolField     = mem.Addr(unsafe.Offsetof(Instruction{}.C))
)

// A Slot is a distance from the frame pointer.
type Slot = int32

// An Opcode says what an instruction does.
type Opcode uint16

// The operations of the inner loop. In those named Imm, C is the operand itself. Where the width matters, the 32-bit
// form follows the 64-bit one.
const (
	OpInvalid Opcode = iota
	OpMove
	OpConst // B and C are the halves
	OpSymbol
	OpContext

	OpAdd
	OpAdd32
	OpAddImm
	OpAddImm32
	OpSub
	OpSub32
	OpMul
	OpMul32
	OpMulImm
	OpMulImm32
	OpShl
	OpShl32
	OpShlImm
	OpShlImm32
	OpShr
	OpShr32
	OpShrImm
	OpShrImm32
	OpShrU
	OpShrU32
	OpShrUImm
	OpShrUImm32
	OpRotl
	OpRotl32
	OpAnd
	OpAndImm
	OpOr
	OpOrImm
	OpXor
	OpXorImm
	OpExtend  // Detail: how many high bits to replace
	OpExtendU // likewise
	OpAddF
	OpAddF32
	OpSubF
	OpSubF32
	OpMulF
	OpMulF32
	OpDivF
	OpDivF32
	OpCompare // Detail: an Outcomes
	OpCompareU
	OpCompareF
	OpCompareF32
	OpMoveIf // A = C unless B is zero

	OpLoad // C: the offset from B
	OpLoad32
	OpLoadI16
	OpLoadU16
	OpLoadI8
	OpLoadU8
	OpStore // of A, likewise
	OpStore32
	OpStore16
	OpStore8
	OpStoreRef // with the write barrier

	OpCheck // Detail: the fault to raise if B is zero
	OpCheckNull
	OpCheckBounds
	OpAlloc    // B: the size
	OpInitType // this and the next four go on in the outer loop if they have to ask
	OpPoll
	OpEnter // A: the size of the frame, B: the slot for its pointer, C: how much stack it needs
	OpCountCall
	OpCountLoop   // B: the IL offset
	OpCountBranch // of B
	OpCountCase   // in the counter that B picks
	OpSample      // of B
	OpLookup      // A = what a type cache holds for B. Detail: a Lookup

	OpJump
	OpBranch // Detail: the outcomes of comparing B and C on which to jump
	OpBranchImm
	OpBranchU
	OpBranchUImm
	OpSwitch   // on B; A: the number of targets that follow, after which control goes on
	OpArgument // copies B to the distance A from the stack pointer
	OpCall     // of the code in the cell C; A: the size of the arguments, Detail: how many of their slots follow
	OpCallSlot // likewise, of the code at the address in B
	OpReturn   // Detail: how many results; the first three are in A, B and C
	OpResult   // B: its index
	OpSetResult

	// The operations of the outer loop.
	OpCompute // Detail: a Computation
	OpAtomic  // at B; the operand is in A and the expected value in C. Detail: a Computation
	OpFence
	OpCopy // to A from B, C bytes; Detail: 1 to mark cards
	OpFill // A with B, C bytes
	OpCopyArgument
	OpStackAlloc // Detail: 1 to clear
	OpClearFrame // B bytes from the slot A
	OpResetStack // to the slot A, or if Detail is 1 to the address in it
	OpSaveStack
	OpAllocArray
	OpCheckStore
	OpHelper // Detail: the helper. Its arguments are in A, B and C, and its result is the first
	OpTailCall
	OpEndFilter
	OpLink // B: the abi.LinkID
)

// Outcomes has a bit for each way that a comparison can come out.
type Outcomes uint16

// The outcomes.
const (
	Less Outcomes = 1 << iota
	Equal
	Greater
	Unordered
)

var outcomesOf = [ir.CondCount]Outcomes{
	ir.Eq: Equal, ir.Ne: Less | Greater | Unordered, ir.Lt: Less, ir.Ge: Greater | Equal, ir.Le: Less | Equal, ir.Gt: Greater,
	ir.LtU: Less | Unordered, ir.GeU: Greater | Equal | Unordered, ir.LeU: Less | Equal | Unordered, ir.GtU: Greater | Unordered,
}

// A Computation is an operation that is too rare for an opcode of its own: an ir.Op, the types of its result and of its
// first operand, and whether it is unsigned.
type Computation struct {
	Op           ir.Op
	Result, From ir.Type
	IsUnsigned   bool
}

// A Lookup says what a type cache is asked for.
type Lookup uint16

// The lookups.
const (
	OfObject Lookup = iota // the word for the type of the object in B
	OfWord                 // the word for B itself
	OfCast                 // likewise for an object, which may be null; the symbol is a MethodTable
)

// FrameHeader is what lies above a frame pointer: the caller's, and the return address.
const FrameHeader = 2 * mem.WordSize

// Encode appends an instruction.
func Encode(bytes []byte, in Instruction) []byte {
	return append(bytes, (*[InstructionSize]byte)(unsafe.Pointer(&in))[:]...)
}

// Bits of a packed computation. Both types are those of scalars, or of small locations.
const (
	opBits   = 7
	typeBits = 4
)

func (c Computation) packed() uint16 {
	return uint16(c.Op) | uint16(c.Result)<<opBits | uint16(c.From)<<(opBits+typeBits) | bit(c.IsUnsigned)<<(opBits+2*typeBits)
}

// Unpack reads a computation from an instruction's Detail.
func Unpack(detail uint16) Computation {
	const opMask, typeMask = 1<<opBits - 1, 1<<typeBits - 1
	return Computation{
		Op:         ir.Op(detail & opMask),
		Result:     ir.Type(detail >> opBits & typeMask),
		From:       ir.Type(detail >> (opBits + typeBits) & typeMask),
		IsUnsigned: detail>>(opBits+2*typeBits) != 0,
	}
}

func bit(holds bool) uint16 {
	if holds {
		return 1
	}
	return 0
}

package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// The opcodes of the machine IR, each with its operands. The type of an instruction is the width that it works on.
//
// Arithmetic has a result of its own, though the processor overwrites the first operand. The encoder copies that if it must.
const (
	// (result, source), where the source may be memory.
	opLoad = mir.FirstOwnOpcode + iota // as the type says, with or without its sign
	opLea
	opMovsx8
	opMovsx16
	opMovsxd
	opMov32
	opPopcnt
	opLzcnt
	opTzcnt
	opBlsr
	opBlsi
	opNeg
	opNot
	opBswap

	// (result, left, right), where right may be an immediate or memory.
	opAdd // or LEA, so it promises no flags
	opAddFlags
	opSub
	opAnd
	opOr
	opXor
	opImul
	opAndn
	opShl
	opShr
	opSar
	opRol
	opRor

	// (memory, register or immediate)
	opStore
	opAddTo
	opSubFrom
	opAndTo
	opOrTo
	opXorTo

	// (result in RAX or RDX, left in RAX, right)
	opMulWide
	opImulWide
	opDiv
	opIdiv

	// (left, right), which set the flags.
	opCmp
	opTest
	opBitTest
	opUcomis

	// These read the flags.
	opSetcc       // (result)
	opSetEquality // (result, scratch), after floats were compared
	opCmov        // (result, yes, no)
	opRaiseIf     // Imm: the abi.Fault
	opBranch      // to the first successor if the condition holds
	opBranchEquality
	opCountBranch

	// Floats: (result, left, right), or (result, operand).
	opAdds
	opSubs
	opMuls
	opDivs
	opAndps
	opXorps
	opSqrt
	opRound // Imm: the mode
	opResize
	opIntToFloat   // with two scratch registers if it is from an unsigned word
	opFloatToInt   // (result, float)
	opFloatToUint  // (result, float, scratch, scratch vector)
	opCopyVector   // (result, vector)
	opMovdTo       // (vector, integer)
	opMovdFrom     // (integer, vector)
	opBroadcast    // (vector, lane): the type is the lane's
	opExtract      // (lane, vector, offset)
	opInsert       // (result, vector, lane, offset)
	opExtractHalf  // (upper half, vector)
	opInsertHalf   // (result, vector, half, which)
	opNamed        // the instruction that its Source names, with the operands of that
	opNamedUnusual // likewise, for one that package asm's table cannot describe

	// Memory.
	opXchg    // (old, memory, new)
	opXadd    // (old, memory, addend)
	opCmpxchg // (old in RAX, memory, new, expected in RAX)
	opFence
	opBarrier      // (memory, scratch)
	opRangeBarrier // (memory, size, scratch)
	opStackAlloc   // (result, size, scratch, scratch vector)

	// These do what their Source says, in RAX and RDX: (result if any, operands).
	opCheckCast
	opCheckUnbox
	opCheckStore
	opIsInstance
	opLookup
	opAlloc
	opAllocArray
	opInitType
	opPoll
	opCountCall
	opCountLoop
	opCountCase
	opSample

	// Calls: (results, arguments), all in their registers. The code address of an indirect one is in RAX.
	opCall
	opCallC
	opHelper
	opCallStub   // Imm: the abi.Stub
	opMoveBlock  // StubMove, and then the write barrier
	opCheckStack // (size of the arguments, scratch)
	opGrowStack  // (size)
	opCopyBlock  // (to, from, size, scratch, scratch vector): a large argument
	opResetStack // opens a handler

	// The other terminators.
	opSwitch // (index, scratch, scratch)
	opReturn
	opTailCall
	opEndFilter
	opTrap

	opcodeCount
)

var opcodeNames = [opcodeCount]string{
	opLoad: "load", opLea: "lea", opMovsx8: "movsx8", opMovsx16: "movsx16", opMovsxd: "movsxd", opMov32: "mov32",
	opPopcnt: "popcnt", opLzcnt: "lzcnt", opTzcnt: "tzcnt", opBlsr: "blsr", opBlsi: "blsi", opNeg: "neg", opNot: "not", opBswap: "bswap",

	opAdd: "add", opAddFlags: "addflags", opSub: "sub", opAnd: "and", opOr: "or", opXor: "xor", opImul: "imul", opAndn: "andn",
	opShl: "shl", opShr: "shr", opSar: "sar", opRol: "rol", opRor: "ror",
	opStore: "store", opAddTo: "addto", opSubFrom: "subfrom", opAndTo: "andto", opOrTo: "orto", opXorTo: "xorto",
	opMulWide: "mulwide", opImulWide: "imulwide", opDiv: "div", opIdiv: "idiv",

	opCmp: "cmp", opTest: "test", opBitTest: "bt", opUcomis: "ucomis", opSetcc: "set", opSetEquality: "setfloat", opCmov: "cmov",
	opRaiseIf: "raise", opBranch: "branch", opBranchEquality: "branchfloat", opCountBranch: "count",

	opAdds: "adds", opSubs: "subs", opMuls: "muls", opDivs: "divs", opAndps: "andps", opXorps: "xorps", opSqrt: "sqrt", opRound: "round",
	opResize: "resize", opIntToFloat: "inttofloat", opFloatToInt: "floattoint", opFloatToUint: "floattouint",
	opCopyVector: "copy", opMovdTo: "movdto", opMovdFrom: "movdfrom", opBroadcast: "broadcast", opExtract: "extract", opInsert: "insert",
	opExtractHalf: "extracthalf", opInsertHalf: "inserthalf",

	opXchg: "xchg", opXadd: "xadd", opCmpxchg: "cmpxchg", opFence: "fence", opBarrier: "barrier", opRangeBarrier: "rangebarrier",
	opStackAlloc: "stackalloc",

	opCheckCast: "checkcast", opCheckUnbox: "checkunbox", opCheckStore: "checkstore", opIsInstance: "isinstance", opLookup: "lookup",
	opAlloc: "alloc", opAllocArray: "allocarray", opInitType: "inittype", opPoll: "poll", opCountCall: "countcall",
	opCountLoop: "countloop", opCountCase: "countcase", opSample: "sample",

	opCall: "call", opCallC: "callc", opHelper: "helper", opCallStub: "callstub", opMoveBlock: "moveblock", opCheckStack: "checkstack",
	opGrowStack: "growstack", opCopyBlock: "copyblock", opResetStack: "resetstack",
	opSwitch: "switch", opReturn: "return", opTailCall: "tailcall", opEndFilter: "endfilter", opTrap: "trap",
}

func readsFlags(op mir.Opcode) bool { return opSetcc <= op && op <= opCountBranch }

func conditionOf(in *mir.Instr) asm.Condition { return asm.Condition(in.Cond) }

func nameOf(in *mir.Instr) string {
	name := opcodeNames[in.Op]
	switch op := in.Op; {
	case op == opNamed, op == opNamedUnusual:
		return in.Source.Sym.Entity.String()
	case op == opCallStub:
		return name + "." + abi.Stub(in.Imm).String()
	case op == opHelper:
		return name + "." + abi.Helper(in.Imm).String()
	case readsFlags(op):
		return name + "." + conditionOf(in).String()
	}
	return name
}

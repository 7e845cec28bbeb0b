package ir

// Op is an operation. Each is listed with its Args, and with the other fields of Value that it uses.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota // a value that has been removed
	OpAlias             // (replacement): a value that has been replaced. Func.Compact drops both kinds

	// Floating values.
	OpConst     // Int: the value, sign-extended if I32; a float's bits, of its own width; for a vector, see Bytes
	OpSymbol    // Sym: its address
	OpLocalAddr // Local: its address
	OpContext   // the address of the thread's abi.Context

	// Values that arrive. They come first in their block, and results right after their call.
	OpPhi     // one for each of the block's Preds
	OpParam   // Int: the index in the signature. Sym: as for OpLoad. Only in the entry block; a Memory parameter is a Local instead
	OpCaught  // Int: 0 for the exception, 1 for the token that HelperResume wants. Only in a handler's root
	OpResult  // (call) Int: the index in the signature. Sym: as for OpLoad
	OpResumed // 1 in code that takes over a frame; the optimizer folds it once it knows which locals escape

	// Arithmetic on two operands of the value's type. Integers wrap.
	OpAdd
	OpSub
	OpMul
	OpDiv     // Unsigned. On integers, earlier checks have excluded a zero divisor and MinValue / -1
	OpRem     // Unsigned. Likewise, and on integers only
	OpMulHigh // Unsigned. The upper half of the full product
	OpAnd
	OpOr
	OpXor
	OpShl // (value, count): the count is any integer, taken modulo the width
	OpShr // Unsigned shifts zeros in
	OpRotl
	OpRotr
	OpAddChecked // Unsigned. Raises FaultOverflow
	OpSubChecked
	OpMulChecked

	// Arithmetic on one operand of the value's type.
	OpNeg
	OpNot
	OpByteSwap
	OpPopCount
	OpLeadingZeros
	OpTrailingZeros
	OpAbs // this and the following, on floats only
	OpSqrt
	OpFloor
	OpCeil
	OpTrunc
	OpRoundEven

	OpCompare // (a, b) Cond: 1 or 0, as I32
	OpSelect  // (condition, a, b): a if the condition is not zero; on integers only

	// Conversions of one operand to the value's type.
	OpExtend       // Mem: which low part of the integer to take, and whether it is signed
	OpTruncate     // a word to I32
	OpIntToFloat   // Unsigned
	OpFloatToInt   // Unsigned. Saturates, and NaN gives 0
	OpFloatToFloat // F32 to F64, or back
	OpBitcast      // the same bits, as another type of the same size, or as the start of a vector whose rest is undefined

	// Vectors. A part lies at a multiple of its size, and a V96 at the start.
	OpSplat    // (scalar) Mem: the scalar in every lane
	OpLane     // (vector) Mem, Int: the offset of the part to give
	OpWithLane // (vector, part) Mem, Int: likewise, of the part to replace

	// Arithmetic on each lane of vectors of the value's type. Mem is the type of a lane, one of [LaneTypes]. Integers wrap.
	OpVecAdd
	OpVecSub
	OpVecMul
	OpVecDiv     // on floats only
	OpVecMulHigh // Unsigned. The upper half of the full product; on I32 only
	OpVecAddSat  // Unsigned. Saturates; this and the next on I8 and I16 only
	OpVecSubSat
	OpVecMin // Unsigned. a < b ? a : b, which also says what NaN gives
	OpVecMax // Unsigned. a > b ? a : b
	OpVecAnd
	OpVecOr
	OpVecXor
	OpVecAndNot  // (a, b): a & ~b
	OpVecShl     // (vector, count): the count is below a lane's width. It is an I32, or for lanes of I32 and I64 may be a vector
	OpVecShr     // Unsigned shifts zeros in
	OpVecCompare // (a, b) Cond: a mask, which has all bits set in the lanes where the relation holds, and none in the others
	OpVecSelect  // (mask, a, b): each bit from a where the mask has it set, and else from b
	OpVecAbs
	OpVecSqrt // this and the following, on floats only
	OpVecFloor
	OpVecCeil
	OpVecTrunc
	OpVecRoundEven
	OpVecMulAdd // (a, b, c): a*b + c, rounded once

	// Operations that convert or move lanes.
	OpVecWiden      // Unsigned, Mem: the operand's lanes, Int: the size of the result's. Converts as many of the first as fit
	OpVecNarrow     // (a, b) Mem: the result's lanes, of half the size. Converts those of a, and then those of b
	OpVecPack       // Unsigned, of the result. Likewise from signed integers to I8 or I16, and saturates
	OpVecIntToFloat // Mem: the result's lanes. Converts as many of the first I32s as fit
	OpVecFloatToInt // Mem: the operand's lanes. Gives I32s as OpFloatToInt does; from the F64s of a V256, a V128
	OpVecSumGroups  // Unsigned, Mem: the operand's lanes. Adds each 8 unsigned I8s into an I64, or each 2 I16s into an I32
	OpVecShuffle    // (vector, indices) Mem: zero for an index out of range. Unless the indices are constant, on I8 and I32 only
	OpVecSigns      // Mem: the top bit of each lane, as an I32

	// OpMachine is an instruction of one processor. A program names it, or a back end has chosen it for the operations above.
	OpMachine // (operands...) Sym: a SymInstruction, Int: its immediate. It only computes its result

	// Memory. An access below abi.NullPageSize raises FaultNullReference; see MayFault.
	OpLoad            // (address) Int: offset, Mem, Field, Sym: the object's SymType if known; Volatile, Invariant, MayFault, NonNull
	OpStore           // (address, value) Int: offset, Mem, Field; Volatile, Barrier, MayFault
	OpCopy            // (to, from) Int: size; Barrier, MayFault. The two are disjoint or the same
	OpZero            // (to) Int: size; MayFault
	OpMove            // (to, from, size) Barrier. The ranges may overlap
	OpFill            // (to, byte, size)
	OpAtomicSwap      // (address, value) Mem; Barrier. Gives the old value, as do the next two
	OpAtomicAdd       // (address, value) Mem
	OpCompareExchange // (address, value, expected) Mem; Barrier
	OpFence           // Volatile if only the compiler must not move accesses across it
	OpStackAlloc      // (size) Zeroed: aligned to 16, freed on return, and null for size 0
	OpGuard           // (operands...) Int: the Guard
	OpRetag           // (scalar) Int: the Retag. Gives the same value
	OpStoreMasked     // (address, mask, vector) Mem: a lane of 4 or 8 bytes. Touches only the lanes that the mask has set
	OpMachineAccess   // as OpMachine, for an instruction that may do anything
	OpKeepAlive       // (reference)

	// Checks, which raise an exception or do nothing.
	OpCheck       // (condition) Int: the abi.Fault to raise if it is zero
	OpCheckNull   // (address)
	OpCheckBounds // (index, length), of one type: FaultIndexOutOfRange unless index < length, unsigned
	OpCheckCast   // (object) Sym: a SymType; Exact, NonNull. Null passes
	OpCheckUnbox  // (object that is not null) Sym: a SymType. Asks for HelperCheckUnbox unless it is of that very type
	OpCheckStore  // (array that is not null, object) Sym: the SymType of object. FaultArrayTypeMismatch unless it may hold the object

	// Objects and types.
	OpAlloc      // Sym: a SymType with no finalizer, Int: its size, at most abi.MaxInlineAlloc. Gives a zeroed object
	OpAllocArray // (length, a word) Sym: the SymType of a vector or of string, Int: the component size; StringLayout
	OpIsInstance // (object) Sym: a SymType; Exact, NonNull. Gives 1 or 0, and 0 for null
	OpLookup     // (object that is not null) Sym: a type cache. Gives its word for the object's type; if Exact, for the operand itself
	OpInitType   // Sym: a SymTypeInit. Runs the type's initializer unless it has run

	// Calls.
	OpCall         // (arguments...) Sym: a SymEntry, Call
	OpCallIndirect // (arguments..., code address) Call
	OpHelper       // (up to three words) Int: the abi.Helper. Gives its word, unless Void
	OpPoll         // lets the runtime stop the thread
	OpCountCall    // Sym: a SymCounter. Counts down, and asks for HelperHotMethod below zero
	OpCountLoop    // Sym: a SymCounter, Int: the IL offset, or its complement. Likewise with HelperHotLoop; only locals outlast it
	OpCountBranch  // (condition) Sym: a SymProfile, Int: where the probe lies in it
	OpCountCase    // (index, I32) Likewise. Counts in the probe's counter of that index
	OpSample       // (word) Likewise

	// Terminators. Each block ends in exactly one, and its Succs are distinct.
	OpJump
	OpIf               // (condition, an integer): Succs[0] if it is not zero, else Succs[1]. Int: see SetChance
	OpSwitch           // (index, I32): Succs[Block.Cases[index]], or Succs[0] if there is no such case
	OpReturn           // (results...)
	OpTailCall         // as OpCall, in place of this frame; the callee has the same results
	OpTailCallIndirect // as OpCallIndirect, likewise
	OpEndFilter        // (verdict, I32)
	OpUnreachable      // follows something that never returns

	OpCount
)

// IsFloating reports whether the operation's values belong to no block.
func (op Op) IsFloating() bool { return OpConst <= op && op <= OpContext }

// IsOnLanes reports whether the operation is one of those whose names begin with OpVec.
func (op Op) IsOnLanes() bool { return OpVecAdd <= op && op <= OpVecSigns }

// IsTerminator reports whether the operation ends a block.
func (op Op) IsTerminator() bool { return op >= OpJump }

// Flags refine an operation.
type Flags uint16

// The flags.
const (
	// Unsigned takes integer operands, or gives an integer result, as unsigned.
	Unsigned Flags = 1 << iota
	// Volatile forbids removing or repeating an access, and moving others across it.
	Volatile
	// Barrier marks the cards of the bytes written, since they may hold references and lie in the heap.
	Barrier
	// MayFault says that nothing has checked the address for null, so the access may raise an exception, and must
	// stay even if its result is unused.
	MayFault
	// Invariant says that no store changes the location while the address is valid: an array's length, a MethodTable.
	Invariant
	// NonNull says that the value of a load, parameter or result is never null; on a cast, that its operand is not.
	NonNull
	// NonNegative says that a loaded length is not negative, or that neither a signed division nor its operands are.
	NonNegative
	// Exact says that only an object of the very type passes a cast.
	Exact
	// Zeroed clears the memory that OpStackAlloc gives.
	Zeroed
	// StringLayout allocates with abi.StringBaseSize in place of abi.ArrayBaseSize.
	StringLayout
	// Element says that a sum or an access lies among the elements of an array.
	Element
	// Considered marks a call that inlining need not look at again.
	Considered
	// Guessed marks a call that a test has made direct, which is of use only if it is inlined.
	Guessed
	// Managed says that the address of a guarded access is a reference or a byref.
	Managed
	// SpanElement says that a sum is the address of an element of a span, whose index has been checked.
	SpanElement
	// WritesBack says that a store to a local must be made even if the local is promoted, since other code takes over the frame.
	WritesBack
)

// Has reports whether any of the given flags is set.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

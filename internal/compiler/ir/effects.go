package ir

// An effect is something that an operation does besides giving its result.
type effect uint8

const (
	stays  effect = 1 << iota // it must run even if its result is unused
	throws                    // it may raise an exception
	writes                    // it may change any memory whose address is known
	pinned                    // its result depends on where it stands, so it is neither merged nor moved
)

const anything = stays | throws | writes | pinned

var ops = [OpCount]struct {
	name    string
	args    int8 // -1 if it varies
	effects effect
}{
	OpInvalid: {"invalid", 0, 0}, OpAlias: {"alias", 1, 0},
	OpConst: {"const", 0, 0}, OpSymbol: {"symbol", 0, 0}, OpLocalAddr: {"localaddr", 0, 0}, OpContext: {"context", 0, 0},
	OpPhi: {"phi", -1, pinned}, OpParam: {"param", 0, pinned}, OpCaught: {"caught", 0, pinned},
	OpResult: {"result", 1, pinned}, OpResumed: {"resumed", 0, pinned},

	OpAdd: {"add", 2, 0}, OpSub: {"sub", 2, 0}, OpMul: {"mul", 2, 0}, OpDiv: {"div", 2, 0}, OpRem: {"rem", 2, 0},
	OpMulHigh: {"mulhigh", 2, 0}, OpAnd: {"and", 2, 0}, OpOr: {"or", 2, 0}, OpXor: {"xor", 2, 0},
	OpShl: {"shl", 2, 0}, OpShr: {"shr", 2, 0}, OpRotl: {"rotl", 2, 0}, OpRotr: {"rotr", 2, 0},
	OpAddChecked: {"addchecked", 2, stays | throws}, OpSubChecked: {"subchecked", 2, stays | throws},
	OpMulChecked: {"mulchecked", 2, stays | throws},

	OpNeg: {"neg", 1, 0}, OpNot: {"not", 1, 0}, OpByteSwap: {"byteswap", 1, 0}, OpPopCount: {"popcount", 1, 0},
	OpLeadingZeros: {"leadingzeros", 1, 0}, OpTrailingZeros: {"trailingzeros", 1, 0}, OpAbs: {"abs", 1, 0},
	OpSqrt: {"sqrt", 1, 0}, OpFloor: {"floor", 1, 0}, OpCeil: {"ceil", 1, 0}, OpTrunc: {"trunc", 1, 0},
	OpRoundEven: {"roundeven", 1, 0}, OpCompare: {"compare", 2, 0}, OpSelect: {"select", 3, 0},

	OpExtend: {"extend", 1, 0}, OpTruncate: {"truncate", 1, 0}, OpIntToFloat: {"inttofloat", 1, 0},
	OpFloatToInt: {"floattoint", 1, 0}, OpFloatToFloat: {"floattofloat", 1, 0}, OpBitcast: {"bitcast", 1, 0},

	OpSplat: {"splat", 1, 0}, OpLane: {"lane", 1, 0}, OpWithLane: {"withlane", 2, 0}, OpMachine: {"machine", -1, 0},
	OpMachineAccess: {"machineaccess", -1, anything}, OpStoreMasked: {"storemasked", 3, stays | writes | pinned},

	OpVecAdd: {"vecadd", 2, 0}, OpVecSub: {"vecsub", 2, 0}, OpVecMul: {"vecmul", 2, 0}, OpVecDiv: {"vecdiv", 2, 0},
	OpVecMulHigh: {"vecmulhigh", 2, 0}, OpVecAddSat: {"vecaddsat", 2, 0}, OpVecSubSat: {"vecsubsat", 2, 0},
	OpVecMin: {"vecmin", 2, 0}, OpVecMax: {"vecmax", 2, 0}, OpVecAnd: {"vecand", 2, 0}, OpVecOr: {"vecor", 2, 0},
	OpVecXor: {"vecxor", 2, 0}, OpVecAndNot: {"vecandnot", 2, 0}, OpVecShl: {"vecshl", 2, 0}, OpVecShr: {"vecshr", 2, 0},
	OpVecCompare: {"veccompare", 2, 0}, OpVecSelect: {"vecselect", 3, 0}, OpVecAbs: {"vecabs", 1, 0}, OpVecSqrt: {"vecsqrt", 1, 0},
	OpVecFloor: {"vecfloor", 1, 0}, OpVecCeil: {"vecceil", 1, 0}, OpVecTrunc: {"vectrunc", 1, 0},
	OpVecRoundEven: {"vecroundeven", 1, 0}, OpVecMulAdd: {"vecmuladd", 3, 0},

	OpVecWiden: {"vecwiden", 1, 0}, OpVecNarrow: {"vecnarrow", 2, 0}, OpVecPack: {"vecpack", 2, 0},
	OpVecIntToFloat: {"vecinttofloat", 1, 0}, OpVecFloatToInt: {"vecfloattoint", 1, 0}, OpVecSumGroups: {"vecsumgroups", 1, 0},
	OpVecShuffle: {"vecshuffle", 2, 0}, OpVecSigns: {"vecsigns", 1, 0},

	OpLoad: {"load", 1, 0}, OpStore: {"store", 2, stays | writes | pinned}, OpCopy: {"copy", 2, stays | writes | pinned},
	OpZero: {"zero", 1, stays | writes | pinned}, OpMove: {"move", 3, anything}, OpFill: {"fill", 3, anything},
	OpAtomicSwap: {"atomicswap", 2, anything}, OpAtomicAdd: {"atomicadd", 2, anything},
	OpCompareExchange: {"compareexchange", 3, anything}, OpFence: {"fence", 0, stays | writes | pinned},
	OpStackAlloc: {"stackalloc", 1, pinned}, OpGuard: {"guard", -1, stays | pinned}, OpRetag: {"retag", 1, pinned},
	OpKeepAlive: {"keepalive", 1, stays | pinned},

	OpCheck: {"check", 1, stays | throws}, OpCheckNull: {"checknull", 1, stays | throws},
	OpCheckBounds: {"checkbounds", 2, stays | throws}, OpCheckCast: {"checkcast", 1, stays | throws},
	OpCheckUnbox: {"checkunbox", 1, stays | throws}, OpCheckStore: {"checkstore", 2, stays | throws},

	OpAlloc: {"alloc", 0, throws | pinned}, OpAllocArray: {"allocarray", 1, stays | throws | pinned},
	OpIsInstance: {"isinstance", 1, 0}, OpLookup: {"lookup", 1, throws}, OpInitType: {"inittype", 0, stays | throws | writes},

	OpCall: {"call", -1, anything}, OpCallIndirect: {"callindirect", -1, anything}, OpHelper: {"helper", -1, anything},
	OpPoll: {"poll", 0, stays | pinned}, OpCountCall: {"countcall", 0, stays | pinned}, OpCountLoop: {"countloop", 0, stays | pinned},
	OpCountBranch: {"countbranch", 1, stays | pinned}, OpCountCase: {"countcase", 1, stays | pinned},
	OpSample: {"sample", 1, stays | pinned},

	OpJump: {"jump", 0, stays | pinned}, OpIf: {"if", 1, stays | pinned}, OpSwitch: {"switch", 1, stays | pinned},
	OpReturn: {"return", -1, stays | pinned}, OpTailCall: {"tailcall", -1, anything},
	OpTailCallIndirect: {"tailcallindirect", -1, anything}, OpEndFilter: {"endfilter", 1, stays | pinned},
	OpUnreachable: {"unreachable", 0, stays | pinned},
}

func (op Op) String() string { return ops[op].name }

// IsCommutative reports whether the operation's two operands may change places.
func (op Op) IsCommutative() bool {
	switch op {
	case OpAdd, OpMul, OpMulHigh, OpAnd, OpOr, OpXor, OpAddChecked, OpMulChecked:
		return true
	}
	return false
}

// Commutes reports whether the value is the same with its two operands swapped. One of floats is not: the order chooses among NaNs.
func (v *Value) Commutes() bool {
	switch v.Op {
	case OpVecAnd, OpVecOr, OpVecXor:
		return true
	case OpVecAdd, OpVecMul, OpVecMulHigh, OpVecAddSat, OpVecMin, OpVecMax:
		return !v.Mem.IsFloat()
	}
	return v.Op.IsCommutative() && v.Type.IsInteger()
}

// MustStay reports whether the value must be computed even if nothing uses it.
func (v *Value) MustStay() bool {
	return ops[v.Op].effects&stays != 0 || v.Flags.Has(MayFault|Volatile)
}

// MayThrow reports whether computing the value can raise an exception.
func (v *Value) MayThrow() bool { return ops[v.Op].effects&throws != 0 || v.Flags.Has(MayFault) }

// Writes reports whether memory may hold something else after the value than before it.
func (v *Value) Writes() bool { return ops[v.Op].effects&writes != 0 || v.Flags.Has(Volatile) }

// IsRepeatable reports whether doing the same again, on the same operands and memory, would add nothing.
func (v *Value) IsRepeatable() bool { return ops[v.Op].effects&pinned == 0 && !v.Flags.Has(Volatile) }

// IsSpeculable reports whether the value may be computed where the program would not have.
func (v *Value) IsSpeculable() bool {
	switch v.Op {
	case OpLoad, OpIsInstance:
		return false
	case OpDiv, OpRem:
		return v.Type.IsFloat()
	}
	return ops[v.Op].effects == 0
}

// IsConst reports whether the value is the given constant.
func (v *Value) IsConst(bits int64) bool { return v.Op == OpConst && v.Int == bits }

// IsNonNull reports whether the value is an address that cannot be null, wherever it is used.
func (v *Value) IsNonNull() bool {
	switch v.Op {
	case OpSymbol, OpLocalAddr, OpContext, OpAlloc, OpAllocArray:
		return true
	case OpLoad, OpParam, OpResult, OpCaught, OpHelper, OpAdd:
		return v.Flags.Has(NonNull)
	}
	return false
}

// Root returns the address that v was derived from by adding to it.
func (v *Value) Root() *Value {
	for v.Op == OpAdd {
		v = v.Args[0].Resolved()
	}
	return v
}

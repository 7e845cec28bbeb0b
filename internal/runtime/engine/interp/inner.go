package interp

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// slots is a frame pointer.
type slots mem.Addr

//go:norace
//go:nocheckptr
func (f slots) word(s bytecode.Slot) *int64 {
	return (*int64)(unsafe.Add(nil, mem.Addr(f)+mem.Addr(s)))
}

func (f slots) get(s bytecode.Slot) int64          { return *f.word(s) }
func (f slots) addr(s bytecode.Slot) mem.Addr      { return mem.Addr(*f.word(s)) }
func (f slots) set(s bytecode.Slot, value int64)   { *f.word(s) = value }
func (f slots) set32(s bytecode.Slot, value int32) { *f.word(s) = int64(value) }
func (f slots) f64(s bytecode.Slot) float64        { return math.Float64frombits(uint64(*f.word(s))) }
func (f slots) f32(s bytecode.Slot) float32        { return math.Float32frombits(uint32(*f.word(s))) }
func (f slots) setF64(s bytecode.Slot, x float64)  { *f.word(s) = int64(math.Float64bits(x)) }
func (f slots) setF32(s bytecode.Slot, x float32)  { *f.word(s) = int64(math.Float32bits(x)) }

// symbolOf returns the symbol of the instruction before an address.
func symbolOf(in *bytecode.Instruction, pc mem.Addr) mem.Addr {
	return pc - bytecode.InstructionSize + bytecode.SymbolField + mem.Addr(in.C)
}

// holds tests the outcome of an ordered comparison.
func holds(in *bytecode.Instruction, isAtLeast, isGreater bool) bool {
	return in.Detail>>((bit(isAtLeast)+bit(isGreater))&3)&1 != 0
}

func holdsForFloats(in *bytecode.Instruction, a, b float64) bool {
	if a != a || b != b { // That is the test for NaN, with no call.
		return bytecode.Outcomes(in.Detail)&bytecode.Unordered != 0
	}
	return holds(in, a >= b, a > b)
}

// runInner runs until an instruction needs more than it can do, and returns that. It is one function with no calls so
// that Go keeps its state in registers.
//
//go:norace
//go:nocheckptr
//nolint:gocyclo,gocognit,cyclop,funlen,maintidx // A case for each instruction.
func (p *processor) runInner() (in *bytecode.Instruction) {
	pc, f := p.pc, slots(p.fp)
running:
	for {
		in = mem.At[bytecode.Instruction](pc)
		pc += bytecode.InstructionSize
		switch in.Op {
		case bytecode.OpMove:
			f.set(in.A, f.get(in.B))
		case bytecode.OpConst:
			f.set(in.A, int64(uint32(in.B))|int64(in.C)<<32)
		case bytecode.OpSymbol:
			f.set(in.A, int64(symbolOf(in, pc)))
		case bytecode.OpContext:
			f.set(in.A, int64(p.context.Self))

		case bytecode.OpAdd:
			f.set(in.A, f.get(in.B)+f.get(in.C))
		case bytecode.OpAdd32:
			f.set32(in.A, int32(f.get(in.B)+f.get(in.C)))
		case bytecode.OpAddImm:
			f.set(in.A, f.get(in.B)+int64(in.C))
		case bytecode.OpAddImm32:
			f.set32(in.A, int32(f.get(in.B))+in.C)
		case bytecode.OpSub:
			f.set(in.A, f.get(in.B)-f.get(in.C))
		case bytecode.OpSub32:
			f.set32(in.A, int32(f.get(in.B)-f.get(in.C)))
		case bytecode.OpMul:
			f.set(in.A, f.get(in.B)*f.get(in.C))
		case bytecode.OpMul32:
			f.set32(in.A, int32(f.get(in.B)*f.get(in.C)))
		case bytecode.OpMulImm:
			f.set(in.A, f.get(in.B)*int64(in.C))
		case bytecode.OpMulImm32:
			f.set32(in.A, int32(f.get(in.B))*in.C)
		case bytecode.OpShl:
			f.set(in.A, f.get(in.B)<<(f.get(in.C)&63))
		case bytecode.OpShl32:
			f.set32(in.A, int32(f.get(in.B))<<(f.get(in.C)&31))
		case bytecode.OpShlImm:
			f.set(in.A, f.get(in.B)<<(in.C&63))
		case bytecode.OpShlImm32:
			f.set32(in.A, int32(f.get(in.B))<<(in.C&31))
		case bytecode.OpShr:
			f.set(in.A, f.get(in.B)>>(f.get(in.C)&63))
		case bytecode.OpShr32:
			f.set32(in.A, int32(f.get(in.B))>>(f.get(in.C)&31))
		case bytecode.OpShrImm:
			f.set(in.A, f.get(in.B)>>(in.C&63))
		case bytecode.OpShrImm32:
			f.set32(in.A, int32(f.get(in.B))>>(in.C&31))
		case bytecode.OpShrU:
			f.set(in.A, int64(uint64(f.get(in.B))>>(f.get(in.C)&63)))
		case bytecode.OpShrU32:
			f.set32(in.A, int32(uint32(f.get(in.B))>>(f.get(in.C)&31)))
		case bytecode.OpShrUImm:
			f.set(in.A, int64(uint64(f.get(in.B))>>(in.C&63)))
		case bytecode.OpShrUImm32:
			f.set32(in.A, int32(uint32(f.get(in.B))>>(in.C&31)))
		case bytecode.OpRotl:
			f.set(in.A, int64(bits.RotateLeft64(uint64(f.get(in.B)), int(f.get(in.C)))))
		case bytecode.OpRotl32:
			f.set32(in.A, int32(bits.RotateLeft32(uint32(f.get(in.B)), int(f.get(in.C)))))
		case bytecode.OpAnd:
			f.set(in.A, f.get(in.B)&f.get(in.C))
		case bytecode.OpAndImm:
			f.set(in.A, f.get(in.B)&int64(in.C))
		case bytecode.OpOr:
			f.set(in.A, f.get(in.B)|f.get(in.C))
		case bytecode.OpOrImm:
			f.set(in.A, f.get(in.B)|int64(in.C))
		case bytecode.OpXor:
			f.set(in.A, f.get(in.B)^f.get(in.C))
		case bytecode.OpXorImm:
			f.set(in.A, f.get(in.B)^int64(in.C))
		case bytecode.OpExtend:
			f.set(in.A, f.get(in.B)<<(in.Detail&63)>>(in.Detail&63))
		case bytecode.OpExtendU:
			f.set(in.A, int64(uint64(f.get(in.B))<<(in.Detail&63)>>(in.Detail&63)))
		case bytecode.OpAddF:
			f.setF64(in.A, f.f64(in.B)+f.f64(in.C))
		case bytecode.OpAddF32:
			f.setF32(in.A, f.f32(in.B)+f.f32(in.C))
		case bytecode.OpSubF:
			f.setF64(in.A, f.f64(in.B)-f.f64(in.C))
		case bytecode.OpSubF32:
			f.setF32(in.A, f.f32(in.B)-f.f32(in.C))
		case bytecode.OpMulF:
			f.setF64(in.A, f.f64(in.B)*f.f64(in.C))
		case bytecode.OpMulF32:
			f.setF32(in.A, f.f32(in.B)*f.f32(in.C))
		case bytecode.OpDivF:
			f.setF64(in.A, f.f64(in.B)/f.f64(in.C))
		case bytecode.OpDivF32:
			f.setF32(in.A, f.f32(in.B)/f.f32(in.C))
		case bytecode.OpCompare:
			f.set(in.A, bit(holds(in, f.get(in.B) >= f.get(in.C), f.get(in.B) > f.get(in.C))))
		case bytecode.OpCompareU:
			f.set(in.A, bit(holds(in, f.addr(in.B) >= f.addr(in.C), f.addr(in.B) > f.addr(in.C))))
		case bytecode.OpCompareF:
			f.set(in.A, bit(holdsForFloats(in, f.f64(in.B), f.f64(in.C))))
		case bytecode.OpCompareF32:
			f.set(in.A, bit(holdsForFloats(in, float64(f.f32(in.B)), float64(f.f32(in.C)))))
		case bytecode.OpMoveIf:
			if f.get(in.B) != 0 {
				f.set(in.A, f.get(in.C))
			}

		case bytecode.OpLoad:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.A, *mem.At[int64](at))
		case bytecode.OpLoad32:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.A, int64(*mem.At[int32](at)))
		case bytecode.OpLoadI16:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.A, int64(*mem.At[int16](at)))
		case bytecode.OpLoadU16:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.A, int64(*mem.At[uint16](at)))
		case bytecode.OpLoadI8:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.A, int64(*mem.At[int8](at)))
		case bytecode.OpLoadU8:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.A, int64(*mem.At[uint8](at)))
		case bytecode.OpStore:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int64](at) = f.get(in.A)
		case bytecode.OpStore32:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int32](at) = int32(f.get(in.A))
		case bytecode.OpStore16:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int16](at) = int16(f.get(in.A))
		case bytecode.OpStore8:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int8](at) = int8(f.get(in.A))
		case bytecode.OpStoreRef:
			at := f.addr(in.B) + mem.Addr(in.C)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int64](at) = f.get(in.A)
			p.context.Cards.Dirty(at)

		case bytecode.OpCheck:
			if f.get(in.B) == 0 {
				break running
			}
		case bytecode.OpCheckNull:
			if f.addr(in.B) < abi.NullPageSize {
				break running
			}
		case bytecode.OpCheckBounds:
			if f.addr(in.B) >= f.addr(in.C) {
				break running
			}
		case bytecode.OpAlloc:
			buffer := &p.context.Buffer
			object := buffer.Next
			if object+mem.Addr(in.B) > buffer.Limit {
				break running
			}
			buffer.Next = object + mem.Addr(in.B)
			object.StoreAddr(symbolOf(in, pc))
			f.set(in.A, int64(object))
		case bytecode.OpInitType:
			if mem.At[atomicWord](symbolOf(in, pc)).Load() == 0 {
				break running
			}
		case bytecode.OpPoll:
			if p.sp <= p.stackLimit() {
				break running
			}
		case bytecode.OpEnter:
			if mem.Addr(f)-mem.Addr(in.C) <= p.stackLimit() {
				break running
			}
			f.set(in.B, int64(f))
			p.pc = pc
			p.fp = mem.Addr(f)
			p.sp = mem.Addr(f) - mem.Addr(in.A)
		case bytecode.OpCountCall, bytecode.OpCountLoop:
			counter := mem.At[int32](symbolOf(in, pc) + mem.Addr(in.Op-bytecode.OpCountCall)*ir.LoopCounterOffset)
			*counter--
			if *counter < 0 {
				break running
			}
		case bytecode.OpCountBranch:
			mem.At[[2]uint32](symbolOf(in, pc))[bit(f.get(in.B) != 0)&1]++
		case bytecode.OpCountCase:
			*mem.At[uint32](symbolOf(in, pc).Add(4 * mem.Offset(uint32(f.get(in.B)))))++
		case bytecode.OpSample:
			probe := mem.At[[1 + ir.Samples]uint32](symbolOf(in, pc))
			probe[1+probe[0]%ir.Samples] = uint32(f.get(in.B))
			probe[0]++
		case bytecode.OpLookup:
			cache := symbolOf(in, pc)
			key := f.addr(in.B)
			if bytecode.Lookup(in.Detail) != bytecode.OfWord {
				if key < abi.NullPageSize {
					break running
				}
				key = key.LoadAddr()
			}
			if bytecode.Lookup(in.Detail) == bytecode.OfCast {
				cache += mem.Addr(abi.MTCastCache)
			}
			entry := firstEntry(cache, key)
			if mem.Addr(entry.Atomic().Load()) != key {
				break running
			}
			f.set(in.A, int64((entry.Add(abi.CacheEntryValue)).LoadAddr()))

		case bytecode.OpJump:
			pc += mem.Addr(in.A) - bytecode.InstructionSize
		case bytecode.OpBranch:
			a := f.get(in.B)
			b := f.get(in.C)
			if holds(in, a >= b, a > b) {
				pc += mem.Addr(in.A) - bytecode.InstructionSize
			}
		case bytecode.OpBranchImm:
			a := f.get(in.B)
			b := int64(in.C)
			if holds(in, a >= b, a > b) {
				pc += mem.Addr(in.A) - bytecode.InstructionSize
			}
		case bytecode.OpBranchU:
			a := f.addr(in.B)
			b := f.addr(in.C)
			if holds(in, a >= b, a > b) {
				pc += mem.Addr(in.A) - bytecode.InstructionSize
			}
		case bytecode.OpBranchUImm:
			a := f.addr(in.B)
			b := mem.Addr(in.C)
			if holds(in, a >= b, a > b) {
				pc += mem.Addr(in.A) - bytecode.InstructionSize
			}
		case bytecode.OpSwitch:
			if index := f.addr(in.B); index < mem.Addr(in.A) {
				pc += mem.Addr(*mem.At[int32](pc + 4*index)) - bytecode.InstructionSize
			} else {
				pc += 4 * mem.Addr(in.A)
			}
		case bytecode.OpArgument:
			slots(p.sp).set(in.A, f.get(in.B))
		case bytecode.OpCall, bytecode.OpCallSlot:
			target := f.addr(in.B)
			if in.Op == bytecode.OpCall {
				target = mem.Addr(symbolOf(in, pc).Atomic().Load())
			} else if target < abi.NullPageSize {
				break running
			}
			callee := p.sp - bytecode.FrameHeader
			for to, end := callee, pc+4*mem.Addr(in.Detail); pc < end; pc += 4 {
				to -= mem.WordSize
				to.StoreAddr(f.addr(*mem.At[bytecode.Slot](pc)))
			}
			*mem.At[[2]mem.Addr](callee) = [2]mem.Addr{mem.Addr(f), pc}
			pc = target
			f = slots(callee)
			p.sp = callee - mem.Addr(in.A)
		case bytecode.OpReturn:
			p.results[0] = f.addr(in.A)
			if in.Detail > 1 {
				p.results[1] = f.addr(in.B)
				p.results[2] = f.addr(in.C)
			}
			pc = f.addr(mem.WordSize)
			p.sp = mem.Addr(f) + bytecode.FrameHeader
			f = slots(f.addr(0))
			p.pc, p.fp = pc, mem.Addr(f)
			if pc == 0 {
				return in
			}
		case bytecode.OpResult:
			f.set(in.A, int64(p.results[in.B&(ir.MaxResults-1)]))
		case bytecode.OpSetResult:
			p.results[ir.MaxResults-1] = f.addr(in.B)
		default:
			break running
		}
	}
	p.pc, p.fp = pc, mem.Addr(f)
	return in
}

func bit(holds bool) (one int64) {
	if holds {
		one = 1
	}
	return one
}

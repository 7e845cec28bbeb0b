package interp

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// slots is a frame pointer.
type slots mem.Addr

//go:norace
//go:nocheckptr
func (f slots) word(s slot) *int64 { return (*int64)(unsafe.Add(nil, mem.Addr(f)+mem.Addr(s))) }

func (f slots) get(s slot) int64          { return *f.word(s) }
func (f slots) addr(s slot) mem.Addr      { return mem.Addr(*f.word(s)) }
func (f slots) set(s slot, value int64)   { *f.word(s) = value }
func (f slots) set32(s slot, value int32) { *f.word(s) = int64(value) }
func (f slots) f64(s slot) float64        { return math.Float64frombits(uint64(*f.word(s))) }
func (f slots) f32(s slot) float32        { return math.Float32frombits(uint32(*f.word(s))) }
func (f slots) setF64(s slot, x float64)  { *f.word(s) = int64(math.Float64bits(x)) }
func (f slots) setF32(s slot, x float32)  { *f.word(s) = int64(math.Float32bits(x)) }

// symbolOf returns the symbol of the instruction before an address.
func symbolOf(in *instruction, pc mem.Addr) mem.Addr {
	return pc - instructionSize + symbolField + mem.Addr(in.c)
}

// holds tests the outcome of an ordered comparison.
func (in *instruction) holds(isAtLeast, isGreater bool) bool {
	return in.detail>>((bit(isAtLeast)+bit(isGreater))&3)&1 != 0
}

func (in *instruction) holdsForFloats(a, b float64) bool {
	if a != a || b != b { //nolint:gocritic // That is the test for NaN, with no call.
		return outcomes(in.detail)&unordered != 0
	}
	return in.holds(a >= b, a > b)
}

// runInner runs until an instruction needs more than it can do, and returns that. It is one function with no calls so
// that Go keeps its state in registers.
//
//go:norace
//go:nocheckptr
//nolint:gocyclo,gocognit,cyclop,funlen,maintidx // A case for each instruction.
func (p *processor) runInner() (in *instruction) {
	pc, f := p.pc, slots(p.fp)
running:
	for {
		in = mem.At[instruction](pc)
		pc += instructionSize
		switch in.op {
		case opMove:
			f.set(in.a, f.get(in.b))
		case opConst:
			f.set(in.a, int64(uint32(in.b))|int64(in.c)<<32)
		case opSymbol:
			f.set(in.a, int64(symbolOf(in, pc)))
		case opContext:
			f.set(in.a, int64(p.context.Self))

		case opAdd:
			f.set(in.a, f.get(in.b)+f.get(in.c))
		case opAdd32:
			f.set32(in.a, int32(f.get(in.b)+f.get(in.c)))
		case opAddImm:
			f.set(in.a, f.get(in.b)+int64(in.c))
		case opAddImm32:
			f.set32(in.a, int32(f.get(in.b))+in.c)
		case opSub:
			f.set(in.a, f.get(in.b)-f.get(in.c))
		case opSub32:
			f.set32(in.a, int32(f.get(in.b)-f.get(in.c)))
		case opMul:
			f.set(in.a, f.get(in.b)*f.get(in.c))
		case opMul32:
			f.set32(in.a, int32(f.get(in.b)*f.get(in.c)))
		case opMulImm:
			f.set(in.a, f.get(in.b)*int64(in.c))
		case opMulImm32:
			f.set32(in.a, int32(f.get(in.b))*in.c)
		case opShl:
			f.set(in.a, f.get(in.b)<<(f.get(in.c)&63))
		case opShl32:
			f.set32(in.a, int32(f.get(in.b))<<(f.get(in.c)&31))
		case opShlImm:
			f.set(in.a, f.get(in.b)<<(in.c&63))
		case opShlImm32:
			f.set32(in.a, int32(f.get(in.b))<<(in.c&31))
		case opShr:
			f.set(in.a, f.get(in.b)>>(f.get(in.c)&63))
		case opShr32:
			f.set32(in.a, int32(f.get(in.b))>>(f.get(in.c)&31))
		case opShrImm:
			f.set(in.a, f.get(in.b)>>(in.c&63))
		case opShrImm32:
			f.set32(in.a, int32(f.get(in.b))>>(in.c&31))
		case opShrU:
			f.set(in.a, int64(uint64(f.get(in.b))>>(f.get(in.c)&63)))
		case opShrU32:
			f.set32(in.a, int32(uint32(f.get(in.b))>>(f.get(in.c)&31)))
		case opShrUImm:
			f.set(in.a, int64(uint64(f.get(in.b))>>(in.c&63)))
		case opShrUImm32:
			f.set32(in.a, int32(uint32(f.get(in.b))>>(in.c&31)))
		case opRotl:
			f.set(in.a, int64(bits.RotateLeft64(uint64(f.get(in.b)), int(f.get(in.c)))))
		case opRotl32:
			f.set32(in.a, int32(bits.RotateLeft32(uint32(f.get(in.b)), int(f.get(in.c)))))
		case opAnd:
			f.set(in.a, f.get(in.b)&f.get(in.c))
		case opAndImm:
			f.set(in.a, f.get(in.b)&int64(in.c))
		case opOr:
			f.set(in.a, f.get(in.b)|f.get(in.c))
		case opOrImm:
			f.set(in.a, f.get(in.b)|int64(in.c))
		case opXor:
			f.set(in.a, f.get(in.b)^f.get(in.c))
		case opXorImm:
			f.set(in.a, f.get(in.b)^int64(in.c))
		case opExtend:
			f.set(in.a, f.get(in.b)<<(in.detail&63)>>(in.detail&63))
		case opExtendU:
			f.set(in.a, int64(uint64(f.get(in.b))<<(in.detail&63)>>(in.detail&63)))
		case opAddF:
			f.setF64(in.a, f.f64(in.b)+f.f64(in.c))
		case opAddF32:
			f.setF32(in.a, f.f32(in.b)+f.f32(in.c))
		case opSubF:
			f.setF64(in.a, f.f64(in.b)-f.f64(in.c))
		case opSubF32:
			f.setF32(in.a, f.f32(in.b)-f.f32(in.c))
		case opMulF:
			f.setF64(in.a, f.f64(in.b)*f.f64(in.c))
		case opMulF32:
			f.setF32(in.a, f.f32(in.b)*f.f32(in.c))
		case opDivF:
			f.setF64(in.a, f.f64(in.b)/f.f64(in.c))
		case opDivF32:
			f.setF32(in.a, f.f32(in.b)/f.f32(in.c))
		case opCompare:
			f.set(in.a, bit(in.holds(f.get(in.b) >= f.get(in.c), f.get(in.b) > f.get(in.c))))
		case opCompareU:
			f.set(in.a, bit(in.holds(f.addr(in.b) >= f.addr(in.c), f.addr(in.b) > f.addr(in.c))))
		case opCompareF:
			f.set(in.a, bit(in.holdsForFloats(f.f64(in.b), f.f64(in.c))))
		case opCompareF32:
			f.set(in.a, bit(in.holdsForFloats(float64(f.f32(in.b)), float64(f.f32(in.c)))))
		case opMoveIf:
			if f.get(in.b) != 0 {
				f.set(in.a, f.get(in.c))
			}

		case opLoad:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.a, *mem.At[int64](at))
		case opLoad32:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.a, int64(*mem.At[int32](at)))
		case opLoadI16:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.a, int64(*mem.At[int16](at)))
		case opLoadU16:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.a, int64(*mem.At[uint16](at)))
		case opLoadI8:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.a, int64(*mem.At[int8](at)))
		case opLoadU8:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			f.set(in.a, int64(*mem.At[uint8](at)))
		case opStore:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int64](at) = f.get(in.a)
		case opStore32:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int32](at) = int32(f.get(in.a))
		case opStore16:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int16](at) = int16(f.get(in.a))
		case opStore8:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int8](at) = int8(f.get(in.a))
		case opStoreRef:
			at := f.addr(in.b) + mem.Addr(in.c)
			if at < abi.NullPageSize {
				break running
			}
			*mem.At[int64](at), *p.card(at) = f.get(in.a), 1

		case opCheck:
			if f.get(in.b) == 0 {
				break running
			}
		case opCheckNull:
			if f.addr(in.b) < abi.NullPageSize {
				break running
			}
		case opCheckBounds:
			if f.addr(in.b) >= f.addr(in.c) {
				break running
			}
		case opAlloc:
			buffer := &p.context.Buffer
			object := buffer.Next
			if object+mem.Addr(in.b) > buffer.Limit {
				break running
			}
			buffer.Next = object + mem.Addr(in.b)
			object.SetWord(symbolOf(in, pc))
			f.set(in.a, int64(object))
		case opInitType:
			if mem.At[atomicWord](symbolOf(in, pc)).Load() == 0 {
				break running
			}
		case opPoll:
			if p.sp <= p.stackLimit() {
				break running
			}
		case opEnter:
			if mem.Addr(f)-mem.Addr(in.c) <= p.stackLimit() {
				break running
			}
			f.set(in.b, int64(f))
			p.pc = pc
			p.fp = mem.Addr(f)
			p.sp = mem.Addr(f) - mem.Addr(in.a)
		case opCountCall, opCountLoop:
			counter := mem.At[int32](symbolOf(in, pc) + mem.Addr(in.op-opCountCall)*ir.LoopCounterOffset)
			*counter--
			if *counter < 0 {
				break running
			}
		case opCountBranch:
			mem.At[[2]uint32](symbolOf(in, pc))[bit(f.get(in.b) != 0)&1]++
		case opSample:
			probe := mem.At[[1 + ir.Samples]uint32](symbolOf(in, pc))
			probe[1+probe[0]%ir.Samples] = uint32(f.get(in.b))
			probe[0]++
		case opLookup:
			cache := symbolOf(in, pc)
			key := f.addr(in.b)
			if lookup(in.detail) != ofWord {
				if key < abi.NullPageSize {
					break running
				}
				key = key.Word()
			}
			if lookup(in.detail) == ofCast {
				cache += abi.MTCastCache
			}
			entry := firstEntry(cache, key)
			if mem.Addr(entry.Atomic().Load()) != key {
				break running
			}
			f.set(in.a, int64((entry + abi.CacheEntryValue).Word()))

		case opJump:
			pc += mem.Addr(in.a) - instructionSize
		case opBranch:
			if a, b := f.get(in.b), f.get(in.c); in.holds(a >= b, a > b) {
				pc += mem.Addr(in.a) - instructionSize
			}
		case opBranchImm:
			if a, b := f.get(in.b), int64(in.c); in.holds(a >= b, a > b) {
				pc += mem.Addr(in.a) - instructionSize
			}
		case opBranchU:
			if a, b := f.addr(in.b), f.addr(in.c); in.holds(a >= b, a > b) {
				pc += mem.Addr(in.a) - instructionSize
			}
		case opBranchUImm:
			if a, b := f.addr(in.b), mem.Addr(in.c); in.holds(a >= b, a > b) {
				pc += mem.Addr(in.a) - instructionSize
			}
		case opSwitch:
			if index := f.addr(in.b); index < mem.Addr(in.a) {
				pc += mem.Addr(*mem.At[int32](pc + 4*index)) - instructionSize
			} else {
				pc += 4 * mem.Addr(in.a)
			}
		case opArgument:
			slots(p.sp).set(in.a, f.get(in.b))
		case opCall, opCallSlot:
			target := f.addr(in.b)
			if in.op == opCall {
				target = mem.Addr(symbolOf(in, pc).Atomic().Load())
			} else if target < abi.NullPageSize {
				break running
			}
			callee := p.sp - frameHeader
			for to, end := callee, pc+4*mem.Addr(in.detail); pc < end; pc += 4 {
				to -= mem.WordSize
				to.SetWord(f.addr(*mem.At[slot](pc)))
			}
			*mem.At[[2]mem.Addr](callee) = [2]mem.Addr{mem.Addr(f), pc}
			pc = target
			f = slots(callee)
			p.sp = callee - mem.Addr(in.a)
		case opReturn:
			p.results[0] = f.addr(in.a)
			if in.detail > 1 {
				p.results[1], p.results[2] = f.addr(in.b), f.addr(in.c)
			}
			pc, f, p.sp = f.addr(mem.WordSize), slots(f.addr(0)), mem.Addr(f)+frameHeader
			p.pc, p.fp = pc, mem.Addr(f)
			if pc == 0 {
				return in
			}
		case opResult:
			f.set(in.a, int64(p.results[in.b&(ir.MaxResults-1)]))
		case opSetResult:
			p.results[ir.MaxResults-1] = f.addr(in.b)
		default:
			break running
		}
	}
	p.pc, p.fp = pc, mem.Addr(f)
	return in
}

package intrinsic

import (
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// readClock returns the time in some unit, by the function that the context names.
func readClock(p fastPath, clock linux.Clock, unit time.Duration) {
	b := p.B
	function := b.LoadScalar(ir.Ptr, p.sharedInContext(abi.ContextClockFunction))
	p.giveUpIf(b.IsZero(function))
	timespec := irgen.Place{Base: b.F.NewLocal(mem.Words(2), mem.WordSize).Addr}
	call := b.F.NewValue(ir.OpCallIndirect, ir.Void, b.Int32(int(clock)), timespec.Base, function)
	call.Call = &ir.Call{Signature: &ir.Signature{Params: []ir.Param{{Type: ir.I32}, {Type: timespec.Base.Type}}}, IsToC: true}
	b.Emit(call)
	seconds := b.LoadScalar(ir.I64, timespec)
	nanoseconds := b.LoadScalar(ir.I64, timespec.Plus(mem.WordSize))
	whole := b.Op(ir.OpMul, ir.I64, seconds, b.Word(int(time.Second/unit)))
	part := b.Flagged(ir.OpDiv, ir.I64, ir.Unsigned, nanoseconds, b.Word(int(unit)))
	p.Host.Return(irgen.Scalar(b.Op(ir.OpAdd, ir.I64, whole, part)))
}

// takeCachedBlock is malloc from the thread's [mem.BlockCache].
func takeCachedBlock(p fastPath) {
	b := p.B
	size := p.word(0)
	p.giveUpIf(b.Compare(ir.GtU, size, b.Word(mem.MaxCachedBlock-mem.BlockHeaderSize)))
	capacity := p.capacityFor(size)
	list := p.cachedList(capacity)
	header := b.LoadScalar(ir.Ptr, list)
	p.giveUpIf(b.IsZero(header))
	padding := shared(header, mem.BlockPadding)
	b.StoreScalar(ir.Ptr, list, b.LoadScalar(ir.Ptr, padding))
	b.StoreScalar(ir.I64, padding, b.Word(mem.BlockHeaderSize|mem.PoolMark))
	total := p.sharedInContext(abi.ContextBlockCache + mem.BlockCacheBytes)
	b.StoreScalar(ir.I64, total, b.Op(ir.OpSub, ir.I64, b.LoadScalar(ir.I64, total), capacity))
	p.Host.Return(irgen.Scalar(b.Offset(header, b.Word(mem.BlockHeaderSize))))
}

// capacityFor rounds up as a [mem.Pool] does: to one of four steps in each doubling, of at least a header's size.
func (p fastPath) capacityFor(size *ir.Value) *ir.Value {
	const stepBits = 2
	b := p.B
	last := p.plus(size, mem.BlockHeaderSize-1)
	zeros := b.Op(ir.OpLeadingZeros, ir.I64, b.Op(ir.OpOr, ir.I64, last, b.Word(mem.BlockHeaderSize<<stepBits)))
	withinStep := b.Flagged(ir.OpShr, ir.I64, ir.Unsigned, b.Word(-1), b.Narrow(p.plus(zeros, stepBits+1)))
	return p.plus(b.Op(ir.OpOr, ir.I64, last, withinStep), 1)
}

// cacheBlock is free into that cache. A block that was freed before has lost the mark in its header, and so Go gets to refuse it.
func cacheBlock(p fastPath) {
	b := p.B
	block := p.word(0)
	p.giveUpIf(b.Compare(ir.LeU, block, b.Word(abi.NullPageSize+mem.BlockHeaderSize)))
	header := b.Offset(block, b.Word(-mem.BlockHeaderSize))
	padding := shared(header, mem.BlockPadding)
	p.giveUpIf(b.Compare(ir.Ne, b.LoadScalar(ir.I64, padding), b.Word(mem.BlockHeaderSize|mem.PoolMark)))
	capacity := b.Op(ir.OpXor, ir.I64, b.LoadScalar(ir.I64, shared(header, mem.BlockCapacity)), b.Word(mem.PoolMark))
	p.giveUpIf(b.Compare(ir.GtU, capacity, b.Word(mem.MaxCachedBlock)))
	total := p.sharedInContext(abi.ContextBlockCache + mem.BlockCacheBytes)
	bytes := b.Op(ir.OpAdd, ir.I64, b.LoadScalar(ir.I64, total), capacity)
	p.giveUpIf(b.Compare(ir.Gt, bytes, b.Word(mem.MaxCachedBytes)))
	b.StoreScalar(ir.I64, total, bytes)
	list := p.cachedList(capacity)
	b.StoreScalar(ir.Ptr, padding, b.LoadScalar(ir.Ptr, list))
	b.StoreScalar(ir.Ptr, list, header)
	p.returnNothing()
}

// cachedList returns the place of the first block of some capacity.
func (p fastPath) cachedList(capacity *ir.Value) irgen.Place {
	b := p.B
	index := b.Flagged(ir.OpDiv, ir.I64, ir.Unsigned, capacity, b.Word(mem.BlockHeaderSize))
	first := b.AddressOf(p.inContext(abi.ContextBlockCache + mem.BlockCacheFirst))
	return shared(b.Offset(first, b.Scaled(index, mem.WordSize)), 0)
}

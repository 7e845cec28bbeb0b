package intrinsic

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// allocateInstance makes an object whose class is known only at run time, as Activator does.
func allocateInstance(p fastPath) {
	table := p.word(0)
	p.giveUpIf(p.hasFlags(table, abi.HasFinalizer))
	p.Host.Return(irgen.Scalar(p.allocate(table, p.baseSize(table))))
}

// allocateClone replaces the object in a slot with a zeroed one of the same class and length.
func allocateClone(p fastPath) {
	b := p.B
	slot := p.slot()
	original := b.LoadScalar(ir.Ref, slot)
	table := b.MethodTable(original)
	p.giveUpIf(p.hasFlags(table, abi.HasFinalizer))
	b.When(b.IsZero(p.hasFlags(table, abi.HasComponentSize)), func() {
		b.StoreScalar(ir.Ref, slot, p.allocate(table, p.baseSize(table)))
		p.returnNothing()
	})
	// An array of several dimensions needs its bounds too.
	p.giveUpIf(b.Compare(ir.Ne, p.baseSize(table), b.Word(abi.ArrayBaseSize)))
	length := b.LoadScalar(ir.I32, shared(original, abi.LengthOffset))
	elementSize := b.Widen(b.LoadScalar(ir.U16, irgen.Place{Base: table, Offset: abi.MTFlags}), true)
	data := b.Op(ir.OpMul, ir.I64, b.Widen(length, true), elementSize)
	size := b.Op(ir.OpAnd, ir.I64, p.plus(data, abi.ArrayBaseSize+mem.WordSize-1), b.Word(-mem.WordSize))
	clone := p.allocate(table, size)
	b.StoreScalar(ir.I32, shared(clone, abi.LengthOffset), length)
	b.StoreScalar(ir.Ref, slot, clone)
	p.returnNothing()
}

func (p fastPath) hasFlags(table *ir.Value, flags abi.MTFlag) *ir.Value {
	all := p.B.LoadScalar(ir.I32, irgen.Place{Base: table, Offset: abi.MTFlags})
	return p.B.NonZero(p.B.Op(ir.OpAnd, ir.I32, all, p.B.Int32(int(int32(flags)))))
}

func (p fastPath) baseSize(table *ir.Value) *ir.Value {
	return p.B.Widen(p.B.LoadScalar(ir.I32, irgen.Place{Base: table, Offset: abi.MTBaseSize}), true)
}

// allocate takes an object from the thread's buffer, unless allocations are being counted.
func (p fastPath) allocate(table, size *ir.Value) *ir.Value {
	b := p.B
	p.giveUpIf(b.NonZero(b.LoadScalar(ir.I64, p.inContext(abi.ContextTallies))))
	p.giveUpIf(b.Compare(ir.GtU, size, b.Word(abi.MaxInlineAlloc)))
	next := p.sharedInContext(abi.ContextAllocNext)
	end := b.Op(ir.OpAdd, ir.I64, b.LoadScalar(ir.I64, next), size)
	p.giveUpIf(b.Compare(ir.GtU, end, b.LoadScalar(ir.I64, p.sharedInContext(abi.ContextAllocLimit))))
	object := b.LoadScalar(ir.Ref, next)
	b.StoreScalar(ir.I64, next, end)
	b.StoreScalar(ir.Ptr, shared(object, 0), table)
	return object
}

// assignHashCode gives the object in a slot its first hash code.
func assignHashCode(p fastPath) {
	b := p.B
	object := b.LoadScalar(ir.Ref, p.slot())
	p.giveUpIf(b.IsZero(object))
	header := b.LoadScalar(ir.I32, shared(object, abi.HeaderOffset))
	p.giveUpIf(b.NonZero(b.Op(ir.OpAnd, ir.I32, header, b.Int32(int(abi.HeaderHashMask)))))
	last := p.sharedInContext(abi.ContextHashSeed)
	product := b.Op(ir.OpMul, ir.I32, b.LoadScalar(ir.I32, last), b.Int32(abi.HashMultiplier))
	seed := b.Op(ir.OpAdd, ir.I32, product, b.Int32(abi.HashIncrement))
	b.StoreScalar(ir.I32, last, seed)
	hash := b.Flagged(ir.OpShr, ir.I32, ir.Unsigned, seed, b.Int32(abi.HashWeakBits))
	p.giveUpIf(b.IsZero(hash))
	p.addToHeader(object, header, hash)
	p.Host.Return(irgen.Scalar(hash))
}

func suppressFinalizer(p fastPath) {
	object := p.word(0)
	header := p.B.LoadScalar(ir.I32, shared(object, abi.HeaderOffset))
	p.addToHeader(object, header, p.B.Int32(int(abi.HeaderNoFinalize)))
	p.returnNothing()
}

// addToHeader sets bits in an object's header, and gives up if another thread has changed that.
func (p fastPath) addToHeader(object, header, bits *ir.Value) {
	b := p.B
	place := irgen.Place{Base: object, Offset: abi.HeaderOffset}
	found := b.Access(ir.OpCompareExchange, ir.I32, ir.I32, place, b.Op(ir.OpOr, ir.I32, header, bits), header)
	p.giveUpIf(b.Compare(ir.Ne, found, header))
}

// takeSpareHandle makes a GCHandle from the thread's [abi.SpareHandles].
func takeSpareHandle(p fastPath) {
	b := p.B
	kind := p.size(1)
	p.giveUpIf(b.Compare(ir.GeU, kind, b.Word(abi.SpareKinds)))
	spares := b.Offset(b.AddressOf(p.inContext(abi.ContextSpareHandles)), b.Scaled(kind, abi.SpareHandlesSize))
	count := b.LoadScalar(ir.I64, shared(spares, abi.SpareHandlesCount))
	p.giveUpIf(b.IsZero(count))
	handle := b.LoadScalar(ir.Ptr, shared(b.Offset(spares, b.Scaled(count, mem.WordSize)), 0))
	b.StoreScalar(ir.I64, shared(spares, abi.SpareHandlesCount), p.plus(count, -1))
	b.Access(ir.OpStore, ir.Void, ir.Ref, shared(handle, 0), p.word(0)) // It lies outside the heap, and so needs no barrier.
	p.Host.Return(irgen.Scalar(handle))
}

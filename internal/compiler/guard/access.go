package guard

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

func hasReferences(t *types.Type) bool { return t.IsReference() || t.ContainsReferences() }

func meansReferences(guard *ir.Value) bool {
	t, _ := guard.Field.(*types.Type)
	return guard.Flags.Has(ir.Barrier) || t != nil && ir.Guard(guard.Int) != ir.GuardClear && hasReferences(t) && !t.ContainsByRefs()
}

// Elides reports whether a guard's address, which lies at an offset in a local, needs no test.
func Elides(guard *ir.Value, local *ir.Local, offset int64) bool {
	if kind := ir.Guard(guard.Int); kind > ir.GuardClear {
		return kind == ir.GuardRoot
	}
	size := guard.Args[1].Resolved()
	t, _ := local.Type.(*types.Type)
	return size.Op == ir.OpConst && offset >= 0 && size.Uint() <= uint64(local.Size) && offset+size.Int <= int64(local.Size) &&
		(t == nil || t.ContainsByRefs() || fitsSlots(guard, t, int(offset), int(size.Int)))
}

func fitsSlots(guard *ir.Value, t *types.Type, offset, size int) bool {
	if meansReferences(guard) {
		return hasReferences(t)
	}
	return ir.Guard(guard.Int) != ir.GuardWrite || !OverlapsReference(t, offset, size)
}

// OverlapsReference reports whether some bytes of a variable hold any part of a reference.
func OverlapsReference(t *types.Type, offset, size int) bool {
	return t.IsReference() || slices.ContainsFunc(t.Layout().Refs, func(at int) bool { return at < offset+size && offset < at+mem.WordSize })
}

func (p *pass) guard(v *ir.Value) {
	site := Site{IsUsers: p.isUsers(p.pos), Guard: ir.Guard(v.Int), About: v.Field, IsManaged: v.Flags.Has(ir.Managed), HasReferences: meansReferences(v)}
	switch subject := v.Args[0]; site.Guard {
	case ir.GuardRead, ir.GuardWrite, ir.GuardClear:
		if v.Flags.Has(ir.Element) {
			p.guardElement(site, subject, v.Args[1], v.Args[2])
		} else {
			p.guardAccess(site, subject, v.Args[1])
		}
	case ir.GuardMove:
		p.guardAccess(Site{Guard: ir.GuardRead, IsManaged: site.IsManaged}, v.Args[1], v.Args[2])
		site.Guard = ir.GuardWrite
		p.guardAccess(site, subject, v.Args[2])
	case ir.GuardRoot:
		p.keepRoot(v)
	case ir.GuardClass, ir.GuardFirstField:
		site.Question = AboutGuard
		id := p.Register(site)
		k := p.fork()
		k.onlyIf(p.is(ir.Ne, subject, 0))
		class := p.read(ir.Ptr, subject, 0, ir.Invariant|ir.MayFault)
		k.onlyIf(p.compare(ir.Ne, class, p.f.Symbol(ir.Ptr, ir.SymType, v.Field)))
		p.askOnce(id, class, func() *ir.Value { return p.ask(id, subject) })
		k.end()
	case ir.GuardCall:
		site.Question = AboutGuard
		id := p.Register(site)
		p.requireDefined(subject, "is called")
		p.askOnce(id, subject, func() *ir.Value { return p.ask(id, subject) })
	default:
		site.Question = AboutGuard
		p.ask(p.Register(site), subject)
	}
}

// An access is one that is being guarded.
type access struct {
	*fork
	Site
	address, size *ir.Value
}

func (p *pass) beginAccess(site Site, address, size *ir.Value) *access {
	if size.Op == ir.OpConst {
		site.Size = int(size.Int)
	}
	return &access{p.fork(), site, address, size}
}

func (a *access) put(site SiteID, second *ir.Value) *ir.Value {
	if a.Size == 0 {
		a.writeThread(shadow.ThreadOperand, a.size)
	}
	return a.ask(site, a.address, second)
}

func (a *access) requireHeader(object *ir.Value) {
	forbidden := abi.HeaderReturned
	if a.Guard != ir.GuardRead {
		forbidden |= abi.HeaderInterned
	}
	a.require(a.hasNone(a.read(ir.I32, object, abi.HeaderOffset, 0), int64(forbidden)))
}

// guardElement relies on the array's own test of the index, if the array is of the kind that the code takes it for.
func (p *pass) guardElement(site Site, address, size, array *ir.Value) {
	a := p.beginAccess(site, address, size)
	a.requireHeader(array)
	if site.IsUsers {
		flags := p.read(ir.I32, p.read(ir.Ptr, array, 0, ir.Invariant|ir.MayFault), abi.MTFlags, ir.Invariant)
		wanted := size.Int
		if hasReferences(site.About.(*types.Type)) {
			wanted |= int64(abi.ContainsReferences)
		}
		a.require(p.is(ir.Eq, p.with(ir.OpAnd, flags, int64(abi.ComponentSizeMask|abi.ContainsReferences)), wanted))
	}
	a.otherwise(func() {
		a.put(p.Register(a.Site), p.tag(array))
		if site.IsUsers {
			a.Question = FitsSlots
			a.put(p.Register(a.Site), p.tag(array))
		}
	})
}

func (p *pass) guardAccess(site Site, address, size *ir.Value) {
	p.requireDefined(address, "is used in an address")
	p.requireDefined(size, "is used as a size")
	tag := p.tag(address)
	if tag.IsConst(int64(shadow.Trusted)) || size.IsConst(0) {
		return
	}
	a := p.beginAccess(site, address, size)
	a.onlyIf(p.is(ir.Ne, size, 0))
	switch root := address.Root(); {
	case root.Type == ir.Ref && root.Op != ir.OpConst:
		a.inObject(root)
	case tag.Op == ir.OpConst, root.Op == ir.OpLocalAddr, root.Op == ir.OpStackAlloc:
		a.inRecord(tag)
	default:
		elsewhere := p.newBlock()
		a.branch(p.hasAny(tag, int64(shadow.OfObject)), elsewhere)
		object := p.objectOf(tag)
		pinning := p.fork()
		pinning.onlyIf(p.hasAny(tag, int64(shadow.IsRaw)))
		a.require(p.is(ir.Gt, p.read(ir.I32, p.statusOf(object), shadow.StatusPins, 0), 0))
		pinning.end()
		a.inObject(object)
		a.continueIn(elsewhere)
		a.inRecord(tag)
	}
	a.otherwise(func() { a.put(p.Register(a.Site), tag) })
}

func (a *access) requireWithin(start, end *ir.Value) {
	a.require(a.compare(ir.GeU, a.address, start))
	if a.Size == 0 {
		a.require(a.compare(ir.LeU, a.size, end))
	}
	a.require(a.compare(ir.LeU, a.address, a.op(ir.OpSub, end, a.size)))
}

func (a *access) inRecord(tag *ir.Value) {
	a.onlyIf(a.is(ir.Ne, tag, int64(shadow.Trusted)))
	record := a.with(ir.OpAdd, a.extend(ir.I64, ir.U32, tag), int64(a.memory.Records))
	a.require(a.compare(ir.Eq, a.read(ir.I64, record, 0, 0), tag))
	start := a.read(ir.I64, record, shadow.RecordStart, 0)
	a.requireWithin(start, a.op(ir.OpAdd, start, a.read(ir.I64, record, shadow.RecordLength, 0)))
	var uses shadow.Uses
	if a.Guard != ir.GuardRead {
		uses |= shadow.Writing
	}
	if a.HasReferences {
		uses |= shadow.AsReferences
	}
	if uses != 0 {
		a.require(a.hasNone(a.read(ir.I32, record, shadow.RecordForbids, 0), int64(uses)))
	}
	if a.Guard == ir.GuardWrite && !a.HasReferences {
		a.onlyIf(a.hasAny(a.read(ir.I32, record, shadow.RecordForbids, 0), int64(shadow.AsPlain)))
		// A local's record differs from call to call, but its name does not.
		const offsetBits = 20
		name := a.with(ir.OpAnd, a.shiftRight(tag, shadow.LocalShift), math.MaxUint16)
		place := a.op(ir.OpAdd, a.with(ir.OpShl, name, offsetBits), a.op(ir.OpSub, a.address, start))
		a.askAboutSlots(a.choose(a.is(ir.Eq, name, 0), a.address, place), tag)
	}
}

func (a *access) askAboutSlots(place, tag *ir.Value) {
	site := a.Site
	site.Question = FitsSlots
	id := a.Register(site)
	a.askOnce(id, place, func() *ir.Value { return a.put(id, tag) })
}

func (a *access) inObject(object *ir.Value) {
	class := a.read(ir.Ptr, object, 0, ir.Invariant|ir.MayFault)
	a.requireHeader(object)
	flags := a.read(ir.I32, class, abi.MTFlags, ir.Invariant)
	baseSize := a.wide(a.read(ir.I32, class, abi.MTBaseSize, ir.Invariant))
	isSized := a.is(ir.Lt, flags, 0)
	// Only a string's base size is not a multiple of four, by its terminator.
	const terminatorSize = 2
	terminator := a.with(ir.OpAnd, baseSize, terminatorSize)
	fixed := a.with(ir.OpAdd, baseSize, -abi.HeaderSize)
	first := a.op(ir.OpSub, fixed, terminator)
	if a.Guard == ir.GuardRead {
		first = a.op(ir.OpSub, a.word(abi.ArrayDataOffset), a.with(ir.OpShl, terminator, 1))
	} else {
		fixed = first
	}
	elementSize := a.wide(a.choose(isSized, a.with(ir.OpAnd, flags, int64(abi.ComponentSizeMask)), a.f.Const(ir.I32, 0)))
	elements := a.op(ir.OpMul, a.wide(a.read(ir.I32, object, abi.LengthOffset, 0)), elementSize)
	start := a.op(ir.OpAdd, object, a.choose(isSized, first, a.word(abi.FieldsOffset)))
	a.requireWithin(start, a.op(ir.OpAdd, object, a.op(ir.OpAdd, fixed, elements)))

	// Only the checker knows where a class's fields end and its padding begins.
	isUsers := a.isUsers(a.pos)
	mayBeOnSlots := a.Guard == ir.GuardWrite || a.Guard == ir.GuardRead && a.HasReferences && a.isUsers(a.pos)
	switch {
	case mayBeOnSlots && a.HasReferences:
	case mayBeOnSlots && isUsers:
		a.onlyIf(a.op(ir.OpOr, a.hasAny(flags, int64(abi.ContainsReferences)), a.is(ir.Ge, flags, 0)))
	case mayBeOnSlots:
		a.onlyIf(a.hasAny(flags, int64(abi.ContainsReferences)))
	case isUsers:
		a.onlyIf(a.is(ir.Ge, flags, 0))
	default:
		return
	}
	place := a.choose(isSized, a.word(0), a.op(ir.OpSub, a.address, object))
	a.askAboutSlots(a.op(ir.OpAdd, class, place), a.with(ir.OpOr, object, int64(shadow.OfObject)))
}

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
		(t == nil || t.ContainsByRefs() || fitsSlots(guard, t, int(offset), mem.Size(size.Int)))
}

func fitsSlots(guard *ir.Value, t *types.Type, offset int, size mem.Size) bool {
	if meansReferences(guard) {
		return hasReferences(t)
	}
	return ir.Guard(guard.Int) != ir.GuardWrite || !OverlapsReference(t, offset, size)
}

// OverlapsReference reports whether some bytes of a variable hold any part of a reference.
func OverlapsReference(t *types.Type, offset int, size mem.Size) bool {
	overlaps := func(at mem.Offset) bool { return int(at) < offset+int(size) && offset < int(at)+mem.WordSize }
	return t.IsReference() || slices.ContainsFunc(t.Layout().Refs, overlaps)
}

// A tester turns guards into tests.
type tester struct {
	e      *emitter
	frame  *frame
	shades *shades
}

func (ts *tester) guard(v *ir.Value) {
	e := ts.e
	site := Site{IsUsers: e.isUsers(e.pos), Guard: ir.Guard(v.Int), About: v.Field,
		IsManaged: v.Flags.Has(ir.Managed), HasReferences: meansReferences(v)}
	switch subject := v.Args[0]; site.Guard {
	case ir.GuardRead, ir.GuardWrite, ir.GuardClear:
		if v.Flags.Has(ir.Element) {
			ts.guardElement(site, subject, v.Args[1], v.Args[2])
		} else {
			ts.guardAccess(site, subject, v.Args[1])
		}
	case ir.GuardMove:
		ts.guardAccess(Site{Guard: ir.GuardRead, IsManaged: site.IsManaged}, v.Args[1], v.Args[2])
		site.Guard = ir.GuardWrite
		ts.guardAccess(site, subject, v.Args[2])
	case ir.GuardRoot:
		ts.frame.keepRoot(v)
	case ir.GuardClass, ir.GuardFirstField:
		site.Question = AboutGuard
		id := e.checker.Register(site)
		k := e.fork()
		k.onlyIf(e.is(ir.Ne, subject, 0))
		class := e.read(ir.Ptr, subject, 0, ir.Invariant|ir.MayFault)
		k.onlyIf(e.compare(ir.Ne, class, e.f.Symbol(ir.Ptr, ir.SymType, v.Field)))
		e.askOnce(id, class, func() *ir.Value { return e.ask(id, subject) })
		k.end()
	case ir.GuardCall:
		site.Question = AboutGuard
		id := e.checker.Register(site)
		ts.shades.requireDefined(subject, "is called")
		e.askOnce(id, subject, func() *ir.Value { return e.ask(id, subject) })
	default:
		site.Question = AboutGuard
		e.ask(e.checker.Register(site), subject)
	}
}

// An access is one that is being guarded.
type access struct {
	e             *emitter
	fork          *fork
	site          Site
	address, size *ir.Value
}

func (ts *tester) beginAccess(site Site, address, size *ir.Value) *access {
	if size.Op == ir.OpConst {
		site.Size = mem.Size(size.Int)
	}
	return &access{ts.e, ts.e.fork(), site, address, size}
}

func (a *access) ask(site SiteID, second *ir.Value) *ir.Value {
	if a.site.Size == 0 {
		a.e.writeThread(shadow.ThreadOperand, a.size)
	}
	return a.e.ask(site, a.address, second)
}

func (a *access) requireHeader(object *ir.Value) {
	forbidden := abi.HeaderReturned
	if a.site.Guard != ir.GuardRead {
		forbidden |= abi.HeaderInterned
	}
	a.fork.require(a.e.hasNone(a.e.read(ir.I32, object, abi.HeaderOffset, 0), int64(forbidden)))
}

// guardElement relies on the array's own test of the index, if the array is of the kind that the code takes it for.
func (ts *tester) guardElement(site Site, address, size, array *ir.Value) {
	e := ts.e
	a := ts.beginAccess(site, address, size)
	a.requireHeader(array)
	if site.IsUsers {
		flags := e.read(ir.I32, e.read(ir.Ptr, array, 0, ir.Invariant|ir.MayFault), abi.MTFlags, ir.Invariant)
		wanted := size.Int
		if hasReferences(site.About.(*types.Type)) {
			wanted |= int64(abi.ContainsReferences)
		}
		a.fork.require(e.is(ir.Eq, e.with(ir.OpAnd, flags, int64(abi.ComponentSizeMask|abi.ContainsReferences)), wanted))
	}
	a.fork.otherwise(func() {
		a.ask(e.checker.Register(a.site), ts.shades.tag(array))
		if site.IsUsers {
			a.site.Question = FitsSlots
			a.ask(e.checker.Register(a.site), ts.shades.tag(array))
		}
	})
}

func (ts *tester) guardAccess(site Site, address, size *ir.Value) {
	ts.shades.requireDefined(address, "is used in an address")
	ts.shades.requireDefined(size, "is used as a size")
	ts.guardTagged(site, address, ts.shades.tag(address), size)
}

func (ts *tester) guardTagged(site Site, address, tag, size *ir.Value) {
	e := ts.e
	if tag.IsConst(int64(shadow.Trusted)) || size.IsConst(0) {
		return
	}
	a := ts.beginAccess(site, address, size)
	a.fork.onlyIf(e.is(ir.Ne, size, 0))
	switch root := address.Root(); {
	case root.Type == ir.Ref && root.Op != ir.OpConst:
		a.inObject(root)
	case tag.Op == ir.OpConst, root.Op == ir.OpLocalAddr, root.Op == ir.OpStackAlloc:
		a.inRecord(tag)
	default:
		elsewhere := e.newBlock()
		a.fork.branch(e.hasAny(tag, int64(shadow.OfObject)), elsewhere)
		object := e.objectOf(tag)
		pinning := e.fork()
		pinning.onlyIf(e.hasAny(tag, int64(shadow.IsRaw)))
		a.fork.require(e.is(ir.Gt, e.read(ir.I32, e.statusOf(object), shadow.StatusPins, 0), 0))
		pinning.end()
		a.inObject(object)
		a.fork.continueIn(elsewhere)
		a.inRecord(tag)
	}
	a.fork.otherwise(func() { a.ask(e.checker.Register(a.site), tag) })
}

func (a *access) requireWithin(start, end *ir.Value) {
	e := a.e
	a.fork.require(e.compare(ir.GeU, a.address, start))
	if a.site.Size == 0 {
		a.fork.require(e.compare(ir.LeU, a.size, end))
	}
	a.fork.require(e.compare(ir.LeU, a.address, e.op(ir.OpSub, end, a.size)))
}

func (a *access) inRecord(tag *ir.Value) {
	e := a.e
	a.fork.onlyIf(e.is(ir.Ne, tag, int64(shadow.Trusted)))
	record := e.with(ir.OpAdd, e.extend(ir.I64, ir.U32, tag), int64(e.memory.Records))
	a.fork.require(e.compare(ir.Eq, e.read(ir.I64, record, 0, 0), tag))
	start := e.read(ir.I64, record, shadow.RecordStart, 0)
	a.requireWithin(start, e.op(ir.OpAdd, start, e.read(ir.I64, record, shadow.RecordLength, 0)))
	var uses shadow.Uses
	if a.site.Guard != ir.GuardRead {
		uses |= shadow.Writing
	}
	if a.site.HasReferences {
		uses |= shadow.AsReferences
	}
	if uses != 0 {
		a.fork.require(e.hasNone(e.read(ir.I32, record, shadow.RecordForbids, 0), int64(uses)))
	}
	if a.site.Guard == ir.GuardWrite && !a.site.HasReferences {
		a.fork.onlyIf(e.hasAny(e.read(ir.I32, record, shadow.RecordForbids, 0), int64(shadow.AsPlain)))
		// A local's record differs from call to call, but its name does not.
		const offsetBits = 20
		name := e.with(ir.OpAnd, e.shiftRight(tag, shadow.LocalShift), math.MaxUint16)
		place := e.op(ir.OpAdd, e.with(ir.OpShl, name, offsetBits), e.op(ir.OpSub, a.address, start))
		a.askAboutSlots(e.choose(e.is(ir.Eq, name, 0), a.address, place), tag)
	}
}

func (a *access) askAboutSlots(place, tag *ir.Value) {
	site := a.site
	site.Question = FitsSlots
	id := a.e.checker.Register(site)
	a.e.askOnce(id, place, func() *ir.Value { return a.ask(id, tag) })
}

func (a *access) inObject(object *ir.Value) {
	e := a.e
	class := e.read(ir.Ptr, object, 0, ir.Invariant|ir.MayFault)
	a.requireHeader(object)
	flags := e.read(ir.I32, class, abi.MTFlags, ir.Invariant)
	baseSize := e.wide(e.read(ir.I32, class, abi.MTBaseSize, ir.Invariant))
	isSized := e.is(ir.Lt, flags, 0)
	// Only a string's base size is not a multiple of four, by its terminator.
	const terminatorSize = 2
	terminator := e.with(ir.OpAnd, baseSize, terminatorSize)
	fixed := e.with(ir.OpAdd, baseSize, -abi.HeaderSize)
	first := e.op(ir.OpSub, fixed, terminator)
	if a.site.Guard == ir.GuardRead {
		first = e.op(ir.OpSub, e.word(int64(abi.ArrayDataOffset)), e.with(ir.OpShl, terminator, 1))
	} else {
		fixed = first
	}
	elementSize := e.wide(e.choose(isSized, e.with(ir.OpAnd, flags, int64(abi.ComponentSizeMask)), e.f.Const(ir.I32, 0)))
	elements := e.op(ir.OpMul, e.wide(e.read(ir.I32, object, abi.LengthOffset, 0)), elementSize)
	start := e.op(ir.OpAdd, object, e.choose(isSized, first, e.word(int64(abi.FieldsOffset))))
	a.requireWithin(start, e.op(ir.OpAdd, object, e.op(ir.OpAdd, fixed, elements)))

	// Only the checker knows where a class's fields end and its padding begins.
	isUsers := e.isUsers(e.pos)
	mayBeOnSlots := a.site.Guard == ir.GuardWrite || a.site.Guard == ir.GuardRead && a.site.HasReferences && e.isUsers(e.pos)
	switch {
	case mayBeOnSlots && a.site.HasReferences:
	case mayBeOnSlots && isUsers:
		a.fork.onlyIf(e.op(ir.OpOr, e.hasAny(flags, int64(abi.ContainsReferences)), e.is(ir.Ge, flags, 0)))
	case mayBeOnSlots:
		a.fork.onlyIf(e.hasAny(flags, int64(abi.ContainsReferences)))
	case isUsers:
		a.fork.onlyIf(e.is(ir.Ge, flags, 0))
	default:
		return
	}
	place := e.choose(isSized, e.word(0), e.op(ir.OpSub, a.address, object))
	a.askAboutSlots(e.op(ir.OpAdd, class, place), e.with(ir.OpOr, object, int64(shadow.OfObject)))
}

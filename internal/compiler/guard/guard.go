// Package guard is the pass that makes IR check its own use of memory.
//
// It gives every value a shadow, as package shadow defines it, and turns each [ir.OpGuard] into tests. Those only
// recognize what is plainly lawful. Whatever fails them is put to the checker as a [Question], and the code goes on if
// the checker returns. Shadows are computed for all values; later passes drop those that nothing uses.
//
// The pass itself rewrites each value: loads and stores in memory.go and masked.go, and calls in calls.go. It has four helpers:
//
//	emitter  emit.go, lanes.go, shadowmap.go      writes integers, vectors and branches, and addresses the shadow of memory
//	shades   shades.go, tags*.go, undefined*.go   the tag and the mask of each value
//	frame    frame.go                             the records for the function's locals, pins and stackallocs
//	tester   access.go                            the tests that a guard becomes
package guard

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Checker answers the code's questions.
type Checker interface {
	Shadow() *shadow.Memory
	// ThreadArea is the distance of a shadow.Thread from its thread's context.
	ThreadArea() int
	IsUserCode(m *types.Method) bool
	// Register keeps a site, so that its questions can name it.
	Register(s Site) SiteID
	// TraceOf names a position.
	TraceOf(pos ir.Pos) shadow.TraceID
	// NameLocal names a variable of a type, or with nil a stackalloc.
	NameLocal(pos ir.Pos, t *types.Type) shadow.LocalID
	// TagOf returns that of a static field's address.
	TagOf(f *types.Field) shadow.Tag
}

// A SiteID is the first operand of abi.HelperExamine.
type SiteID uint32

// A Site is a place that may ask a question.
type Site struct {
	Question Question
	Guard    ir.Guard
	// Size is that of an access. If it is 0, the size is the thread's Operand.
	Size mem.Size
	// About is the guard's Field.
	About ir.Entity
	// Use says what becomes of a value that must be defined.
	Use                               string
	IsManaged, HasReferences, IsUsers bool
}

// A Question is listed with the other operands of abi.HelperExamine.
type Question uint8

// The questions. An answer other than 0 says that it holds for good.
const (
	MayAccess  Question = iota // (address, tag)
	FitsSlots                  // (address, tag): whether it keeps to the fields, and references and only those go where they belong
	MayUse                     // (address that an undefined value came from, or 0)
	AboutGuard                 // (the guard's operand)
	UnwindsTo                  // (the Top that the thread had in this frame)
)

// A pass rewrites one function.
type pass struct {
	e      *emitter
	frame  *frame
	shades *shades
	tester *tester
	// isFromGo says that what the function loads was stored by Go, which keeps no shadows.
	isFromGo bool
}

// Insert runs the pass on a function that was imported with guards.
func Insert(f *ir.Func, c Checker, isFromGo bool) {
	order := f.Prune()
	e := &emitter{checker: c, memory: c.Shadow(), f: f}
	fr := &frame{e: e}
	sh := &shades{e: e, frame: fr, byID: make([]shade, f.Arena().NumValues())}
	p := &pass{e: e, frame: fr, shades: sh, tester: &tester{e: e, frame: fr, shades: sh}, isFromGo: isFromGo}
	fr.plan()
	for _, b := range order {
		p.rewriteBlock(b)
	}
	for _, phi := range sh.phis {
		sh.completePhi(phi)
	}
	f.Compact()
}

func (p *pass) rewriteBlock(b *ir.Block) {
	e := p.e
	arrivals := b.Arrivals()
	values := b.Values
	e.pos = values[len(arrivals)].Pos
	e.block = b
	b.Values = nil
	for _, v := range arrivals {
		b.Append(v)
		if v.Op == ir.OpPhi {
			p.shades.beginPhi(v)
		}
	}
	if b == e.f.Entry() {
		p.receive(arrivals)
		p.frame.enter()
	} else if p.frame.isPad(b) {
		p.frame.resume()
	}
	for rest := values[len(arrivals):]; len(rest) > 0; {
		v, results := rest[0], 0
		for results+1 < len(rest) && rest[results+1].Op == ir.OpResult {
			results++
		}
		v.ResolveArgs()
		e.pos = v.Pos
		p.rewrite(v, rest[1:1+results])
		rest = rest[1+results:]
	}
}

// rewrite adds a value back to the block, with what keeps its shadow.
func (p *pass) rewrite(v *ir.Value, results []*ir.Value) {
	e := p.e
	switch v.Op {
	case ir.OpGuard:
		p.tester.guard(v)
	case ir.OpRetag:
		p.retag(v)
	case ir.OpLoad:
		p.load(v)
	case ir.OpStore:
		p.store(v)
	case ir.OpCopy, ir.OpZero, ir.OpMove, ir.OpFill:
		p.blockOperation(v)
	case ir.OpAtomicSwap, ir.OpAtomicAdd, ir.OpCompareExchange:
		p.atomic(v)
	case ir.OpMachineAccess:
		p.machineAccess(v)
	case ir.OpStackAlloc:
		p.stackAlloc(v)
	case ir.OpAlloc, ir.OpAllocArray:
		p.allocate(v)
	case ir.OpCall, ir.OpCallIndirect, ir.OpTailCall, ir.OpTailCallIndirect:
		p.call(v, results)
	case ir.OpReturn:
		p.leave(v)
	case ir.OpIf, ir.OpSwitch:
		p.shades.requireDefined(v.Args[0], "decides a branch")
		e.block.Append(v)
	case ir.OpCheckBounds:
		p.shades.requireDefined(v.Args[0], "is used as an index")
		e.block.Append(v)
	case ir.OpHelper, ir.OpLookup:
		e.block.Append(v)
		if v.Type == ir.Ptr || v.Type == ir.Byref {
			p.shades.byID[v.ID].tag = e.tagConst(shadow.Trusted)
		} else if v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperFloatRem {
			p.shades.byID[v.ID].undefined = p.shades.deriveUndefined(v)
		}
	default:
		e.block.Append(v)
		if isShaded(v.Type) {
			p.shades.byID[v.ID] = shade{p.shades.deriveTag(v), p.shades.deriveUndefined(v)}
		}
	}
}

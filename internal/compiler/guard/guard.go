// Package guard is the pass that makes IR check its own use of memory.
//
// It gives every value a shadow, as package shadow defines it, and turns each [ir.OpGuard] into tests. Those only
// recognize what is plainly lawful. Whatever fails them is put to the checker as a [Question], and the code goes on if
// the checker returns. Shadows are computed for all values; later passes drop those that nothing uses.
package guard

import (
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
	// Register keeps a site for the day that it asks.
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
	Size int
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

type pass struct {
	Checker
	f      *ir.Func
	memory *shadow.Memory
	// block is being written, and pos is given to what is added.
	block *ir.Block
	pos   ir.Pos

	// shadows is indexed by the IDs of the values that the function came with.
	shadows []shade
	phis    []*ir.Value
	frame
	// isFromGo says that what the function loads was stored by Go, which keeps no shadows.
	isFromGo bool
}

// A shade is the shadow of a value. Either part is nil if it is zero, or is worked out where it is used.
type shade struct{ tag, undefined *ir.Value }

// Insert runs the pass on a function that was imported with guards.
func Insert(f *ir.Func, c Checker, isFromGo bool) {
	p := &pass{Checker: c, f: f, memory: c.Shadow(), isFromGo: isFromGo}
	order := f.Prune()
	p.shadows = make([]shade, f.Arena().NumValues())
	p.planFrame()
	for _, b := range order {
		p.rewriteBlock(b)
	}
	for _, phi := range p.phis {
		p.completePhi(phi)
	}
	f.Compact()
}

func (p *pass) rewriteBlock(b *ir.Block) {
	arrivals := b.Arrivals()
	values := b.Values
	p.pos = values[len(arrivals)].Pos
	p.block = b
	b.Values = nil
	for _, v := range arrivals {
		b.Append(v)
		if v.Op == ir.OpPhi {
			p.beginPhi(v)
		}
	}
	if b == p.f.Entry() {
		p.receive(arrivals)
		p.enterFrame()
	} else if p.isPad(b) {
		p.resumeFrame()
	}
	for rest := values[len(arrivals):]; len(rest) > 0; {
		v, results := rest[0], 0
		for results+1 < len(rest) && rest[results+1].Op == ir.OpResult {
			results++
		}
		v.ResolveArgs()
		p.pos = v.Pos
		p.rewrite(v, rest[1:1+results])
		rest = rest[1+results:]
	}
}

// rewrite adds a value back to the block, with what keeps its shadow.
func (p *pass) rewrite(v *ir.Value, results []*ir.Value) {
	switch v.Op {
	case ir.OpGuard:
		p.guard(v)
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
	case ir.OpStackAlloc:
		p.stackAlloc(v)
	case ir.OpAlloc, ir.OpAllocArray:
		p.allocate(v)
	case ir.OpCall, ir.OpCallIndirect, ir.OpTailCall, ir.OpTailCallIndirect:
		p.call(v, results)
	case ir.OpReturn:
		p.leave(v)
	case ir.OpIf, ir.OpSwitch:
		p.requireDefined(v.Args[0], "decides a branch")
		p.block.Append(v)
	case ir.OpCheckBounds:
		p.requireDefined(v.Args[0], "is used as an index")
		p.block.Append(v)
	case ir.OpHelper, ir.OpLookup:
		p.block.Append(v)
		if v.Type == ir.Ptr || v.Type == ir.Byref {
			p.shadows[v.ID].tag = p.tagConst(shadow.Trusted)
		} else if v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperFloatRem {
			p.shadows[v.ID].undefined = p.deriveUndefined(v)
		}
	default:
		p.block.Append(v)
		if isShaded(v.Type) {
			p.shadows[v.ID] = shade{p.deriveTag(v), p.deriveUndefined(v)}
		}
	}
}

func isShaded(t ir.Type) bool { return t != ir.Void && t != ir.Ref }

func (p *pass) beginPhi(v *ir.Value) {
	if !isShaded(v.Type) {
		return
	}
	s := &p.shadows[v.ID]
	s.undefined = p.block.Append(p.f.NewValue(ir.OpPhi, maskType(v.Type)))
	if hasTag(v.Type) {
		s.tag = p.block.Append(p.f.NewValue(ir.OpPhi, ir.I64))
	}
	p.phis = append(p.phis, v)
}

func (p *pass) completePhi(v *ir.Value) {
	s := p.shadows[v.ID]
	for i, pred := range v.Block.Preds {
		end := pred.Terminator()
		arg := v.Args[i]
		p.pos = end.Pos
		p.block = pred
		pred.Values = pred.Values[:len(pred.Values)-1]
		s.undefined.Args = append(s.undefined.Args, p.undefined(arg))
		if s.tag != nil {
			s.tag.Args = append(s.tag.Args, p.tag(arg))
		}
		pred.Append(end)
	}
}

func (p *pass) isUsers(pos ir.Pos) bool {
	if pos.Origin == nil {
		return false
	}
	m, isMethod := pos.Origin.Method.(*types.Method)
	return isMethod && p.IsUserCode(m)
}

package importer

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Describe tells the optimizer about the target of a direct call.
func (im *Importer) Describe(target ir.Entity) ir.Callee {
	m, ok := target.(*types.Method)
	if !ok {
		kind := target.(calltarget.Thunk).Kind
		return ir.Callee{Obstacle: obstacle(kind != calltarget.Unboxing && kind != calltarget.OpenDelegate, "it is an adapter of the runtime")}
	}
	c := im.callee(m)
	if c.summary == nil {
		described, err := types.Try(func() ir.Callee { return im.describe(m) })
		if err != nil {
			return ir.Callee{Obstacle: "it needs something that is not loaded"}
		}
		c.summary = &described
	}
	return *c.summary
}

func obstacle(holds bool, reason string) string {
	if holds {
		return reason
	}
	return ""
}

func (im *Importer) describe(m *types.Method) ir.Callee {
	const goCallSize = 30
	if m.IsAbstract() || m.IsOpen() || m.IsDynamic() {
		return ir.Callee{Obstacle: "it is abstract or dynamic"}
	}
	if im.callee(m).intrinsic != nil && !m.HasBody() {
		return ir.Callee{}
	}
	body := im.env.Body(m)
	needsFrame := obstacle(m.Flags().Has(metadata.MethodRequireSecObject), "it looks at its caller's frame")
	if body == nil {
		return ir.Callee{Obstacle: needsFrame, Size: goCallSize}
	}
	c := ir.Callee{Size: len(body.Code), Eager: m.ImplFlags().Has(metadata.ImplAggressiveInlining), NeverReturns: im.callee(m).intrinsic == nil}
	// This also keeps handlers out of filters, where only the tiniest callees go.
	const clauseSize = 20
	c.Size += clauseSize * len(body.Clauses)
	// After a catch block the caller would go on, with none of its values.
	c.Obstacle = cmp.Or(obstacle(m.ImplFlags().Has(metadata.ImplNoInlining), "it is marked NoInlining"), needsFrame, im.guardObstacle(m, body),
		obstacle(m.ImplFlags().Has(metadata.ImplNoOptimization|metadata.ImplSynchronized), "it is marked NoOptimization or Synchronized"),
		obstacle(slices.ContainsFunc(body.Clauses, func(c il.Clause) bool { return c.Kind <= il.ClauseFilter }), "it has a catch block"))
	// A large frame is paid for on every call of the caller, whether it gets here or not.
	const largestValue, hasLargeValue = 512, "it has a variable of more than 512 bytes"
	for _, s := range append(slices.Clip(im.callee(m).params), im.callee(m).result) {
		c.Obstacle = cmp.Or(c.Obstacle, obstacle(s.size > largestValue, hasLargeValue))
	}
	for _, v := range body.Variables {
		c.Obstacle = cmp.Or(c.Obstacle, obstacle(v.Type.Size() > largestValue, hasLargeValue))
	}
	for offset := 0; offset < len(body.Code); {
		in, err := il.Decode(body.Code, offset)
		if err != nil {
			return ir.Callee{Obstacle: "its IL is broken"}
		}
		offset = in.Next
		switch {
		case in.Op == il.Ret:
			c.NeverReturns = false
		case in.Op == il.Jmp, in.Op == il.Tail:
			c.NeverReturns, c.Obstacle = false, "it makes a tail call"
		case in.Op == il.Localloc:
			c.Obstacle = "it uses stackalloc"
		case in.Op.Operand().IsBranch() && in.Target() < in.Next:
			c.HasLoop = true
		}
	}
	return c
}

// An inlineSite is the call that a method is being imported in place of.
type inlineSite struct {
	call *ir.Value
	body ir.Inlined
}

func (s *inlineSite) leave(t *translator, results []*ir.Value) {
	if s.body.Exit == nil {
		s.body.Exit = t.f.DetachedBlock(s.call.Block)
		for _, result := range results {
			s.body.Results = append(s.body.Results, s.body.Exit.Append(t.f.NewValue(ir.OpPhi, result.Type)))
		}
	}
	for i, phi := range s.body.Results {
		phi.Args = append(phi.Args, results[i])
	}
	t.jumpTo(s.body.Exit)
}

// Inline imports the target of a direct call into the function that was imported last. It fails if the target is
// invalid or needs something that is not loaded, and then the call itself will report that.
func (im *Importer) Inline(call *ir.Value) (body ir.Inlined, ok bool) {
	first := len(im.f.Blocks)
	origin := &ir.Origin{Method: call.Sym.Entity, Caller: call.Pos}
	start := func(m *types.Method) *translator {
		t := im.newTranslator(m, origin)
		t.site = &inlineSite{call: call}
		t.isCold = call.Block.Cold
		return t
	}
	t, err := types.Try(func() *translator {
		if thunk, ok := call.Sym.Entity.(calltarget.Thunk); ok {
			t := start(thunk.Method)
			t.writeThunk(thunk.Kind)
			return t
		}
		m := call.Sym.Entity.(*types.Method)
		checkRunnable(m)
		return im.retrying(func() *translator { return start(m) })
	})
	if err == nil {
		body = t.site.body
		body.Blocks = slices.Clone(im.f.Blocks[first:])
	}
	im.f.Blocks = im.f.Blocks[:first]
	return body, err == nil
}

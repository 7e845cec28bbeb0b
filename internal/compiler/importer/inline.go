package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/intrinsic"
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
		if kind := target.(calltarget.Thunk).Kind; kind != calltarget.Unboxing && kind != calltarget.OpenDelegate {
			return ir.Callee{Obstacle: "it is an adapter of the runtime"}
		}
		return ir.Callee{}
	}
	c := im.callee(m)
	if c.summary == nil {
		described, err := types.Try(func() ir.Callee { return im.describe(m) })
		if err != nil {
			return ir.Callee{Obstacle: "it needs something that is not loaded"}
		}
		c.summary = &described
	}
	described := *c.summary
	if described.HasLoop && !described.Eager && described.Obstacle == "" && im.lacksProfile(m) {
		described.Obstacle = "it has a loop that has not run yet, and will be optimized with a profile of its own"
	}
	return described
}

// lacksProfile reports whether the function has a profile, and a callee none.
func (im *Importer) lacksProfile(callee *types.Method) bool {
	facts := im.options.Facts
	root, isMethod := im.f.Origin.Method.(*types.Method)
	return facts != nil && isMethod && facts.ProfileOf(root) != nil && facts.ProfileOf(callee) == nil
}

const needsCallersFrame = "it looks at its caller's frame"

func (im *Importer) describe(m *types.Method) ir.Callee {
	// A clause counts as this much IL. That also keeps handlers out of filters, where only the tiniest callees go.
	const goCallSize, clauseSize = 30, 20
	if m.IsAbstract() || m.IsOpen() || m.IsDynamic() {
		return ir.Callee{Obstacle: "it is abstract or dynamic"}
	}
	isExpanded := im.callee(m).isExpanded()
	if isExpanded && !m.HasBody() {
		return ir.Callee{}
	}
	body := im.env.Body(m)
	switch {
	case body == nil && m.Flags().Has(metadata.MethodRequireSecObject):
		return ir.Callee{Obstacle: needsCallersFrame, Size: goCallSize}
	case body == nil:
		return ir.Callee{Size: goCallSize}
	}
	c := ir.Callee{
		Size:         len(body.Code) + clauseSize*len(body.Clauses),
		Eager:        m.ImplFlags().Has(metadata.ImplAggressiveInlining),
		NeverReturns: !isExpanded && !m.HasGivenBody(), // A body that the runtime wrote may be another in the next run.
		ShortUpTo:    intrinsic.ShortUpTo(m),
		Obstacle:     im.declaredObstacle(m, body),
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

// declaredObstacle says why a method cannot be inlined, whatever its instructions are. It is empty if there is no reason.
func (im *Importer) declaredObstacle(m *types.Method, body *types.Body) string {
	// A large frame is paid for on every call of the caller, whether it gets here or not.
	const largestValue = 512
	largest := im.callee(m).Result.Size
	for _, s := range im.callee(m).Params {
		largest = max(largest, s.Size)
	}
	for _, v := range body.Variables {
		largest = max(largest, v.Type.Size())
	}
	switch {
	case m.ImplFlags().Has(metadata.ImplNoInlining):
		return "it is marked NoInlining"
	case m.Flags().Has(metadata.MethodRequireSecObject):
		return needsCallersFrame
	case im.options.IsDebugged != nil && im.options.IsDebugged(m):
		return "it is being debugged"
	case im.instrumenter().needsOwnFrame(m, body):
		return "the checker must see its frame end"
	case m.ImplFlags().Has(metadata.ImplNoOptimization | metadata.ImplSynchronized):
		return "it is marked NoOptimization or Synchronized"
	case slices.ContainsFunc(body.Clauses, func(c il.Clause) bool { return c.Kind <= il.ClauseFilter }):
		// After a catch block the caller would go on, with none of its values.
		return "it has a catch block"
	case largest > largestValue:
		return "it has a variable of more than 512 bytes"
	}
	return ""
}

// Inline imports the target of a direct call into the function that was imported last. It fails if the target is
// invalid or needs something that is not loaded, and then the call itself will report that.
func (im *Importer) Inline(call *ir.Value) (body ir.Inlined, ok bool) {
	first := len(im.f.Blocks)
	firstLocal := len(im.f.Locals)
	origin := &ir.Origin{Method: call.Sym.Entity, Caller: call.Pos}
	t, err := types.Try(func() *translator {
		if thunk, ok := call.Sym.Entity.(calltarget.Thunk); ok {
			t := im.newTranslator(thunk.Method, origin, call)
			t.writeThunk(thunk.Kind)
			return t
		}
		m := call.Sym.Entity.(*types.Method)
		checkRunnable(m)
		return im.translate(m, origin, call)
	})
	if err == nil {
		body = t.inlined
		body.Blocks = slices.Clone(im.f.Blocks[first:])
	}
	for _, local := range im.f.Locals[firstLocal:] {
		local.Origin = origin
	}
	im.f.Blocks = im.f.Blocks[:first]
	return body, err == nil
}

// leaveInlined is a return from an inlined method: it jumps to the exit, whose phis take the results.
func (t *translator) leaveInlined(results []*ir.Value) {
	body := &t.inlined
	if body.Exit == nil {
		body.Exit = t.b.F.DetachedBlock(t.unit.call.Block)
		for _, result := range results {
			body.Results = append(body.Results, body.Exit.Append(t.b.F.NewValue(ir.OpPhi, result.Type)))
		}
	}
	for i, phi := range body.Results {
		phi.Args = append(phi.Args, results[i])
	}
	t.b.JumpTo(body.Exit)
}

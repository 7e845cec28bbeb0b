package guard

import "github.com/vitro/vitro/internal/compiler/ir"

// A shade is the shadow of a value. Either part is nil if it is zero, or is worked out where it is used.
type shade struct{ tag, undefined *ir.Value }

// shades holds the shadow of each value, and derives one from those of its operands.
type shades struct {
	e     *emitter
	frame *frame
	// byID covers the values that the function came with.
	byID []shade
	phis []*ir.Value
}

func isShaded(t ir.Type) bool { return t != ir.Void && t != ir.Ref }

func (sh *shades) beginPhi(v *ir.Value) {
	e := sh.e
	if !isShaded(v.Type) {
		return
	}
	s := &sh.byID[v.ID]
	s.undefined = e.block.Append(e.f.NewValue(ir.OpPhi, maskType(v.Type)))
	if hasTag(v.Type) {
		s.tag = e.block.Append(e.f.NewValue(ir.OpPhi, tagMem(v.Type)))
	}
	sh.phis = append(sh.phis, v)
}

func (sh *shades) completePhi(v *ir.Value) {
	s := sh.byID[v.ID]
	for i, pred := range v.Block.Preds {
		end := pred.Terminator()
		arg := v.Args[i]
		sh.e.pos = end.Pos
		sh.e.block = pred
		pred.Values = pred.Values[:len(pred.Values)-1]
		s.undefined.Args = append(s.undefined.Args, sh.undefined(arg))
		if s.tag != nil {
			s.tag.Args = append(s.tag.Args, sh.tag(arg))
		}
		pred.Append(end)
	}
}

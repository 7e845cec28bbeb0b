package opt

import "github.com/vitro/vitro/internal/compiler/ir"

// isSame reports whether two values are one, or equal floating ones.
func isSame(a, b *ir.Value) bool {
	return a == b || a.Op == b.Op && a.Op.IsFloating() && a.Type.Matches(b.Type) && a.Int == b.Int && a.Sym == b.Sym && a.Local == b.Local
}

// soleOperand returns the one value besides itself that a phi can be, or nil.
func soleOperand(phi *ir.Value) *ir.Value { return soleAmong(phi.Args, phi) }

func soleAmong(operands []*ir.Value, phi *ir.Value) (same *ir.Value) {
	for _, arg := range operands {
		arg = arg.Resolved()
		switch {
		case arg == phi:
		case same == nil:
			same = arg
		case !isSame(same, arg):
			return nil
		}
	}
	return same
}

func removeTrivialPhis(f *ir.Func) {
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, v := range b.Arrivals() {
				if v.Op == ir.OpPhi && soleOperand(v) != nil {
					v.ReplaceWith(soleOperand(v))
					changed = true
				}
			}
		}
	}
}

// onlyOperand looks through a phi of one operand, so that the next call to be considered sees what it is given.
func onlyOperand(phi *ir.Value) *ir.Value {
	if len(phi.Args) == 1 {
		return phi.Args[0]
	}
	return phi
}

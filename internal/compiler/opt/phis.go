package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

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

// soleSource is soleOperand, and also looks through a few phis that only hand one value round, as those of an irreducible loop do.
func soleSource(phi *ir.Value) (same *ir.Value) {
	if sole := soleOperand(phi); sole != nil {
		return sole
	}
	var room [8]*ir.Value
	phis := append(room[:0], phi)
	for next := 0; next < len(phis); next++ {
		for _, arg := range phis[next].Args {
			arg = arg.Resolved()
			switch {
			case slices.Contains(phis, arg):
			case arg.Op == ir.OpPhi && len(phis) < len(room):
				phis = append(phis, arg)
			case same == nil:
				same = arg
			case !isSame(same, arg):
				return nil
			}
		}
	}
	return same
}

func removeTrivialPhis(f *ir.Func) {
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, v := range b.Arrivals() {
				if v.Op != ir.OpPhi {
					continue
				}
				if same := soleSource(v); same != nil {
					v.ReplaceWith(same)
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

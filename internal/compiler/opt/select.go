package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A branch whose arms do little becomes a selection among their results. That trades a wrong prediction for a longer chain of
// dependences, so in a loop it is done only where the profile shows that both ways are common.
//
// What cannot fail is computed for both arms. Anything else must have a twin in the other arm, and in the same order: the two
// become one, with selections for the operands that differ. So "if (a < b) out[k++] = a; else out[k++] = b" stores once.
func selectValues(u *unit) {
	for _, b := range slices.Backward(u.f.Analyze().Order) {
		if len(b.Succs) != 2 || b.Terminator().Op != ir.OpIf || b.Cold {
			continue
		}
		yes, join := armOf(b, b.Succs[0])
		no, other := armOf(b, b.Succs[1])
		if join != other {
			continue
		}
		d := diamond{branch: b, yes: yes, no: no, join: join}
		if isPossible := d.plan(); isPossible && d.isWorthFlattening() {
			d.flatten(u.f)
			d.straighten()
		}
	}
	u.f.Prune()
}

// armOf returns the last block on the way from a branch to where its arms may meet, and that place.
func armOf(b, succ *ir.Block) (last, join *ir.Block) {
	const longest = 12
	if len(succ.Preds) > 1 || succ.Terminator().Op != ir.OpJump || len(succ.Values) > longest+1 || succ.Handler != b.Handler {
		return b, succ
	}
	return succ, succ.Succs[0]
}

// A diamond is a branch with its arms, of which an empty one is the branch itself.
type diamond struct {
	branch, yes, no, join *ir.Block
	// steps is what both arms do, in the order in which it will be done.
	steps []twins
	// selections counts those that are needed.
	selections int
}

// Twins are a value, and the one of the second arm that it also stands for, or nil.
type twins struct{ kept, dropped *ir.Value }

func (d *diamond) workOf(arm *ir.Block) []*ir.Value {
	if arm == d.branch {
		return nil
	}
	arm.Values = slices.DeleteFunc(arm.Values, func(v *ir.Value) bool { return v.Op == ir.OpAlias })
	for _, v := range arm.Values {
		v.ResolveArgs()
	}
	return arm.Values[:len(arm.Values)-1]
}

// plan fills in the steps, and reports whether all of both arms has one.
func (d *diamond) plan() bool {
	first := d.workOf(d.yes)
	second := d.workOf(d.no)
	for len(first)+len(second) > 0 {
		switch {
		case len(first) > 0 && d.isHarmless(first[0]):
			d.steps = append(d.steps, twins{kept: first[0]})
			first = first[1:]
		case len(second) > 0 && d.isHarmless(second[0]):
			d.addUnlessRepeated(second[0])
			second = second[1:]
		case len(first) > 0 && len(second) > 0 && d.mayMerge(first[0], second[0]):
			d.selections += d.differences(first[0], second[0])
			d.steps = append(d.steps, twins{first[0], second[0]})
			first, second = first[1:], second[1:]
		default:
			return false
		}
	}
	for _, phi := range d.join.Arrivals() {
		if x, y := d.operandsOf(phi); !isSame(x, y) {
			d.selections++
			if !d.maySelect(phi.Type) {
				return false
			}
		}
	}
	return true
}

// maySelect allows floats only where much is gained, since they are selected by way of their bits.
func (d *diamond) maySelect(t ir.Type) bool { return t.IsInteger() || t.IsFloat() && isEven(d.branch) }

func (d *diamond) isHarmless(v *ir.Value) bool {
	isSlow := v.Op == ir.OpDiv || v.Op == ir.OpSqrt
	return d.maySelect(v.Type) && !isSlow && (v.IsSpeculable() || !v.Flags.Has(ir.Volatile) && isSafeLoad(v, d.branch))
}

func (d *diamond) addUnlessRepeated(v *ir.Value) {
	index := slices.IndexFunc(d.steps, func(t twins) bool {
		return t.dropped == nil && v.IsSpeculable() && isAlike(t.kept, v) && d.differences(t.kept, v) == 0
	})
	if index < 0 {
		d.steps = append(d.steps, twins{kept: v})
	} else {
		d.steps[index].dropped = v
	}
}

// isAlike reports whether two values differ at most in their operands.
func isAlike(a, b *ir.Value) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Mem == b.Mem && a.Cond == b.Cond && a.Flags == b.Flags && a.Int == b.Int &&
		a.Sym == b.Sym && a.Field == b.Field && len(a.Args) == len(b.Args)
}

func (d *diamond) mayMerge(a, b *ir.Value) bool {
	isPlain := a.Op == ir.OpLoad || a.Op == ir.OpStore || a.Op == ir.OpCheckBounds || a.Op == ir.OpCheckNull
	if !isPlain || !isAlike(a, b) || a.Pos.Origin != b.Pos.Origin || a.Flags.Has(ir.Volatile) {
		return false
	}
	for i, arg := range a.Args {
		other := d.standIn(b.Args[i])
		if !arg.Type.Matches(other.Type) {
			return false // One index is an int and the other a long.
		}
		// A selected address would no longer show that it names a local or a static.
		isNamed := arg.Root().Op == ir.OpLocalAddr || other.Root().Op == ir.OpLocalAddr || i == 0 && arg.Root().Op.IsFloating()
		if !isSame(arg.Resolved(), other) && (!d.maySelect(arg.Type) || isNamed || i == 0 && other.Root().Op.IsFloating()) {
			return false
		}
	}
	return true
}

// standIn returns what a value of the second arm will be.
func (d *diamond) standIn(v *ir.Value) *ir.Value {
	v = v.Resolved()
	if index := slices.IndexFunc(d.steps, func(t twins) bool { return t.dropped == v }); index >= 0 {
		return d.steps[index].kept
	}
	return v
}

func (d *diamond) differences(kept, other *ir.Value) (count int) {
	for i, arg := range kept.Args {
		if !isSame(arg.Resolved(), d.standIn(other.Args[i])) {
			count++
		}
	}
	return count
}

func (d *diamond) operandsOf(phi *ir.Value) (x, y *ir.Value) {
	return phi.Args[d.join.PredIndex(d.yes)].Resolved(), d.standIn(phi.Args[d.join.PredIndex(d.no)])
}

// isEven reports whether the profile shows that a block's branch goes both ways often.
func isEven(b *ir.Block) bool {
	const common = 0.15
	chance := b.Chance(b.Succs[0])
	return b.Terminator().Op == ir.OpIf && b.Terminator().HasChance() && common < chance && chance < 1-common
}

func (d *diamond) isWorthFlattening() bool {
	const mostSelections, mostUnshared = 4, 8
	const fewSelections, fewUnshared = 2, 4
	unshared := 0
	for _, t := range d.steps {
		if t.dropped == nil {
			unshared++
		}
	}
	isTruth := !slices.ContainsFunc(d.join.Arrivals(), func(phi *ir.Value) bool {
		x, y := d.operandsOf(phi)
		return !isSame(x, y) && (phi.Type != ir.I32 || x.Op != ir.OpConst || y.Op != ir.OpConst || x.Int|y.Int != 1)
	})
	switch {
	case isEven(d.branch):
		return d.selections <= mostSelections && unshared <= mostUnshared
	case d.selections > fewSelections || unshared > fewUnshared:
		return false
	}
	return isTruth || !d.branch.Terminator().HasChance() && d.branch.Loop == nil
}

func (d *diamond) flatten(f *ir.Func) {
	b := d.branch
	in := inserter{f, b.Terminator()}
	choose := func(t ir.Type, x, y *ir.Value) *ir.Value {
		switch condition := in.before.Args[0].Resolved(); {
		case isSame(x, y):
			return x
		case t.IsFloat():
			bits := ir.IntegerLane(t.Size())
			chosen := in.op(ir.OpSelect, bits, 0, condition, in.op(ir.OpBitcast, bits, 0, x), in.op(ir.OpBitcast, bits, 0, y))
			return in.op(ir.OpBitcast, t, 0, chosen)
		default:
			return in.op(ir.OpSelect, t, 0, condition, x, y)
		}
	}
	for _, t := range d.steps {
		t.kept.ResolveArgs()
		if t.dropped != nil {
			for i, arg := range t.kept.Args {
				t.kept.Args[i] = choose(arg.Type, arg, d.standIn(t.dropped.Args[i]))
			}
			t.dropped.ReplaceWith(t.kept)
		}
		b.InsertLast(t.kept)
	}
	for _, phi := range d.join.Arrivals() {
		x, y := d.operandsOf(phi)
		phi.Args[d.join.PredIndex(d.yes)] = choose(phi.Type, x, y)
	}
	for _, arm := range [...]*ir.Block{d.yes, d.no} {
		if arm != b {
			arm.Values = arm.Values[len(arm.Values)-1:]
		}
	}
	b.KeepOnly(b.Succs[0])
}

// straighten joins the blocks that are left, so that they can be one arm of a branch further out.
func (d *diamond) straighten() {
	if d.no != d.branch {
		d.no.KeepOnly(nil)
	}
	if len(d.join.Preds) == 1 {
		for _, phi := range d.join.Arrivals() {
			if phi.Op == ir.OpPhi {
				phi.ReplaceWith(phi.Args[0])
			}
		}
	}
	for canMergeSuccessor(d.branch) {
		mergeSuccessor(d.branch)
	}
}

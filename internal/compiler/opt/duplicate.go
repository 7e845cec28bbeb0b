package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Several passes copy some blocks, and send some edges to the copy. A value that is used outside then has two
// definitions. It goes through a local first, and promotion makes the phis afterwards.

// A region is the blocks to copy. Control enters at the first.
type region []*ir.Block

func (r region) size() (values int) {
	for _, b := range r {
		values += len(b.Values) - len(b.Arrivals()) - 1
	}
	return values
}

// seal leaves no value of a region used outside it, but by a phi on an edge that leaves it.
func seal(f *ir.Func, r region) {
	isInside := make([]bool, f.Arena().NumBlocks())
	for _, b := range r {
		isInside[b.ID] = true
	}
	homes := map[*ir.Value]*ir.Local{}
	type use struct {
		user  *ir.Value
		index int
		at    *ir.Value
	}
	var uses []use
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				at := v
				if v.Op == ir.OpPhi {
					at = b.Preds[i].Terminator()
				}
				if arg.Block != nil && isInside[arg.Block.ID] && !isInside[at.Block.ID] {
					uses = append(uses, use{v, i, at})
				}
			}
		}
	}
	for _, u := range uses {
		v := u.user.Args[u.index]
		if homes[v] == nil {
			homes[v] = f.NewLocal(mem.Size(v.Type.Size()), mem.Size(v.Type.Size()))
			inserter{f, after(v)}.store(v.Type, homes[v].Addr, 0, v)
		}
		u.user.Args[u.index] = inserter{f, u.at}.load(v.Type, homes[v].Addr, 0, 0)
	}
}

// after returns the first value that something which uses v may stand before.
func after(v *ir.Value) *ir.Value {
	rest := v.Block.Values[slices.Index(v.Block.Values, v)+1:]
	return rest[slices.IndexFunc(rest, func(next *ir.Value) bool { return next.Op > ir.OpResult })]
}

// A duplicate is a copy of a region, which nothing leads to at first.
type duplicate struct {
	region
	original region
	values   map[*ir.Value]*ir.Value
}

// duplicateRegion copies a sealed region. The copy's edges to its first block go to the original's, unless it is to loop.
func duplicateRegion(f *ir.Func, r region, loops bool) duplicate {
	d := duplicate{original: r, values: map[*ir.Value]*ir.Value{}}
	copies := map[*ir.Block]*ir.Block{}
	for _, b := range r {
		c := f.DetachedBlock(b)
		c.Cases, c.Chances = b.Cases, b.Chances
		copies[b] = c
		d.region = append(d.region, c)
		for _, v := range b.Values {
			d.values[v] = c.Append(f.Clone(v))
			if v.Op == ir.OpPhi {
				d.values[v].SetArgs()
			}
		}
	}
	for _, b := range r {
		for _, v := range copies[b].Values {
			for i, arg := range v.Args {
				if v.Op != ir.OpPhi {
					v.Args[i] = d.copyOf(arg)
				}
			}
		}
		for _, succ := range b.Succs {
			target := copies[succ]
			from := succ.PredIndex(b)
			if target == nil || succ == r[0] && !loops {
				target = succ
			}
			copies[b].AddEdge(target)
			for i, phi := range target.Arrivals() {
				phi.Args = append(phi.Args, d.copyOf(succ.Values[i].Args[from]))
			}
		}
	}
	f.Blocks = slices.Insert(f.Blocks, slices.Index(f.Blocks, r[0]), d.region...)
	return d
}

func (d duplicate) copyOf(v *ir.Value) *ir.Value {
	if c := d.values[v]; c != nil {
		return c
	}
	return v
}

// take makes a block enter the copy in place of the original.
func (d duplicate) take(pred *ir.Block) {
	first, target := d.original[0], d.region[0]
	for i, phi := range target.Arrivals() {
		phi.Args = append(phi.Args, first.Values[i].Args[first.PredIndex(pred)])
	}
	first.RemovePred(pred)
	pred.Succs[slices.Index(pred.Succs, first)] = target
	target.Preds = append(target.Preds, pred)
}

// evaluate returns what a value comes to when some phis are as given, or nil if that is not plain.
func evaluate(f *ir.Func, v *ir.Value, given func(phi *ir.Value) *ir.Value, depth int) *ir.Value {
	switch {
	case v.Op.IsFloating():
		return v
	case v.Op == ir.OpPhi:
		return given(v)
	case depth == 0 || !v.IsSpeculable():
		return nil
	}
	var args [3]*ir.Value
	for i, arg := range v.Args {
		args[i] = evaluate(f, arg, given, depth-1)
		if args[i] == nil {
			return nil
		}
	}
	trial := f.Clone(v)
	trial.SetArgs(args[:len(v.Args)]...)
	return f.Fold(trial)
}

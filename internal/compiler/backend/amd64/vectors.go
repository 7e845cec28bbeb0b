package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Before anything else is selected, each operation on lanes is rewritten as the instructions of AVX2 that do it. Most are one
// instruction, from vectors_table.go. vectors_arithmetic.go and vectors_moves.go have the sequences for the rest.

// A vectorSelector rewrites the operations on lanes of one function.
type vectorSelector struct {
	f *ir.Func
	// mayHoist says that the function's loops and dominators are known.
	mayHoist bool
	// current is the value that is being rewritten. Its instructions go at the end of its block.
	current *ir.Value
}

func needsVectorSelection(v *ir.Value) bool { return v.Op.IsOnLanes() || v.Op == ir.OpStoreMasked }

// selectVectors replaces values only at the end, so that a sequence can depend on what its operands are.
func selectVectors(f *ir.Func, mayHoist bool) {
	var replacements [][2]*ir.Value
	for _, b := range f.Blocks {
		if !slices.ContainsFunc(b.Values, needsVectorSelection) {
			continue
		}
		s := &vectorSelector{f: f, mayHoist: mayHoist}
		values := b.Values
		b.Values = make([]*ir.Value, 0, 2*len(values))
		for _, v := range values {
			if !needsVectorSelection(v) {
				b.Append(v)
				continue
			}
			s.current = v
			replacements = append(replacements, [2]*ir.Value{v, s.rewrite(v)})
		}
	}
	for _, pair := range replacements {
		pair[0].ReplaceWith(pair[1])
	}
	if len(replacements) > 0 {
		f.Compact()
	}
}

// place folds a value, or adds it to the code. A step of a sequence that is the same in each turn of a loop goes before that.
func (s *vectorSelector) place(v *ir.Value) *ir.Value {
	if folded := s.f.Fold(v); folded != nil {
		return folded
	}
	if needsVectorSelection(v) {
		return s.rewrite(v)
	}
	v.Pos = s.current.Pos
	loop := s.current.Block.Loop
	isInLoop := func(arg *ir.Value) bool { return loop.Contains(arg.Block) }
	if s.mayHoist && loop != nil && loop.Header.Idom != nil && v.IsSpeculable() &&
		slices.ContainsFunc(s.current.Args, isInLoop) && !slices.ContainsFunc(v.Args, isInLoop) {
		return loop.Header.Idom.InsertLast(v)
	}
	return s.current.Block.Append(v)
}

func (s *vectorSelector) rewrite(v *ir.Value) *ir.Value {
	w := vectorWriter{s, v.Type, v.Mem, v.Flags.Has(ir.Unsigned)}
	x := v.Args[0]
	y := v.Args[len(v.Args)-1]
	if v.Op == ir.OpStoreMasked {
		return w.instruction(ir.OpMachineAccess, maskedStores.instruction(v.Mem, false), 0, v.Args...)
	}
	if name := families[v.Op].instruction(w.lane, w.isUnsigned); name != "" {
		return w.with(families[v.Op].immediate, name, v.Args...)
	}
	switch v.Op {
	case ir.OpVecMul:
		return w.multiply(x, y)
	case ir.OpVecMulHigh:
		return w.multiplyHigh(x, y)
	case ir.OpVecMin:
		return w.machine("vblendvpd", x, y, w.compare(w.greater(), x, y))
	case ir.OpVecMax:
		return w.machine("vblendvpd", y, x, w.compare(w.greater(), x, y))
	case ir.OpVecAndNot:
		return w.from(&andNots, y, x)
	case ir.OpVecShl:
		return w.shiftLeft(x, y)
	case ir.OpVecShr:
		return w.shiftRight(x, y)
	case ir.OpVecCompare:
		return w.compare(v.Cond, x, y)
	case ir.OpVecSelect:
		return w.choose(x, v.Args[1], y)
	case ir.OpVecAbs:
		return w.abs(x)
	case ir.OpVecWiden:
		return w.from(&widenings[v.Int], x)
	case ir.OpVecNarrow:
		return w.narrow(x, y)
	case ir.OpVecPack:
		return w.inOrder(w.from(&packs, x, y))
	case ir.OpVecFloatToInt:
		return w.sized(x.Type).toIntegers(x)
	case ir.OpVecSumGroups:
		return w.sumGroups(x)
	case ir.OpVecShuffle:
		return w.shuffle(x, y)
	case ir.OpVecSigns:
		return w.wordSigns(x)
	}
	panic("amd64: cannot select " + v.Op.String() + " on lanes of " + v.Mem.String())
}

// A vectorWriter writes instructions for one type of vector and of lane.
type vectorWriter struct {
	s          *vectorSelector
	t, lane    ir.Type
	isUnsigned bool
}

func (w vectorWriter) as(lane ir.Type) vectorWriter {
	w.lane = lane
	return w
}

func (w vectorWriter) sized(t ir.Type) vectorWriter {
	w.t = t
	return w
}

func (w vectorWriter) unsigned() vectorWriter {
	w.isUnsigned = true
	return w
}

func (w vectorWriter) bits() int64 { return int64(8 * w.lane.Size()) }

func (w vectorWriter) instruction(op ir.Op, name ir.Name, immediate int64, args ...*ir.Value) *ir.Value {
	v := w.s.f.NewValue(op, w.t, args...)
	v.Sym = ir.Symbol{Kind: ir.SymInstruction, Entity: name}
	v.Int = immediate
	return w.s.place(v)
}

func (w vectorWriter) with(immediate int64, name ir.Name, args ...*ir.Value) *ir.Value {
	return w.instruction(ir.OpMachine, name, immediate, args...)
}

func (w vectorWriter) machine(name ir.Name, args ...*ir.Value) *ir.Value {
	return w.with(0, name, args...)
}

func (w vectorWriter) from(fa *family, args ...*ir.Value) *ir.Value {
	return w.machine(fa.instruction(w.lane, w.isUnsigned), args...)
}

// op writes another operation on the same lanes.
func (w vectorWriter) op(op ir.Op, args ...*ir.Value) *ir.Value {
	return w.s.place(w.s.f.NewOnLanes(op, w.t, w.lane, pick(w.isUnsigned, ir.Unsigned, 0), args...))
}

func (w vectorWriter) scalar(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return w.s.place(w.s.f.NewValue(op, t, args...))
}

func (w vectorWriter) int32(n int64) *ir.Value { return w.s.f.Const(ir.I32, n) }

func (w vectorWriter) splat(scalar *ir.Value) *ir.Value {
	return w.s.place(w.s.f.NewOnLanes(ir.OpSplat, w.t, w.lane, 0, scalar))
}

// repeat returns a constant with the same bits in each lane.
func (w vectorWriter) repeat(bits int64) *ir.Value {
	return w.s.f.LaneConst(w.t, w.lane.Size(), func(int) int64 { return bits })
}

func (w vectorWriter) signBits() *ir.Value { return w.repeat(-1 << (w.bits() - 1)) }

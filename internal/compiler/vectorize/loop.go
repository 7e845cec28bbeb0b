package vectorize

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// The blocks are these. Each but the first takes the state: how many turns are done, and the vectors of the reductions,
// the choices and the recurrences.
//
//	tests     go to the scalar loop if one fails
//	unrolled  runs several steps at a time, while they fit; only if a step is short
//	rest      goes to single if a step fits, and otherwise to tail
//	single    runs one step at a time, while it fits
//	tail      goes back to rest for a last step that overlaps the one before, if that does no harm
//	done      computes the variables, and goes to the scalar loop, or past it

const (
	// A step may have so many values. One of up to half of unrolledSize is unrolled.
	largestStepSize = 320
	unrolledSize    = 48
	mostUnrolled    = 4
)

// A loopWriter writes the vector loop for a body.
type loopWriter struct {
	*body
	plan         *Plan
	written      []*stream
	accumulators []accumulator
	isDownward   bool
	// turns is how many the vector loop may run.
	turns *ir.Value
}

// writeLoops returns the block that enters the scalar loop.
func writeLoops(plan *Plan, b *body) *ir.Block {
	w := &loopWriter{body: b, plan: plan, written: b.memory.written(), turns: b.limits.turns(b.ending != nil)}
	goes := func(direction int64) bool {
		return slices.ContainsFunc(b.memory.streams, func(st *stream) bool { return st.step*direction > 0 })
	}
	w.isDownward = goes(-1) && !goes(1) && len(b.recurrences) == 0
	w.limits.require(ir.Ge, w.turns, w.before.word(int64(w.lanes())))
	w.requireOrder(plan.Loop, w.turns)

	start := w.startState()
	rest := plan.newJoin(start...)
	single := plan.newJoin(start...)
	tail := plan.newJoin(start...)
	done := plan.newJoin(start...)
	lastStart := w.before.plus(w.turns, -int64(w.lanes()))

	at := newBuilder(plan, rest.block)
	at.branch(at.compare(ir.Le, rest.phis[0], lastStart), 0.75, single.with(rest.phis...), tail.with(rest.phis...))

	at = newBuilder(plan, single.block)
	next := w.writeSteps(at, single.phis, 1, done)
	copies := w.unrolling(at.count)
	chance := 0.75
	if copies == 1 {
		chance = 1
	}
	at.branch(at.compare(ir.Le, next[0], lastStart), chance, single.with(next...), tail.with(next...))

	if copies > 1 {
		w.writeUnrolled(start, copies, rest)
	} else {
		w.before.jump(rest.with(start...))
	}
	w.writeTail(tail, lastStart, rest, done)
	return w.writeDone(done)
}

func (w *loopWriter) startState() []*ir.Value {
	state := []*ir.Value{w.before.word(0)}
	for _, r := range w.reductions {
		a := newAccumulator(r, w.laneSize())
		w.accumulators = append(w.accumulators, a)
		state = append(state, a.start(w.before))
	}
	for at := range w.chosenPieces {
		state = append(state, w.before.splat(laneType(at.n.t, at.size), w.variableOf(at.n).first))
	}
	for _, v := range w.recurrences {
		state = append(state, w.before.splat(laneType(v.node.t, v.node.t.Size()), v.first))
	}
	return state
}

// chosenPieces yields those of the members of all choices, in the order of the state.
func (w *loopWriter) chosenPieces(yield func(piece) bool) {
	for _, c := range w.choices {
		for _, v := range c.members {
			size := v.node.t.Size()
			for part := range size / w.laneSize() {
				if !yield(piece{v.node, size, part}) {
					return
				}
			}
		}
	}
}

func (w *loopWriter) newStep(b *builder, state []*ir.Value, offset int) *step {
	s := &step{g: w.g, b: b, before: w.before, laneSize: w.laneSize(), isDownward: w.isDownward, turn: state[0], offset: offset,
		vectors: map[piece]*ir.Value{}, carries: map[*variable]*ir.Value{}}
	rest := state[1+len(w.accumulators):]
	for at := range w.chosenPieces {
		s.vectors[at] = rest[0]
		rest = rest[1:]
	}
	for i, v := range w.recurrences {
		s.carries[v] = rest[i]
	}
	return s
}

// unrolling returns how many steps of some size to run at a time, or refuses them.
func (w *loopWriter) unrolling(size int) int {
	scalarSize := 0
	for _, b := range w.plan.Loop.Blocks {
		scalarSize += len(b.Values)
	}
	if size > largestStepSize || 2*size > scalarSize*w.lanes() {
		refuse("vectors would take %d operations for %d turns", size, w.lanes())
	}
	isWeighed := slices.ContainsFunc(w.reductions, func(r *reduction) bool { return r.factor != 1 })
	isMasked := slices.ContainsFunc(w.written, func(st *stream) bool { return !st.mask.is(-1) })
	if isWeighed || isMasked || len(w.choices) > 0 || len(w.written) > 0 && !w.exit.is(0) {
		return 1
	}
	copies := 1
	for copies < mostUnrolled && 2*copies*size <= unrolledSize {
		copies *= 2
	}
	return copies
}

func (w *loopWriter) writeUnrolled(start []*ir.Value, copies int, rest join) {
	lastStart := w.before.plus(w.turns, -int64(copies*w.lanes()))
	unrolled := w.plan.newJoin(start...)
	b := newBuilder(w.plan, unrolled.block)
	next := w.writeSteps(b, unrolled.phis, copies, rest)
	b.branch(b.compare(ir.Le, next[0], lastStart), 1, unrolled.with(next...), rest.with(next...))
	w.before.branch(w.before.compare(ir.Ge, lastStart, w.before.word(0)), 0.9, unrolled.with(start...), rest.with(start...))
}

// writeSteps returns the state after some. If one of their turns may not go round, none is run, and control goes to stopped.
func (w *loopWriter) writeSteps(b *builder, state []*ir.Value, count int, stopped join) []*ir.Value {
	b.append(b.f.NewValue(ir.OpPoll, ir.Void))
	steps := make([]*step, count)
	for i := range steps {
		steps[i] = w.newStep(b, state, i*w.lanes())
		if i > 0 {
			steps[i].earlier = steps[i-1]
		}
	}
	if !w.exit.is(0) {
		w.writeExit(b, steps, state, stopped)
	}
	terms := make([][]*ir.Value, len(w.accumulators))
	var chosen []*ir.Value
	carries := make([]*ir.Value, len(w.recurrences))
	for _, s := range steps {
		for i, a := range w.accumulators {
			terms[i] = append(terms[i], b.combine(a.op, a.lane, a.isLaneUnsigned, a.terms(s)))
		}
		for at := range w.chosenPieces {
			chosen = append(chosen, s.vector(w.variableOf(at.n).next, at.size, at.part))
		}
		for i, v := range w.recurrences {
			carries[i] = s.carryOut(v)
		}
		s.store(&w.memory)
	}
	next := []*ir.Value{nil}
	for i, a := range w.accumulators {
		next = append(next, a.gather(b, state[1+i], terms[i], count*w.lanes()))
	}
	next[0] = b.plus(state[0], int64(count*w.lanes()))
	return slices.Concat(next, chosen, carries)
}

func (w *loopWriter) writeExit(b *builder, steps []*step, state []*ir.Value, stopped join) {
	size := steps[0].maskSize(w.exit)
	lane := ir.IntegerLane(size)
	var masks []*ir.Value
	for _, s := range steps {
		masks = append(masks, s.parts(w.exit, size)...)
	}
	found := b.signs(ir.I8, []*ir.Value{b.combine(ir.OpVecOr, lane, false, masks)})
	isClear := b.compare(ir.Eq, found, b.f.Const(ir.I32, 0))
	if len(steps) > 1 || len(state) > 1 || len(w.written) > 0 || w.isDownward {
		b.goOnIf(isClear, 1, stopped.with(state...))
		return
	}
	// The turns of a search do nothing else, so those before the one that ends it are done.
	ending := w.plan.newJoin()
	b.goOnIf(isClear, 0.98, ending.with())
	at := newBuilder(w.plan, ending.block)
	passed := at.op(ir.OpTrailingZeros, ir.I32, at.signs(lane, masks))
	at.jump(stopped.with(at.op(ir.OpAdd, ir.I64, state[0], at.extend(ir.I64, ir.U32, passed))))
}

func (w *loopWriter) writeTail(tail join, lastStart *ir.Value, rest, done join) {
	b := newBuilder(w.plan, tail.block)
	finished := done.with(tail.phis...)
	if !w.isRepeatable() {
		b.jump(finished)
		return
	}
	b.goOnIf(b.compare(ir.Lt, tail.phis[0], w.turns), 0.4, finished)
	for stored, other := range w.memory.pairs(w.plan.Loop) {
		if width := int64(stored.mem.Size() * w.lanes()); stored.keepsPaceWith(other) && !other.isStored() {
			b.goOnIf(b.compare(ir.GtU, b.leadBeyond(stored, other, 1-width), b.word(2*width-2)), 0.95, finished)
		}
	}
	b.jump(rest.with(append([]*ir.Value{lastStart}, tail.phis[1:]...)...))
}

// isRepeatable reports whether a turn may run twice, provided that no store is close to a load of another stream.
func (w *loopWriter) isRepeatable() bool {
	isUpdated := slices.ContainsFunc(w.written, func(st *stream) bool { return st.lastLoad != 0 })
	isCounted := slices.ContainsFunc(w.reductions, func(r *reduction) bool { return !r.isIdempotent() })
	// An exit from the last step would hand the scalar loop turns that are done.
	isUndoable := w.exit.is(0) || len(w.written) == 0 && len(w.variables) == 0
	return !isUpdated && !isCounted && isUndoable && len(w.choices) == 0 && len(w.recurrences) == 0
}

func (w *loopWriter) writeDone(done join) *ir.Block {
	b := newBuilder(w.plan, done.block)
	turns := done.phis[0]
	if !w.exit.is(0) && len(w.variables) > 0 {
		b.goOnIf(turns, 0.9, w.limits.bypass.with())
	}
	results := map[*node]*ir.Value{}
	for i, a := range w.accumulators {
		results[a.variable.node] = a.finish(b, done.phis[1+i])
	}
	last := w.newStep(b, done.phis, 0)
	last.before = b
	for _, c := range w.choices {
		c.finish(last, results)
	}
	for _, v := range w.recurrences {
		results[v.node] = b.add(b.f.NewLane(last.carries[v], numeric(v.node.t), 0))
	}
	for _, st := range w.memory.streams {
		if st.variable != nil {
			w.writeBack(b, st, results[cmp.Or(st.variable.original, st.variable).node])
		}
	}

	header := w.plan.Loop.Header
	var firsts, values []*ir.Value
	for i, phi := range header.Arrivals() {
		first := phi.Args[header.PredIndex(w.plan.Loop.Preheader)]
		firsts = append(firsts, first)
		switch n := w.phis[i]; n.kind {
		case steady:
			values = append(values, first)
		case linear:
			values = append(values, b.advanced(first, n.step, turns))
		default:
			values = append(values, results[n])
		}
	}
	entry := w.plan.newJoin(header.Arrivals()...)
	if w.ending != nil {
		w.writeEnding(b, turns, values, entry)
	} else {
		b.jump(entry.with(values...))
	}
	newBuilder(w.plan, w.limits.bypass.block).jump(entry.with(firsts...))
	entry.block.Append(b.f.NewValue(ir.OpJump, ir.Void))
	return entry.block
}

// writeBack stores a variable that lives in memory. If not every turn stores it, then it is stored only if it has changed.
func (w *loopWriter) writeBack(b *builder, st *stream, value *ir.Value) {
	if st.mask != nil && st.mask.is(-1) {
		b.store(st.mem, st.base, st.offset, value)
		return
	}
	bitsOf := func(v *ir.Value) *ir.Value {
		if v.Type.IsFloat() {
			return b.op(ir.OpBitcast, ir.IntegerLane(v.Type.Size()), v)
		}
		return v
	}
	changed := w.plan.newJoin()
	after := w.plan.newJoin()
	b.branch(b.compare(ir.Ne, bitsOf(value), bitsOf(st.variable.first)), 0.5, changed.with(), after.with())
	b.block = changed.block
	b.store(st.mem, st.base, st.offset, value)
	b.jump(after.with())
	b.block = after.block
}

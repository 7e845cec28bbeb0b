package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Quick code counts its branches and samples the targets of its indirect calls. Code for the optimizer gets the counts as
// chances, and tests for the usual targets first, so that it can call them directly.

// A Profile is what a method's quick code has seen so far, by IL offset.
type Profile interface {
	// Branch returns how often a branch was taken, and how often it was reached.
	Branch(offset int) (taken, total int)
	// Types and Targets return the last few samples. One that cannot be used is nil.
	Types(offset int) []*types.Type
	Targets(offset int) []ir.Entity
}

// probe gives the current instruction room in the profile.
func (t *translator) probe(op ir.Op, size int32, v *ir.Value) {
	t.about(op, ir.Void, ir.SymProfile, t.method, v).Int = int64(t.f.ProfileSize)
	t.f.Probes = append(t.f.Probes, ir.Probe{Offset: t.pos.Offset, At: t.f.ProfileSize})
	t.f.ProfileSize += size
}

// endWithBranch ends the block with the OpIf of an IL branch.
func (t *translator) endWithBranch(condition *ir.Value) {
	const fewest = 4
	if t.Count {
		t.probe(ir.OpCountBranch, ir.BranchProbeSize, condition)
	}
	if branch := t.end(ir.OpIf, condition); t.profile != nil {
		if taken, total := t.profile.Branch(int(t.pos.Offset)); total >= fewest {
			branch.SetChance((float64(taken) + 0.25) / (float64(total) + 0.5))
		}
	}
}

// A guess is a call to make directly if a test holds.
type guess struct {
	// samples is how many of the samples would have passed.
	samples int
	test    func() *ir.Value
	call    func()
}

// guessesFrom turns the most frequent samples into guesses. The function declines with the zero value.
func guessesFrom[T comparable](samples []T, guessFor func(T) guess) (guesses []guess) {
	const most, smallestShare = 3, 0.2
	var none T
	for i, sample := range samples {
		if sample == none || slices.Index(samples, sample) < i {
			continue
		}
		count := 0
		for _, other := range samples[i:] {
			if other == sample {
				count++
			}
		}
		if float64(count) < smallestShare*float64(len(samples)) {
			continue
		}
		if g, _ := types.Try(func() guess { return guessFor(sample) }); g.test != nil {
			g.samples = count
			guesses = append(guesses, g)
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return b.samples - a.samples })
	return guesses[:min(len(guesses), most)]
}

// tryGuesses makes a call in the first way whose test holds, or else as otherwise does. Each way pushes the result.
func (t *translator) tryGuesses(p prototype, guesses []guess, samples int, otherwise func()) {
	if len(guesses) == 0 {
		otherwise()
		return
	}
	var result place
	if p.result.size > 0 {
		result = t.temp(p.result)
	}
	t.stack = slices.Clip(t.stack) // The arguments still lie just past its end.
	var ends []*ir.Block
	finish := func(call func()) {
		call()
		if result.base != nil {
			t.store(p.result, result, t.pop())
		}
		ends = append(ends, t.block)
	}
	for _, g := range guesses {
		test := g.test()
		from := t.block
		t.end(ir.OpIf, test).SetChance(float64(g.samples) / float64(samples))
		samples -= g.samples
		t.block = t.newBlock(from.Handler)
		from.AddEdge(t.block)
		finish(g.call)
		for _, v := range t.block.Values {
			if v.Op == ir.OpCall {
				v.Flags |= ir.Guessed
			}
		}
		t.block = t.newBlock(from.Handler)
		from.AddEdge(t.block)
	}
	finish(otherwise)
	after := t.newBlock(t.block.Handler)
	for _, t.block = range ends {
		t.jumpTo(after)
	}
	t.block = after
	if result.base != nil {
		t.push(t.view(p.result, result))
	}
}

func (t *translator) mayGuess() bool { return t.profile != nil && !t.isTail && !t.isCold }

// isWorthGuessing leaves alone a call that would stay a call: the processor guesses those itself.
func (t *translator) isWorthGuessing(m *types.Method) bool {
	const largest = 250
	callee := t.Describe(m)
	return callee.Obstacle == "" && callee.Size <= largest
}

func (t *translator) callEntry(p prototype, m *types.Method, args []item) {
	t.emitCall(p, args, ir.Symbol{Kind: ir.SymEntry, Entity: m}, nil, p.call)
}

// unboxed returns the arguments for a method of a struct, where the first is its box.
func (t *translator) unboxed(args []item) []item {
	return append([]item{scalar(t.interior(t.asObject(args[0].parts[0]), abi.FieldsOffset))}, args[1:]...)
}

// guessReceiver makes a virtual call.
func (t *translator) guessReceiver(m *types.Method, args []item, otherwise func()) {
	p := t.callee(m).prototype
	this := args[0].parts[0]
	var samples []*types.Type
	if t.Count {
		t.probe(ir.OpSample, ir.SampleProbeSize, t.methodTable(this))
	} else if t.mayGuess() {
		samples = t.profile.Types(int(t.pos.Offset))
	}
	t.tryGuesses(p, guessesFrom(samples, func(class *types.Type) guess {
		target := dispatchOn(class, m)
		if target == nil || !t.isWorthGuessing(target) {
			return guess{}
		}
		return guess{test: func() *ir.Value { return t.compare(ir.Eq, t.methodTable(this), t.typeHandle(class)) }, call: func() {
			if target.Owner().IsValueType() {
				t.callEntry(p, target, t.unboxed(args))
			} else {
				t.callEntry(p, target, args)
			}
		}}
	}), len(samples), otherwise)
}

// sampledTargets samples a function pointer in quick code, and returns the samples otherwise.
func (t *translator) sampledTargets(pointer func() *ir.Value) []ir.Entity {
	if t.Count {
		t.probe(ir.OpSample, ir.SampleProbeSize, pointer())
	} else if t.mayGuess() {
		return t.profile.Targets(int(t.pos.Offset))
	}
	return nil
}

// guessTarget guesses that a function pointer is that of a method, or of its unboxing thunk.
func (t *translator) guessTarget(target ir.Entity, p prototype, args []item, pointer func() *ir.Value) guess {
	m, isMethod := target.(*types.Method)
	if thunk, ok := target.(calltarget.Thunk); ok && thunk.Kind == calltarget.Unboxing {
		m = thunk.Method
	}
	if m == nil || !t.isWorthGuessing(m) || !t.callee(m).call.Signature.Matches(p.call.Signature) {
		return guess{}
	}
	return guess{test: func() *ir.Value { return t.compare(ir.Eq, pointer(), t.f.Symbol(ir.Ptr, ir.SymFunction, target)) }, call: func() {
		if isMethod {
			t.callEntry(p, m, args)
		} else {
			t.callEntry(p, m, t.unboxed(args))
		}
	}}
}

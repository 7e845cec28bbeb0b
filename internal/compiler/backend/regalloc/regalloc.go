// Package regalloc gives each operand of a function's machine IR a register or a slot. It knows no instruction set.
//
// It walks the blocks in the order of their layout, the usual paths first, and keeps track of which value each register holds
// (registers.go). A value has no single place: it moves wherever that pays.
//
//   - An instruction gets its operands where it needs them (instrs.go). If registers run out, the value that is needed least soon and
//     least often leaves its own. choose.go says which register a value gets, and costs.go has the estimates.
//   - A block starts as its likeliest predecessor ends (blocks.go). A loop starts with the values that it uses most, and leaves the
//     others in memory until it is over (loops.go).
//   - Every other edge gets the moves that make its two ends agree (edges.go, moves.go). So a rare path that calls pays for saving and
//     reloading by itself.
//   - A value never changes, so it is stored at most once on any path: where it leaves its register, or else where it is defined if that
//     runs less often (slots.go). A constant is never stored, but made again.
//
// Quick code takes the same walk with no estimates. [Allocator.Verify] proves the result right (verify.go).
package regalloc

import (
	"sort"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// An Allocator allocates for one function at a time, and reuses its memory. The zero value is ready.
type Allocator struct {
	f        *mir.Func
	optimize bool
	live     liveness
	costs    costs
	regs     registerFile
	moves    parallelMove
	slots    slotAssigner

	// members has the registers of each class that may be given out, and kept those that calls keep.
	members [mir.ClassCount]mir.RegSet
	kept    mir.RegSet

	values []valueState
	blocks []blockState // by index
	// spilled lists the values that need a slot.
	spilled []mir.Value
	// safepoints goes with the function's.
	safepoints []safepoint

	// The walk is at this position of this block.
	block *mir.Block
	at    position

	// code backs the instructions of the blocks, and holdings their states.
	code       []*mir.Instr
	holdings   []holding
	candidates []candidate
}

type valueState struct {
	hints
	needsSlot bool
	// storeWeight is how often it is stored, if that is done where it leaves its register.
	storeWeight   float32
	isStoredAtDef bool
}

type blockState struct {
	entry, exit []holding
	// inherits says that it starts just as its only predecessor ends.
	inherits bool
	// awaited has the registers that hold values at the start of a loop's header.
	awaited mir.RegSet
}

type safepoint struct {
	at position
	// holdings has what the registers hold across it.
	holdings []holding
}

// Allocate gives each operand its place, and adds the moves. Those that need a block of their own get one at the end of the layout.
// The phis stay, for Verify.
func (a *Allocator) Allocate(f *mir.Func) {
	a.reset(f)
	a.live.find(f)
	if a.optimize {
		a.costs.find(f, &a.live)
	}
	a.findHints()
	for _, b := range f.Blocks {
		a.allocateBlock(b)
	}
	a.eachEdge(a.noteStoresOn)
	a.placeStores()
	a.slots.assign(f, &a.live, a.spilled)
	a.eachEdge(a.resolve)
}

func (a *Allocator) reset(f *mir.Func) {
	a.f, a.optimize = f, f.Options.Optimize
	for class, order := range f.Machine.Order {
		a.members[class] = mir.SetOf(order...)
	}
	a.kept = mir.SetOf(f.Machine.Kept...)
	a.regs.reset(len(f.Values))
	a.moves.reset(f)
	a.values = a.values[:0]
	for range f.Values {
		a.values = append(a.values, valueState{hints: hints{home: mir.NoReg, wanted: mir.NoReg}})
	}
	a.blocks = mir.Cleared(a.blocks, len(f.Blocks))
	a.spilled, a.safepoints = a.spilled[:0], a.safepoints[:0]
	a.code, a.holdings = a.code[:0], a.holdings[:0]
}

func (a *Allocator) allocateBlock(b *mir.Block) {
	a.block = b
	a.at = a.live.spanOf(b).start
	a.enter(b)
	a.blocks[b.Index].entry = a.snapshot(a.regs.occupied)
	start := len(a.code)
	for _, in := range b.Instrs {
		a.at += 2
		a.allocateInstr(in)
		a.code = append(a.code, in)
	}
	b.Instrs = a.codeFrom(start)
	a.blocks[b.Index].exit = a.snapshot(a.regs.occupied)
	a.regs.releaseAll(a.regs.occupied)
}

func (a *Allocator) codeFrom(start int) []*mir.Instr { return a.code[start:len(a.code):len(a.code)] }

// snapshot returns what some registers now hold.
func (a *Allocator) snapshot(set mir.RegSet) []holding {
	start := len(a.holdings)
	for r := range set.All {
		a.holdings = append(a.holdings, holding{a.regs.holder[r], r, a.regs.stored.Has(r)})
	}
	return a.holdings[start:]
}

// EachLiveSlot calls a function for each value whose slot must outlast a safepoint, with the index of that in the function's.
func (a *Allocator) EachLiveSlot(found func(v mir.Value, safepoint int)) {
	for _, v := range a.spilled {
		for _, s := range a.live.lifeOf(v) {
			for i := a.firstSafepointFrom(s.start); i < len(a.safepoints) && a.safepoints[i].at+1 < s.end; i++ {
				if a.isInSlot(v, a.safepoints[i].holdings) {
					found(v, i)
				}
			}
		}
	}
}

func (a *Allocator) firstSafepointFrom(p position) int {
	return sort.Search(len(a.safepoints), func(i int) bool { return a.safepoints[i].at >= p })
}

// isInSlot reports whether a live value has been stored, where the registers are in some state.
func (a *Allocator) isInSlot(v mir.Value, state []holding) bool {
	return a.values[v].isStoredAtDef || holdingOf(v, state).isStored
}

// Package lifetime finds where the locals that stay in memory hold nothing that is needed, so that the collector can pass over them.
//
// A local is dead until something has written it or taken its address. After that:
//
//   - If the function only reads and writes it, it is live while a read can be reached before all of it is overwritten.
//   - If its address escapes, it is also live in all the rest of the method that declares it. That ends early for an inlined one.
//
// What a handler needs is live throughout the blocks that it covers.
package lifetime

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// An Analysis works on one function at a time, and reuses its memory. The zero value is ready.
type Analysis struct {
	layout []*ir.Block
	locals []*ir.Local
	// numbers has 1 plus the index in locals of each, by LocalID.
	numbers []int32

	// accesses lists those of all blocks in turn. blocks says where those of each are, by BlockID.
	accesses []access
	blocks   []blockInfo

	// touched and needed have a set of locals for the start of each block of the layout.
	touched, needed Sets
	// working is the memory of current, which is carried through a block, and of escaping.
	working           Sets
	current, escaping Set
}

type blockInfo struct {
	index      int32 // in the layout
	first, end int32 // in accesses
}

// An access is a use of a local's address by a value, or else marks an instruction that was asked about.
type access struct {
	kind accessKind
	// number is the index of the local, or of the instruction.
	number int32
}

type accessKind uint8

const (
	reads accessKind = iota
	writesPart
	writesAll
	escapes
	asks
)

// Run fills live with a set for each of some instructions, which has the indices of the locals that are live while it runs.
// The instructions must be in the order of the layout, and the function must have no filter.
func (a *Analysis) Run(f *ir.Func, layout []*ir.Block, locals []*ir.Local, instructions []*ir.Value, live *Sets) {
	live.Reset(len(instructions), len(locals))
	if len(locals) == 0 {
		return
	}
	a.reset(f, layout, locals)
	a.listAccesses(instructions)
	a.findNeeded(live)
	for i, v := range instructions {
		a.addEscaping(live.At(i), v.Pos)
	}
	a.keepTouched(live)
}

func (a *Analysis) reset(f *ir.Func, layout []*ir.Block, locals []*ir.Local) {
	a.layout, a.locals = layout, locals
	a.numbers = slices.Grow(a.numbers[:0], f.Arena().NumLocals())[:f.Arena().NumLocals()]
	clear(a.numbers)
	a.blocks = slices.Grow(a.blocks[:0], f.Arena().NumBlocks())[:f.Arena().NumBlocks()]
	a.accesses = a.accesses[:0]
	a.touched.Reset(len(layout), len(locals))
	a.needed.Reset(len(layout), len(locals))
	a.working.Reset(2, len(locals))
	a.current = a.working.At(0)
	a.escaping = a.working.At(1)
	for i, local := range locals {
		a.numbers[local.ID] = int32(i + 1)
		if local.Pinned {
			a.escaping.Add(i)
		}
	}
}

// listAccesses puts an instruction that was asked about between two copies of its accesses, so that they count as during it.
func (a *Analysis) listAccesses(instructions []*ir.Value) {
	next := 0
	for index, b := range a.layout {
		first := len(a.accesses)
		for _, v := range b.Values {
			start := len(a.accesses)
			a.listAccessesOf(v)
			if next < len(instructions) && instructions[next] == v {
				own := a.accesses[start:]
				a.accesses = append(a.accesses, access{asks, int32(next)})
				for _, each := range own {
					a.accesses = append(a.accesses, access{reads, each.number})
				}
				next++
			}
		}
		a.blocks[b.ID] = blockInfo{int32(index), int32(first), int32(len(a.accesses))}
	}
}

// listAccessesOf goes through the operands backwards, so that a copy reads its source before it writes.
func (a *Analysis) listAccessesOf(v *ir.Value) {
	for i, arg := range slices.Backward(v.Args) {
		root := arg.Root()
		if root.Op != ir.OpLocalAddr || a.numbers[root.Local.ID] == 0 || v.Op == ir.OpAdd && i == 0 {
			continue
		}
		found := access{kindOf(v, i, root.Local), a.numbers[root.Local.ID] - 1}
		if found.kind == escapes {
			a.escaping.Add(int(found.number))
		}
		a.accesses = append(a.accesses, found)
	}
}

// kindOf says what a value does with an operand that points into a local.
func kindOf(v *ir.Value, operand int, local *ir.Local) accessKind {
	writes := func(offset, size int64) accessKind {
		if v.Args[0] == local.Addr && offset == 0 && size >= int64(local.Size) {
			return writesAll
		}
		return writesPart
	}
	switch v.Op {
	case ir.OpLoad, ir.OpCheckNull, ir.OpCompare, ir.OpMove, ir.OpFill:
		return reads
	case ir.OpStore:
		if operand == 0 {
			return writes(v.Int, int64(v.Mem.Size()))
		}
	case ir.OpCopy, ir.OpZero:
		if operand == 0 {
			return writes(0, v.Int)
		}
		return reads
	case ir.OpCall, ir.OpCallIndirect:
		params := v.Call.Signature.Params
		isCopied := operand < len(params) && params[operand].Type == ir.Memory
		if isCopied || local.IsResult {
			return reads
		}
	}
	return escapes
}

func (a *Analysis) accessesOf(b *ir.Block) []access {
	return a.accesses[a.blocks[b.ID].first:a.blocks[b.ID].end]
}

func (a *Analysis) indexOf(b *ir.Block) int { return int(a.blocks[b.ID].index) }

// findNeeded gives each instruction the locals that may be read after it starts.
func (a *Analysis) findNeeded(live *Sets) {
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for index, b := range slices.Backward(a.layout) {
			a.carryBack(b, live)
			hasGrown = a.needed.At(index).addAll(a.current) || hasGrown
		}
	}
}

// carryBack leaves in current what is needed at the start of a block.
func (a *Analysis) carryBack(b *ir.Block, live *Sets) {
	clear(a.current)
	for _, succ := range b.Succs {
		a.current.addAll(a.needed.At(a.indexOf(succ)))
	}
	for _, each := range slices.Backward(a.accessesOf(b)) {
		switch each.kind {
		case asks:
			live.At(int(each.number)).addAll(a.current)
			a.addNeededByHandlers(live.At(int(each.number)), b)
		case writesAll:
			a.current.Remove(int(each.number))
		case reads, escapes:
			a.current.Add(int(each.number))
		case writesPart:
		}
	}
	a.addNeededByHandlers(a.current, b)
}

func (a *Analysis) addNeededByHandlers(to Set, b *ir.Block) {
	for h := b.Handler; h != nil; h = h.Next {
		to.addAll(a.needed.At(a.indexOf(h.Pad)))
	}
}

// addEscaping adds the locals that code elsewhere may use while an instruction runs.
func (a *Analysis) addEscaping(to Set, at ir.Pos) {
	for number := range a.escaping.All {
		if mayBeWithin(at, a.locals[number].Origin) {
			to.Add(number)
		}
	}
}

// mayBeWithin reports whether a place may lie in an inlined method or in its callees. Any lies in nil.
func mayBeWithin(at ir.Pos, origin *ir.Origin) bool {
	if origin == nil || at.Origin == nil {
		return true
	}
	for at.Origin != origin && at.Origin != nil {
		at = at.Origin.Caller
	}
	return at.Origin == origin
}

// keepTouched takes from each instruction the locals that nothing before it has used. They hold what earlier calls left on the stack.
func (a *Analysis) keepTouched(live *Sets) {
	for i, local := range a.locals {
		if local.Shared || local.Param > 0 {
			a.touched.At(0).Add(i)
		}
	}
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, b := range a.layout {
			a.carryForward(b, nil)
			for _, succ := range b.Succs {
				hasGrown = a.touched.At(a.indexOf(succ)).addAll(a.current) || hasGrown
			}
			for h := b.Handler; h != nil; h = h.Next {
				hasGrown = a.touched.At(a.indexOf(h.Pad)).addAll(a.current) || hasGrown
			}
		}
	}
	for _, b := range a.layout {
		a.carryForward(b, live)
	}
}

// carryForward leaves in current what has been touched by the end of a block. It narrows the sets of live, unless that is nil.
func (a *Analysis) carryForward(b *ir.Block, live *Sets) {
	copy(a.current, a.touched.At(a.indexOf(b)))
	for _, each := range a.accessesOf(b) {
		switch {
		case each.kind != asks:
			a.current.Add(int(each.number))
		case live != nil:
			live.At(int(each.number)).keepOnly(a.current)
		}
	}
}

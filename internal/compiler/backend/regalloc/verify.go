package regalloc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

// The verifier runs the allocated code on names in place of numbers. It knows for each register and slot which values it holds on
// every path, and checks that each operand is where its instruction looks for it. Whatever an instruction may change, or the
// collector is told is dead, holds nothing afterwards. It asks the allocator's liveness only what it may forget, which cannot
// make wrong code pass.

// A fact says that a location holds a value.
type fact struct {
	at    location
	value mir.Value
}

func compareFacts(x, y fact) int {
	return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.value, y.value))
}

type verifier struct {
	a *Allocator
	f *mir.Func
	// known has the sorted facts at the start of each block that has been reached.
	known map[*mir.Block][]fact
	// content has the values that each location holds now.
	content map[location][]mir.Value
	// roots has what outlasts each safepoint, unless the function is too large for that.
	roots map[*mir.Instr]*roots
}

type roots struct {
	pointers mir.RegSet
	slots    map[location]bool
}

// Verify returns the first way in which the function that was allocated last could read a wrong value, or nil.
func (a *Allocator) Verify() error {
	v := verifier{a: a, f: a.f, known: map[*mir.Block][]fact{}, content: map[location][]mir.Value{}, roots: map[*mir.Instr]*roots{}}
	v.findRoots()
	isStale := make([]bool, len(v.f.Blocks))
	for _, b := range v.f.Blocks {
		if len(b.Preds) == 0 {
			v.known[b], isStale[b.Index] = nil, true
		}
	}
	// Facts only ever go, so what is missing in an early round is missing for good.
	for slices.Contains(isStale, true) {
		for _, b := range v.f.Blocks {
			if err := v.visit(b, isStale); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verifier) findRoots() {
	const mostWork = 1 << 20
	if len(v.f.Safepoints)*len(v.f.Slots) > mostWork {
		return
	}
	for _, s := range v.f.Safepoints {
		v.roots[s.Instr] = &roots{s.Pointers, map[location]bool{}}
	}
	v.a.EachLiveSlot(func(value mir.Value, index int) {
		v.roots[v.f.Safepoints[index].Instr].slots[locationOf(v.f, place{value, mir.NoReg})] = true
	})
}

// visit runs a block if what it starts with has changed, and then the blocks on its edges.
func (v *verifier) visit(b *mir.Block, isStale []bool) error {
	if !isStale[b.Index] {
		return nil
	}
	isStale[b.Index] = false
	clear(v.content)
	for _, each := range v.known[b] {
		v.content[each.at] = append(v.content[each.at], each.value)
	}
	for index, in := range b.Instrs {
		if problem := v.run(in); problem != "" {
			return fmt.Errorf("instruction %d of b%d %s", index, b.Index, problem)
		}
	}
	for _, succ := range b.Succs {
		isStale[succ.Index] = v.flowInto(succ, b) || isStale[succ.Index]
	}
	for _, succ := range b.Succs {
		if v.isOnEdge(succ) {
			if err := v.visit(succ, isStale); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verifier) isOnEdge(b *mir.Block) bool { return int(b.Index) >= len(v.a.blocks) }

// flowInto narrows what a block starts with to what an edge brings, and reports whether that changed it.
func (v *verifier) flowInto(b, from *mir.Block) bool {
	phisOf := map[mir.Value][]mir.Value{}
	if len(b.Phis) > 0 {
		index := predIndex(b, from)
		for _, phi := range b.Phis {
			phisOf[phi.Args[index]] = append(phisOf[phi.Args[index]], phi.Value)
		}
	}
	var facts []fact
	for at, values := range v.content {
		for _, value := range values {
			if v.isOnEdge(b) || v.a.live.isLiveInto(value, b) {
				facts = append(facts, fact{at, value})
			}
			for _, phi := range phisOf[value] {
				facts = append(facts, fact{at, phi})
			}
		}
	}
	slices.SortFunc(facts, compareFacts)
	before, wasReached := v.known[b]
	if wasReached {
		facts = slices.DeleteFunc(facts, func(each fact) bool {
			_, isKnown := slices.BinarySearchFunc(before, each, compareFacts)
			return !isKnown
		})
	}
	v.known[b] = facts
	return !wasReached || len(facts) < len(before)
}

func (v *verifier) locationOf(o mir.Operand) location { return locationOf(v.f, place{o.Value, o.Reg}) }

func (v *verifier) run(in *mir.Instr) (problem string) {
	switch in.Op {
	case mir.Move:
		return v.runMove(in)
	case mir.Jump:
		return ""
	}
	var late, written mir.RegSet
	for _, o := range in.Operands {
		if problem := v.placeProblem(o); problem != "" {
			return problem
		}
		switch {
		case o.Role == mir.Reads && o.Is(mir.Late):
			late |= o.Reg.Set()
		case o.Role == mir.Writes && written.Has(o.Reg):
			return "has two results in one register"
		case o.Role == mir.Writes:
			written |= o.Reg.Set()
		}
	}
	if late&(written|in.Clobbers) != 0 || late&^in.Live != 0 {
		return "overwrites a late operand"
	}
	for at := range location(mir.MaxRegs) {
		if !(in.Live &^ in.Clobbers).Has(mir.Reg(at)) {
			delete(v.content, at)
		}
	}
	v.collect(v.roots[in])
	return v.write(in)
}

func (v *verifier) placeProblem(o mir.Operand) string {
	switch {
	case o.Value == mir.NoValue:
	case o.Reg == mir.NoReg && o.Constraint != mir.Anywhere:
		return "has an operand in no register"
	case o.Reg != mir.NoReg && !(v.a.members[v.f.ClassOf(o.Value)] & v.f.Used).Has(o.Reg):
		return "has an operand in a register that is of the wrong class, or not said to be used"
	case o.Role != mir.Reads || o.Reg == mir.NoReg && v.f.IsConstant(o.Value):
	case !slices.Contains(v.content[v.locationOf(o)], o.Value):
		return "reads a place that may not hold its operand"
	}
	return ""
}

// collect forgets the slots that a safepoint does not keep, and the pointers in the registers that it does not.
func (v *verifier) collect(kept *roots) {
	if kept == nil {
		return
	}
	for at, values := range v.content {
		switch {
		case at >= mir.MaxRegs && !kept.slots[at]:
			delete(v.content, at)
		case at < mir.MaxRegs && !kept.pointers.Has(mir.Reg(at)):
			mayPoint := func(value mir.Value) bool { return v.f.Values[value].Type.IsWord() }
			v.content[at] = slices.DeleteFunc(slices.Clone(values), mayPoint)
		}
	}
}

func (v *verifier) write(in *mir.Instr) (problem string) {
	for i, o := range in.Operands {
		switch o.Role {
		case mir.Writes:
			v.content[v.locationOf(o)] = []mir.Value{o.Value}
		case mir.Scratch:
			isShared := func(other mir.Operand) bool { return other.Reg == o.Reg }
			others := slices.Concat(in.Operands[:i], in.Operands[i+1:])
			if in.Clobbers.Has(o.Reg) || slices.ContainsFunc(others, isShared) {
				return "shares a scratch register"
			}
			delete(v.content, v.locationOf(o))
		}
	}
	return ""
}

func (v *verifier) runMove(in *mir.Instr) (problem string) {
	to, from := in.Operands[0], in.Operands[1]
	values := v.content[v.locationOf(from)]
	switch {
	case to.Reg == mir.NoReg && from.Reg == mir.NoReg:
		return "moves from memory to memory"
	case v.locationOf(to) == nowhere:
		return "stores a value that has no slot"
	case to.Reg == mir.NoReg && v.f.Slots[v.f.Values[to.Value].Slot].Size < slotSize(in.Type):
		return "stores to a slot that is too small"
	case v.a.kept.Has(to.Reg) && !v.f.Used.Has(to.Reg):
		return "changes a register that is not saved"
	case from.Reg == mir.NoReg && v.f.IsConstant(from.Value):
		values = []mir.Value{from.Value}
	}
	v.content[v.locationOf(to)] = slices.DeleteFunc(slices.Clone(values), func(value mir.Value) bool {
		t := v.f.Values[value].Type
		return mir.ClassOf(t) != mir.ClassOf(in.Type) || !t.IsInteger() && t.Size() > in.Type.Size()
	})
	return ""
}

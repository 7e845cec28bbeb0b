package regalloc

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
)

func (a *Allocator) needSlot(v mir.Value) {
	if !a.values[v].needsSlot {
		a.values[v].needsSlot = true
		a.spilled = append(a.spilled, v)
	}
}

// noteStore says that a value is stored where it leaves its register, so often.
func (a *Allocator) noteStore(v mir.Value, weight float32) {
	a.needSlot(v)
	a.values[v].storeWeight += weight
}

// placeStores replaces the stores of a value by one after its definition, where that runs less often than they do together.
func (a *Allocator) placeStores() {
	isAnyMoved := false
	for _, v := range a.spilled {
		if state := &a.values[v]; state.storeWeight > a.f.Values[v].Block.Weight {
			state.isStoredAtDef, isAnyMoved = true, true
		}
	}
	if !isAnyMoved {
		return
	}
	for _, b := range a.f.Blocks {
		start := len(a.code)
		for _, h := range a.blocks[b.Index].entry {
			if a.f.Values[h.value].Block == b {
				a.storeIfAtDef(h.value, h.reg)
			}
		}
		for _, in := range b.Instrs {
			a.copyWithStores(in)
		}
		b.Instrs = a.codeFrom(start)
	}
}

func (a *Allocator) copyWithStores(in *mir.Instr) {
	if in.Op == mir.Move {
		to := in.Operands[0]
		isStore := to.Reg == mir.NoReg && int(to.Value) < len(a.values)
		if !isStore || !a.values[to.Value].isStoredAtDef {
			a.code = append(a.code, in)
		}
		return
	}
	a.code = append(a.code, in)
	for _, o := range in.Operands {
		if o.Role == mir.Writes {
			a.storeIfAtDef(o.Value, o.Reg)
		}
	}
}

func (a *Allocator) storeIfAtDef(v mir.Value, r mir.Reg) {
	if a.values[v].isStoredAtDef {
		a.code = append(a.code, newMove(a.f, place{v, mir.NoReg}, place{v, r}))
	}
}

// A slotAssigner lets values whose lives do not overlap share a slot. A phi shares with its arguments first, which saves the copies.
type slotAssigner struct {
	f *mir.Func
	// groupOf has for each value 1 plus the index of its group, or 0 if it needs no slot.
	groupOf []int32
	groups  []group
	// open has the groups that got the latest slots, which others may still join.
	open  []int32
	joins []join
}

// A group is some values that share a slot.
type group struct {
	life spans
	size int32
	// parent is 1 plus the index of the group that took this one in, or 0.
	parent int32
	slot   mir.Slot
}

type join struct {
	phi, arg mir.Value
	weight   float32
}

// longestLife bounds the spans of a group that takes in another, since that reads them all.
const longestLife = 1024

func (s *slotAssigner) assign(f *mir.Func, live *liveness, values []mir.Value) {
	if len(values) == 0 {
		return
	}
	s.f = f
	s.groupOf = mir.Cleared(s.groupOf, len(f.Values))
	s.groups = slices.Grow(s.groups[:0], len(values))[:len(values)]
	for i, v := range values {
		s.groups[i] = group{life: append(s.groups[i].life[:0], live.lifeOf(v)...), size: slotSize(f.Values[v].Type)}
		s.groupOf[v] = int32(i + 1)
	}
	s.joinPhis()
	s.open = s.open[:0]
	for _, v := range values {
		if s.groups[s.rootOf(v)].slot == mir.NoSlot {
			s.findSlot(s.rootOf(v))
		}
		f.Values[v].Slot = s.groups[s.rootOf(v)].slot
	}
}

func (s *slotAssigner) rootOf(v mir.Value) int32 {
	for s.groups[s.groupOf[v]-1].parent != 0 {
		s.groupOf[v] = s.groups[s.groupOf[v]-1].parent
	}
	return s.groupOf[v] - 1
}

func (s *slotAssigner) joinPhis() {
	s.joins = s.joins[:0]
	for _, b := range s.f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				if s.groupOf[phi.Value] != 0 && s.groupOf[arg] != 0 {
					s.joins = append(s.joins, join{phi.Value, arg, b.Preds[i].Weight})
				}
			}
		}
	}
	slices.SortStableFunc(s.joins, func(x, y join) int { return cmp.Compare(y.weight, x.weight) })
	for _, j := range s.joins {
		into := s.rootOf(j.phi)
		from := s.rootOf(j.arg)
		if len(s.groups[into].life) < len(s.groups[from].life) {
			into, from = from, into
		}
		if into != from {
			s.tryToMerge(into, from)
		}
	}
}

func (s *slotAssigner) tryToMerge(intoIndex, fromIndex int32) bool {
	into, from := &s.groups[intoIndex], &s.groups[fromIndex]
	if into.size != from.size || len(into.life) > longestLife || into.life.overlaps(from.life) {
		return false
	}
	into.life = into.life.merged(from.life)
	from.parent = intoIndex + 1
	return true
}

func (s *slotAssigner) findSlot(index int32) {
	const searched = 16
	for _, other := range s.open[max(len(s.open)-searched, 0):] {
		if s.tryToMerge(other, index) {
			return
		}
	}
	s.groups[index].slot = s.f.NewSlot(s.groups[index].size)
	s.open = append(s.open, index)
}

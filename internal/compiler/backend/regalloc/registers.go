package regalloc

import "github.com/vitro/vitro/internal/compiler/backend/mir"

// A registerFile says which value each register holds. A value is in at most one. A live value that is in none is in its slot.
type registerFile struct {
	holder [mir.MaxRegs]mir.Value
	// place has the register of each value, or NoReg.
	place    []mir.Reg
	occupied mir.RegSet
	// stored has the registers whose values are in their slots as well, or are constants.
	stored mir.RegSet
}

// A holding is one register's part in that.
type holding struct {
	value    mir.Value
	reg      mir.Reg
	isStored bool
}

// holdingOf returns where a live value is, in some state.
func holdingOf(v mir.Value, state []holding) holding {
	for _, h := range state {
		if h.value == v {
			return h
		}
	}
	return holding{v, mir.NoReg, true}
}

func regsOf(state []holding) (set mir.RegSet) {
	for _, h := range state {
		set |= h.reg.Set()
	}
	return set
}

func (rf *registerFile) reset(values int) {
	rf.occupied, rf.stored = 0, 0
	rf.place = rf.place[:0]
	for range values {
		rf.place = append(rf.place, mir.NoReg)
	}
}

// hold puts a value in a register that is free.
func (rf *registerFile) hold(h holding) {
	rf.holder[h.reg], rf.place[h.value] = h.value, h.reg
	rf.occupied |= h.reg.Set()
	if h.isStored {
		rf.stored |= h.reg.Set()
	}
}

// releaseAll frees those of some registers that are not free.
func (rf *registerFile) releaseAll(set mir.RegSet) {
	for r := range (set & rf.occupied).All {
		rf.place[rf.holder[r]] = mir.NoReg
	}
	rf.occupied &^= set
	rf.stored &^= set
}

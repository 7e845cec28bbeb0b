package importer

import "github.com/vitro/vitro/internal/format/il"

// A variableSet has a bit for each of the first arguments and locals, counted together. It holds all the others.
type variableSet uint64

func setOf(variable int) variableSet { return 1 << variable }

func (s variableSet) has(variable int) bool { return setOf(variable) == 0 || s&setOf(variable) != 0 }

// liveAt returns the variables that the code from an offset on may read before it assigns them. Any handler may run at any time.
func (r *reader) liveAt(offset, argCount int) (live variableSet) {
	const all = ^variableSet(0)
	type path struct {
		offset     int
		unassigned variableSet
	}
	work := []path{{offset, all}}
	for _, clause := range r.body.Clauses {
		work = append(work, path{clause.Handler.Start, all})
		if clause.Kind == il.ClauseFilter {
			work = append(work, path{clause.FilterStart, all})
		}
	}
	followed := make([]variableSet, len(r.body.Code))
	for len(work) > 0 {
		p := work[len(work)-1]
		work = work[:len(work)-1]
		if p.offset >= len(followed) || p.unassigned&^followed[p.offset] == 0 {
			continue
		}
		followed[p.offset] |= p.unassigned
		in := r.decode(p.offset)
		switch in.Op {
		case il.Ldarg, il.Ldarga:
			live |= p.unassigned & setOf(int(in.Int()))
		case il.Ldloc, il.Ldloca:
			live |= p.unassigned & setOf(argCount+int(in.Int()))
		case il.Starg:
			p.unassigned &^= setOf(int(in.Int()))
		case il.Stloc:
			p.unassigned &^= setOf(argCount + int(in.Int()))
		}
		if in.Op.Operand().IsBranch() {
			work = append(work, path{in.Target(), p.unassigned})
		}
		for i := range in.SwitchLen() {
			work = append(work, path{in.SwitchTarget(i), p.unassigned})
		}
		if in.Op.Flow().FallsThrough() {
			work = append(work, path{in.Next, p.unassigned})
		}
	}
	return live
}

package link

import (
	"iter"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Profile is the memory that a method's quick code counts in. The code may still be running, and its threads race, so
// nothing that is read here is more than a hint.
type Profile struct {
	start  mem.Addr
	tables code.Tables
}

// probesAt yields the memory of an instruction's probes.
func (p Profile) probesAt(offset, size int) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for at := range p.tables.ProbesAt(int32(offset)) {
			if !yield(mem.Slice[uint32](p.start.Add(mem.Offset(at)), size/4)) {
				return
			}
		}
	}
}

// Branch returns how often the condition at an IL offset has held, and how often it was tested.
func (p Profile) Branch(offset int) (taken, total int) {
	for counts := range p.probesAt(offset, ir.BranchProbeSize) {
		fails, holds := int(counts[0]), int(counts[1])
		taken += holds
		total += holds + fails
	}
	return taken, total
}

// Samples returns the MethodTables or function pointers that the call at an IL offset has seen lately. Only their low halves are
// stored, which is enough since they lie near the profile.
func (p Profile) Samples(offset int) (all []mem.Addr) {
	for words := range p.probesAt(offset, ir.SampleProbeSize) {
		for _, low := range words[1:] {
			if low != 0 {
				all = append(all, p.start.Add(mem.Offset(int32(low-uint32(p.start)))))
			}
		}
	}
	return all
}

package link

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Profile is the memory that a method's quick code counts in. The code may still be running, and its threads race, so
// nothing that is read here is more than a hint.
type Profile struct {
	start  mem.Addr
	probes []ir.Probe
	sort   sync.Once
}

func byOffset(a, b ir.Probe) int { return cmp.Compare(a.Offset, b.Offset) }

// sorted copies the probes, which other runtimes may share.
func (p *Profile) sorted() []ir.Probe {
	p.sort.Do(func() { p.probes = slices.SortedFunc(slices.Values(p.probes), byOffset) })
	return p.probes
}

// probesAt yields the memory of an instruction's probes. One in a finally block has several.
func (p *Profile) probesAt(offset, size int) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		first, _ := slices.BinarySearchFunc(p.sorted(), ir.Probe{Offset: int32(offset)}, byOffset)
		for _, probe := range p.sorted()[first:] {
			if int(probe.Offset) != offset || !yield(mem.Slice[uint32](p.start.Add(mem.Offset(probe.At)), size/4)) {
				return
			}
		}
	}
}

// Branch returns how often the condition at an IL offset has held, and how often it was tested.
func (p *Profile) Branch(offset int) (taken, total int) {
	for counts := range p.probesAt(offset, ir.BranchProbeSize) {
		fails, holds := int(counts[0]), int(counts[1])
		taken += holds
		total += holds + fails
	}
	return taken, total
}

// Samples returns the MethodTables or function pointers that the call at an IL offset has seen lately. Only their low halves are
// stored, which is enough since they lie near the profile.
func (p *Profile) Samples(offset int) (all []mem.Addr) {
	for words := range p.probesAt(offset, ir.SampleProbeSize) {
		for _, low := range words[1:] {
			if low != 0 {
				all = append(all, p.start.Add(mem.Offset(int32(low-uint32(p.start)))))
			}
		}
	}
	return all
}

package feedback

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A Profile is a copy of what a method's quick code has seen. Its probes are sorted by offset, and each has seen something.
type Profile []Probe

// A Probe is what one IL instruction has seen.
type Probe struct {
	Offset int32
	// Counts says how often the instruction went each way.
	Counts []uint32
	// Samples has its latest types or call targets. One that code must not name is nil.
	Samples []ir.Entity
}

// enough is how many counts or samples make a probe worth believing.
const enough = 16

// weight returns how many counts and samples there are.
func (p *Probe) weight() int {
	total := len(p.Samples)
	for _, count := range p.Counts {
		total += int(count)
	}
	return total
}

func (p Profile) search(offset int32) (index int, isFound bool) {
	return slices.BinarySearchFunc(p, offset, func(probe Probe, offset int32) int { return cmp.Compare(probe.Offset, offset) })
}

// At returns the probe of an instruction, or nil.
func (p Profile) At(offset int32) *Probe {
	if index, ok := p.search(offset); ok {
		return &p[index]
	}
	return nil
}

// Add returns the profile with one more probe, whose offset is not below the last one's. Those of one instruction are summed.
func (p Profile) Add(probe Probe) Profile {
	if probe.weight() == 0 {
		return p
	}
	if len(p) == 0 || p[len(p)-1].Offset != probe.Offset {
		return append(p, probe)
	}
	last := &p[len(p)-1]
	last.Samples = append(last.Samples, probe.Samples...)
	for way, count := range probe.Counts {
		if way == len(last.Counts) {
			last.Counts = append(last.Counts, 0)
		}
		last.Counts[way] += count
	}
	return p
}

// Over returns the profile with the probes of an older one, where those have seen more and its own too little.
func (p Profile) Over(older Profile) Profile {
	for _, probe := range older {
		switch index, isFound := p.search(probe.Offset); {
		case !isFound:
			p = slices.Insert(p, index, probe)
		case p[index].weight() < min(enough, probe.weight()):
			p[index] = probe
		}
	}
	return p
}

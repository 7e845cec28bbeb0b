package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Profile is what a method's quick code has seen so far, by IL offset.
type Profile interface {
	// Branch returns how often a branch was taken, and how often it was reached.
	Branch(offset int) (taken, total int)
	// Cases returns how often a switch has gone to each case, and then to none. It may be empty.
	Cases(offset int) []uint32
	// Types and Targets return the last few samples. One that cannot be used is nil.
	Types(offset int) []*types.Type
	Targets(offset int) []ir.Entity
}

// A profiler makes quick code count its calls, loops and branches, and sample the targets of its indirect calls. For
// optimized code it reads what those probes saw.
type profiler struct {
	method *types.Method
	b      *irgen.Builder
	il     *reader
	// isCounting is set for quick code. profile is nil unless the method has run as that, and the IR is for the optimizer.
	isCounting bool
	profile    Profile
}

func (p *profiler) countCall() {
	if p.isCounting {
		p.b.About(ir.OpCountCall, ir.Void, ir.SymCounter, p.method)
	}
}

// countLoop counts a loop at which optimized code could take over the frame. It cannot inside a handler.
func (p *profiler) countLoop(offset int) {
	if p.isCounting && p.il.enclosingHandler(offset) < 0 {
		p.b.About(ir.OpCountLoop, ir.Void, ir.SymCounter, p.method).Int = int64(offset)
	}
}

// probe gives the current instruction room in the profile.
func (p *profiler) probe(op ir.Op, size int32, v *ir.Value) {
	p.b.About(op, ir.Void, ir.SymProfile, p.method, v).Int = int64(p.b.F.ProfileSize)
	probe := ir.Probe{Offset: p.b.Pos.Offset, At: p.b.F.ProfileSize}
	if op != ir.OpSample {
		probe.Counters = size / 4
	}
	p.b.F.Probes = append(p.b.F.Probes, probe)
	p.b.F.ProfileSize += size
}

// endWithBranch ends the block with the OpIf of an IL branch.
func (p *profiler) endWithBranch(condition *ir.Value) {
	const fewest = 4
	if p.isCounting {
		p.probe(ir.OpCountBranch, ir.BranchProbeSize, condition)
	}
	branch := p.b.End(ir.OpIf, condition)
	if p.profile == nil {
		return
	}
	if taken, total := p.profile.Branch(int(p.b.Pos.Offset)); total >= fewest {
		branch.SetChance((float64(taken) + 0.25) / (float64(total) + 0.5))
	}
}

// countCase counts the way that a switch goes, in quick code. For optimized code it returns the counts, or nil.
func (p *profiler) countCase(index *ir.Value, cases int) []uint32 {
	const mostCases = 256
	switch {
	case cases > mostCases:
	case p.isCounting:
		none := p.b.Int32(cases)
		p.probe(ir.OpCountCase, int32(4*(cases+1)), p.b.Op(ir.OpSelect, ir.I32, p.b.Compare(ir.LtU, index, none), index, none))
	case p.profile != nil:
		if counts := p.profile.Cases(int(p.b.Pos.Offset)); len(counts) == cases+1 {
			return slices.Clone(counts)
		}
	}
	return nil
}

func (p *profiler) mayGuess() bool { return p.profile != nil && !p.il.prefixes.isTail && !p.b.IsCold }

// sampleType samples an object's type in quick code. For optimized code it returns the samples.
func (p *profiler) sampleType(object *ir.Value) []*types.Type {
	if p.isCounting {
		p.probe(ir.OpSample, ir.SampleProbeSize, p.b.MethodTable(object))
	} else if p.mayGuess() {
		return p.profile.Types(int(p.b.Pos.Offset))
	}
	return nil
}

// sampleTarget is sampleType for a function pointer.
func (p *profiler) sampleTarget(pointer func() *ir.Value) []ir.Entity {
	if p.isCounting {
		p.probe(ir.OpSample, ir.SampleProbeSize, pointer())
	} else if p.mayGuess() {
		return p.profile.Targets(int(p.b.Pos.Offset))
	}
	return nil
}

package engine

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/feedback"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// answer is the one place where the compiler's questions about a run are answered. It serves both to compile and to test stored code.
func answer(rt *vm.Runtime, question feedback.Question, subject ir.Entity) feedback.Answer {
	switch question {
	case feedback.IsInitialized:
		return feedback.Answer{Is: rt.Initializers.HasRun(subject.(*types.Type))}
	case feedback.StaticBytes:
		field := subject.(*types.Field)
		return feedback.Answer{Bytes: string(rt.Statics.Cell(field).Bytes(field.Type().Size()))}
	case feedback.StaticClass:
		return feedback.Answer{Class: rt.Statics.ClassOf(subject.(*types.Field))}
	case feedback.IsBound:
		return feedback.Answer{Is: rt.Natives.For(subject.(*types.Method)) != nil}
	case feedback.IsLoaded:
		return feedback.Answer{Is: true}
	}
	panic("unknown question")
}

// A recorder implements [importer.Facts] for one compilation, and lists all that it has told the compiler. It has no runtime to look at,
// so it can tell nothing that [answer] could not test later.
type recorder struct {
	answer    func(feedback.Question, ir.Entity) feedback.Answer
	profileOf func(*types.Method) feedback.Profile

	facts    []feedback.Fact
	isListed map[feedback.Fact]bool
	profiles []*profile
	byMethod map[*types.Method]*profile
	// sources has the assemblies whose IL the compiler has read, but for CoreLib.
	sources []*types.Assembly
	// isTransient says that the code has IL in it that the runtime wrote for this run.
	isTransient bool
}

func (r *recorder) ask(question feedback.Question, subject ir.Entity) feedback.Answer {
	fact := feedback.Fact{Question: question, Subject: subject, Answer: r.answer(question, subject)}
	// Code for a type that is not initialized yet is right afterwards too.
	isReliedOn := question != feedback.IsInitialized || fact.Answer.Is
	if isReliedOn && !r.isListed[fact] {
		if r.isListed == nil {
			r.isListed = map[feedback.Fact]bool{}
		}
		r.isListed[fact] = true
		r.facts = append(r.facts, fact)
	}
	return fact.Answer
}

func (r *recorder) IsInitialized(t *types.Type) bool { return r.ask(feedback.IsInitialized, t).Is }

func (r *recorder) StaticBytes(f *types.Field) []byte {
	return []byte(r.ask(feedback.StaticBytes, f).Bytes)
}

func (r *recorder) StaticClass(f *types.Field) *types.Type {
	return r.ask(feedback.StaticClass, f).Class
}

// noteBody is told of each method whose body the compiler asks for. The class library's are the same in every run.
func (r *recorder) noteBody(m *types.Method, isBound bool) {
	r.isTransient = r.isTransient || m.HasGivenBody()
	if a := m.Assembly(); !a.IsCoreLib() && !slices.Contains(r.sources, a) {
		r.sources = append(r.sources, a)
	}
	if isBound && !m.Assembly().IsFramework() {
		r.ask(feedback.IsBound, m)
	}
}

func (r *recorder) ProfileOf(m *types.Method) importer.Profile {
	if known := r.byMethod[m]; known != nil {
		return known
	}
	probes := r.profileOf(m)
	if probes == nil {
		return nil
	}
	if r.byMethod == nil {
		r.byMethod = map[*types.Method]*profile{}
	}
	p := &profile{method: m, probes: probes, isRead: map[int32]bool{}}
	r.byMethod[m] = p
	r.profiles = append(r.profiles, p)
	return p
}

// suitsAnyRun reports whether the compiler has learned nothing.
func (r *recorder) suitsAnyRun() bool { return !r.isTransient && len(r.facts)+len(r.profiles) == 0 }

// basis lists what the code relies on. An inlined method may leave no trace in it, and still must not run before its assembly is loaded.
func (r *recorder) basis() feedback.Basis {
	for _, a := range r.sources {
		r.ask(feedback.IsLoaded, a.Global())
	}
	return feedback.Basis{Facts: r.facts, Predictions: r.predictions()}
}

// predictions returns those of the probes that the compiler has read.
func (r *recorder) predictions() (all []feedback.Prediction) {
	for _, p := range r.profiles {
		for _, probe := range p.probes {
			if !p.isRead[probe.Offset] {
				continue
			}
			if prediction, ok := probe.Predict(p.method); ok {
				all = append(all, prediction)
			}
		}
	}
	return all
}

// A profile implements [importer.Profile].
type profile struct {
	method *types.Method
	probes feedback.Profile
	isRead map[int32]bool
}

// read returns an empty probe for an instruction that has seen nothing.
func (p *profile) read(offset int) feedback.Probe {
	probe := p.probes.At(int32(offset))
	if probe == nil {
		return feedback.Probe{}
	}
	p.isRead[probe.Offset] = true
	return *probe
}

func (p *profile) Branch(offset int) (taken, total int) {
	counts := p.read(offset).Counts
	if len(counts) < 2 {
		return 0, 0
	}
	return int(counts[1]), int(counts[0]) + int(counts[1])
}

func (p *profile) Cases(offset int) []uint32 { return p.read(offset).Counts }

func (p *profile) Types(offset int) (all []*types.Type) {
	for _, sample := range p.read(offset).Samples {
		class, _ := sample.(*types.Type)
		all = append(all, class)
	}
	return all
}

func (p *profile) Targets(offset int) []ir.Entity { return p.read(offset).Samples }

package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/runtime/engine/native"
)

// A Sample is a stack that was found using the processor some times. It is innermost first.
type Sample struct {
	Stack []Location
	Count int
}

// The functions that stand for time in Go.
var (
	compiling  = &Function{Name: "[compiler]"}
	allocating = &Function{Name: "[collector]"}
	throwing   = &Function{Name: "[exceptions]"}
	serving    = &Function{Name: "[runtime]"}
	elsewhere  = &Function{Name: "[optimizer and other background work]"}
)

func functionOf(helper abi.Helper) *Function {
	switch helper {
	case abi.HelperLink, abi.HelperHotLoop, abi.HelperHotMethod:
		return compiling
	case abi.HelperAllocObject, abi.HelperAllocArray, abi.HelperAllocMulti:
		return allocating
	case abi.HelperThrow, abi.HelperRethrow, abi.HelperResume, abi.HelperRaise, abi.HelperFault:
		return throwing
	}
	return serving
}

// sampling holds the samples that threads have claimed.
type sampling struct {
	isOn    bool
	mu      sync.Mutex
	claimed []Sample
}

// StartSampling must come before the first thread. Only one engine of a process may sample.
func (e *Engine) StartSampling(period time.Duration) error {
	e.sampling.isOn, e.rt.KeepsEmittedCode = true, true
	return native.StartSampling(period)
}

// serveSampled is serve that gives the time in Go to the managed stack which asked for it.
func (s *server) serveSampled(request abi.Request) abi.Continuation {
	before := native.SamplesInGo()
	next := s.serve(request)
	if native.SamplesInGo() == before {
		return next
	}
	sample := Sample{[]Location{{Function: functionOf(request.Helper())}}, native.ClaimSamples(before)}
	if sample.Count == 0 {
		return next
	}
	const deepest = 512
	for i := range slices.Backward(s.t.Activations) {
		for f := range s.physicalFrames(&s.t.Activations[i]) {
			sample.Stack = append(sample.Stack, s.locationsAt(f.pc)...)
			if len(sample.Stack) > deepest {
				break
			}
		}
	}
	s.sampling.mu.Lock()
	defer s.sampling.mu.Unlock()
	s.sampling.claimed = append(s.sampling.claimed, sample)
	return next
}

// locationsAt takes a return address.
func (e *Engine) locationsAt(pc mem.Addr) []Location {
	l := e.linked.find(pc)
	if l == nil {
		return nil
	}
	e.paths.mu.Lock()
	defer e.paths.mu.Unlock()
	return e.paths.locations(pc, l.siteOf(pc).Pos)
}

// StopSampling returns the samples.
func (e *Engine) StopSampling() ([]Sample, error) {
	taken, unclaimed, err := native.StopSampling()
	e.sampling.mu.Lock()
	defer e.sampling.mu.Unlock()
	all := slices.Clone(e.sampling.claimed)
	for _, claimed := range all {
		unclaimed -= claimed.Count
	}
	for _, t := range taken {
		stack := slices.Clone(e.locationsAt(t.PC + 1))
		if l := e.linked.find(t.PC + 1); l == nil || amd64.IsFrameless(t.PC, l.start) {
			stack = append(stack, e.locationsAt(t.Top)...)
		}
		for _, pc := range t.Callers {
			stack = append(stack, e.locationsAt(pc)...)
		}
		if len(stack) == 0 {
			stack = []Location{{Function: serving}}
		}
		all = append(all, Sample{stack, 1})
	}
	if unclaimed > 0 {
		all = append(all, Sample{[]Location{{Function: elsewhere}}, unclaimed})
	}
	return all, err
}

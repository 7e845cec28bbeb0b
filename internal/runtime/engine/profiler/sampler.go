package profiler

import (
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/runtime/vm"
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

// A Sampler finds where a runtime spends its time. A process can have only one.
type Sampler struct {
	code      *link.CodeMap
	locations locations

	mu sync.Mutex
	// claimed has the samples of Go code that ran for a managed thread.
	claimed []Sample
	// settled has those of generated code that have their names.
	settled   []Sample
	isStopped bool
}

// StartSampler samples once in each period of processor time.
func StartSampler(code *link.CodeMap, period time.Duration) (*Sampler, error) {
	return &Sampler{code: code}, native.StartSampling(period)
}

// Claim gives the stack of a thread the samples that were taken while Go served its request. The count of [native.SamplesInGo] is
// from before that.
func (s *Sampler) Claim(t *vm.Thread, request abi.Request, before uint32) {
	const maxDepth = 512
	count := native.ClaimSamples(before)
	if count == 0 {
		return
	}
	stack := []Location{{Function: functionOf(request.Helper())}}
	for f := range unwind.AllFrames(s.code, t) {
		stack = append(stack, s.locations.at(f)...)
		if len(stack) > maxDepth {
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.claimed = append(s.claimed, Sample{stack, count})
}

// Settle names the samples so far, which frees their memory. It must come before any code is unloaded.
func (s *Sampler) Settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isStopped {
		return
	}
	for _, raw := range native.TakeSamples() {
		s.settled = append(s.settled, Sample{s.stackOf(raw), 1})
	}
	s.locations.forgetAddresses()
}

// Stop returns the samples.
func (s *Sampler) Stop() ([]Sample, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isStopped = true
	taken, unclaimed, err := native.StopSampling()
	all := slices.Concat(s.claimed, s.settled)
	for _, claimed := range s.claimed {
		unclaimed -= claimed.Count
	}
	for _, raw := range taken {
		all = append(all, Sample{s.stackOf(raw), 1})
	}
	if unclaimed > 0 {
		all = append(all, Sample{[]Location{{Function: elsewhere}}, unclaimed})
	}
	return all, err
}

// Describe gives their stacks to samples of one runtime's code. No code may be unloaded meanwhile.
func Describe(code *link.CodeMap, taken []native.Sample) (all []Sample) {
	s := &Sampler{code: code}
	for _, raw := range taken {
		all = append(all, Sample{s.stackOf(raw), 1})
	}
	return all
}

func (s *Sampler) stackOf(raw native.Sample) []Location {
	// Code is looked up by return addresses, which lie after their instructions.
	stack := slices.Clone(s.locationsAt(raw.PC + 1))
	if c := s.code.Find(raw.PC + 1); c == nil || amd64.IsFrameless(raw.PC, c.Start()) {
		stack = append(stack, s.locationsAt(raw.Top)...)
	}
	for _, pc := range raw.Callers {
		stack = append(stack, s.locationsAt(pc)...)
	}
	if len(stack) == 0 {
		return []Location{{Function: serving}}
	}
	return stack
}

func (s *Sampler) locationsAt(pc mem.Addr) []Location {
	f := unwind.At(s.code, pc)
	if f.Code == nil {
		return nil
	}
	return s.locations.at(f)
}

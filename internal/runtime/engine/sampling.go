package engine

import (
	"errors"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
)

// sampling is held while a sampler starts or stops, since a process has only one timer.
var sampling sync.Mutex

// AttachSampler is StartSampler for a runtime that may be running already. A sample of quick code that several instantiations share
// then counts for the first of them.
func (e *Engine) AttachSampler(period time.Duration) (*profiler.Sampler, error) {
	sampling.Lock()
	defer sampling.Unlock()
	switch {
	case e.config.Interprets():
		return nil, ErrInterpreted
	case e.sampler.Load() != nil:
		return nil, errors.New("a profile is already under way")
	}
	sampler, err := profiler.StartSampler(&e.linker.Map, period)
	if err != nil {
		return nil, err
	}
	e.sampler.Store(sampler)
	return sampler, nil
}

// DetachSampler stops the sampler, returns its samples, and lets another start.
func (e *Engine) DetachSampler() ([]profiler.Sample, error) {
	sampling.Lock()
	defer sampling.Unlock()
	defer e.sampler.Store(nil)
	return e.sampler.Load().Stop()
}

func (s *server) claimSamples(request abi.Request, before uint32) {
	if sampler := s.sampler.Load(); sampler != nil {
		sampler.Claim(s.thread, request, before)
	}
}

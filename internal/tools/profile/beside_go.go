package profile

import (
	"bytes"
	"errors"
	"io"
	gopprof "runtime/pprof"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/runtime/engine/native"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
)

// describeEvery is how long a sample may wait for its names. Its code may be gone if that is much longer.
const describeEvery = 20 * time.Millisecond

// A Describer finds the runtimes of some samples. It calls keep while their methods may be read, and counts those that have none.
type Describer func(taken []native.Sample, keep func([]profiler.Sample)) (lost int)

// A Recording is Go's own CPU profile, with stacks for generated code. Go can name no code that it did not link, unless it has cgo.
type Recording struct {
	describe    Describer
	stopSharing func() error
	ofGo        bytes.Buffer
	managed     Profile
	// Closing stop ends the goroutine that describes samples, which then closes stopped.
	stop, stopped chan struct{}
}

// gone stands for the code of runtimes that were closed before their samples had names.
var gone = []profiler.Location{{Function: &profiler.Function{Name: "[runtimes that have ended]"}}}

// Record starts Go's profiler, and so fails if that is in use.
func Record(describe Describer) (_ *Recording, err error) {
	r := &Recording{describe: describe, managed: Profile{unit: Nanoseconds}, stop: make(chan struct{}), stopped: make(chan struct{})}
	if err := gopprof.StartCPUProfile(&r.ofGo); err != nil {
		return nil, err
	}
	r.stopSharing, err = native.ShareSampling()
	if err != nil {
		gopprof.StopCPUProfile()
		return nil, err
	}
	go r.describeUntilStopped()
	return r, nil
}

func (r *Recording) describeUntilStopped() {
	defer close(r.stopped)
	ticker := time.NewTicker(describeEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			r.describeNew()
		case <-r.stop:
			return
		}
	}
}

func (r *Recording) describeNew() {
	taken := native.TakeSamples()
	if len(taken) == 0 {
		return
	}
	if lost := r.describe(taken, r.keep); lost > 0 {
		r.keep([]profiler.Sample{{Stack: gone, Count: lost}})
	}
}

// keep finds the lines at once, since the assemblies may not last.
func (r *Recording) keep(all []profiler.Sample) {
	for _, s := range all {
		for _, l := range s.Stack {
			r.managed.placeOf(l)
		}
		r.managed.samples = append(r.managed.samples, sample{stack: s.Stack, Cost: Cost{Count: int64(s.Count)}})
	}
}

// Stop writes the profile.
func (r *Recording) Stop(w io.Writer) error {
	close(r.stop)
	<-r.stopped
	stopErr := r.stopSharing()
	r.describeNew()
	gopprof.StopCPUProfile()
	ofGo, err := pprof.Parse(&r.ofGo)
	if err != nil {
		return errors.Join(stopErr, err)
	}
	for i := range r.managed.samples {
		s := &r.managed.samples[i]
		s.Amount = s.Count * ofGo.Period
	}
	managed := r.managed.toPprof("managed code")
	managed.PeriodType = ofGo.PeriodType
	whole, err := pprof.Merge([]*pprof.Profile{ofGo, managed})
	if err != nil {
		return errors.Join(stopErr, err)
	}
	return errors.Join(stopErr, whole.Write(w))
}

package native

import (
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
)

// The system signals whichever thread is using the processor. If that is in generated code, or in C that such code
// has called, the handler copies its chain of frames. If not, it only counts against the thread, for Go to claim.
// There is one sampler, which takes SIGPROF from Go.

// The layout of a sample, in words: how many return addresses it has, the word on top of the stack, the instruction, and
// those addresses.
const (
	sampleWords  = 512
	sampleSize   = sampleWords * mem.WordSize
	sampleHeader = 3
	mostSamples  = 1 << 20
	threadSlots  = 1024
)

// What the assembly writes.
var (
	samples     mem.Addr
	sampleCount atomic.Uint32
	inGoCount   atomic.Uint32
	inGo        [threadSlots]atomic.Uint32
)

// StartSampling samples once in each period of processor time, or as often as the system's clock ticks.
func StartSampling(period time.Duration) error {
	region, err := mem.Reserve(mostSamples * sampleSize)
	if err != nil {
		return err
	}
	samples = region.Base
	if err := signals.SetHandler(syscall.SIGPROF, uintptr(sampleHandlerAddress())); err != nil {
		return err
	}
	return signals.SetProfilingTimer(period)
}

// A Sample is a thread in generated code.
type Sample struct {
	// Top is the word on top of the stack, which is the return address of code that has no frame.
	PC, Top mem.Addr
	Callers []mem.Addr
}

// StopSampling returns the samples of generated code, and how many were of other code or found no room.
func StopSampling() (all []Sample, others int, err error) {
	err = signals.SetProfilingTimer(0)
	taken := int(sampleCount.Load())
	for i := range min(taken, mostSamples) {
		words := mem.Slice[mem.Addr](samples.Add(mem.Offset(i*sampleSize)), sampleWords)
		all = append(all, Sample{PC: words[2], Top: words[1], Callers: words[sampleHeader:][:words[0]]})
	}
	return all, int(inGoCount.Load()) + taken - len(all), err
}

// SamplesInGo returns how many samples so far were not of generated code.
func SamplesInGo() uint32 { return inGoCount.Load() }

// ClaimSamples returns how many of those since some count were of the system's thread that calls it.
func ClaimSamples(since uint32) int {
	ofThread := inGo[linux.ThreadID()%threadSlots].Swap(0)
	return int(min(ofThread, inGoCount.Load()-since))
}

package native

import (
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/base/mem"
)

// The system signals whichever thread is using the processor. If that is in generated code, or in C that such code
// has called, the handler copies its chain of frames. If not, it only counts against the thread, for Go to claim.
// There is one sampler. It takes SIGPROF from Go, or shares it with Go's own profiler, which then gets what is not generated code.

// The layout of a sample, in words: its length, which is written last, the word on top of the stack, the instruction, and
// the return addresses.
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
	hasOwnTimer [threadSlots]bool
)

// goProfHandler is Go's handler of SIGPROF.
var goProfHandler mem.Addr

// takenCount is how many samples TakeSamples has returned.
var takenCount int

// resetSamples never unmaps them, since a handler may still be running.
func resetSamples() error {
	takenCount = 0
	sampleCount.Store(0)
	inGoCount.Store(0)
	if samples != 0 {
		return mem.Region{Base: samples, Size: mostSamples * sampleSize}.Discard()
	}
	region, err := mem.Reserve(mostSamples * sampleSize)
	samples = region.Base
	return err
}

// StartSampling samples once in each period of processor time, or as often as the system's clock ticks.
func StartSampling(period time.Duration) error {
	if err := resetSamples(); err != nil {
		return err
	}
	if err := signals.SetHandler(syscall.SIGPROF, uintptr(sampleHandlerAddress())); err != nil {
		return err
	}
	return signals.SetProfilingTimer(period)
}

// ShareSampling takes those samples of Go's profiler, which the caller has started, that are of generated code.
func ShareSampling() (stop func() error, err error) {
	if err := resetSamples(); err != nil {
		return nil, err
	}
	clear(hasOwnTimer[:])
	goProfHandler = mem.Addr(signals.Handler(syscall.SIGPROF))
	stop = func() error { return signals.SetHandler(syscall.SIGPROF, uintptr(goProfHandler)) }
	return stop, signals.SetHandler(syscall.SIGPROF, uintptr(sharingSampleHandlerAddress()))
}

// A Sample is a thread in generated code.
type Sample struct {
	// Top is the word on top of the stack, which is the return address of code that has no frame.
	PC, Top mem.Addr
	Callers []mem.Addr
}

// TakeSamples returns those of generated code since it was last called, and frees their memory.
func TakeSamples() (all []Sample) {
	first := samples.Add(mem.Offset(takenCount * sampleSize))
	for ; takenCount < min(int(sampleCount.Load()), mostSamples); takenCount++ {
		start := samples.Add(mem.Offset(takenCount * sampleSize))
		words := mem.Slice[mem.Addr](start, int(start.Atomic().Load()))
		if len(words) == 0 {
			break
		}
		all = append(all, Sample{PC: words[2], Top: words[1], Callers: slices.Clone(words[sampleHeader:])})
	}
	_ = mem.Region{Base: first, Size: mem.Size(len(all) * sampleSize)}.Discard() // They would only stay resident.
	return all
}

// StopSampling returns the last samples of generated code, and how many were of other code or found no room.
func StopSampling() (all []Sample, others int, err error) {
	err = signals.SetProfilingTimer(0)
	all = TakeSamples()
	return all, int(inGoCount.Load()+sampleCount.Load()) - takenCount, err
}

// SamplesInGo returns how many samples so far were not of generated code.
func SamplesInGo() uint32 { return inGoCount.Load() }

// ClaimSamples returns how many of those since some count were of the system's thread that calls it.
func ClaimSamples(since uint32) int {
	ofThread := inGo[linux.ThreadID()%threadSlots].Swap(0)
	return int(min(ofThread, inGoCount.Load()-since))
}

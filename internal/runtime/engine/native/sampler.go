package native

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// The system signals whichever thread is using the processor. If that is in generated code, the handler copies its chain
// of frames. If not, it only counts against the thread, for Go to claim. There is one sampler, which takes SIGPROF from Go.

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
	var action sigaction
	if err := setAction(unix.SIGPROF, nil, &action); err != nil {
		return err
	}
	samples, action.handler = region.Base, sampleHandlerAddress()
	if err := setAction(unix.SIGPROF, &action, nil); err != nil {
		return err
	}
	interval := unix.NsecToTimeval(period.Nanoseconds())
	_, err = unix.Setitimer(unix.ItimerProf, unix.Itimerval{Interval: interval, Value: interval})
	return err
}

// A Sample is a thread in generated code.
type Sample struct {
	// Top is the word on top of the stack, which is the return address of code that has no frame.
	PC, Top mem.Addr
	Callers []mem.Addr
}

// StopSampling returns the samples of generated code, and how many were of other code or found no room.
func StopSampling() (all []Sample, others int, err error) {
	_, err = unix.Setitimer(unix.ItimerProf, unix.Itimerval{})
	taken := int(sampleCount.Load())
	for i := range min(taken, mostSamples) {
		words := mem.Slice[mem.Addr](samples.Add(i*sampleSize), sampleWords)
		all = append(all, Sample{words[2], words[1], words[sampleHeader:][:words[0]]})
	}
	return all, int(inGoCount.Load()) + taken - len(all), err
}

// SamplesInGo returns how many samples so far were not of generated code.
func SamplesInGo() uint32 { return inGoCount.Load() }

// ClaimSamples returns how many of those since some count were of the system's thread that calls it.
func ClaimSamples(since uint32) int {
	return int(min(inGo[unix.Gettid()%threadSlots].Swap(0), inGoCount.Load()-since))
}

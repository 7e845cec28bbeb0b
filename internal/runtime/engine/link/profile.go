package link

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/feedback"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
)

// profileStart returns the memory that quick code counts in.
func (c *Code) profileStart() mem.Addr { return c.profile.from(c.address()) }

// ClearProfile makes quick code start its counts again.
func (c *Code) ClearProfile() {
	for probe := range c.Tables().Probes {
		clear(c.wordsOf(probe))
	}
}

// wordsOf returns the counters or the samples of a probe.
func (c *Code) wordsOf(probe ir.Probe) []uint32 {
	start := c.profileStart().Add(mem.Offset(probe.At))
	if probe.Counters > 0 {
		return mem.Slice[uint32](start, int(probe.Counters))
	}
	return mem.Slice[uint32](start, 1+ir.Samples)[1:]
}

// ProfileOf copies what a target's quick code has seen. The code may still be running, and its threads race, so nothing in a profile is
// more than a hint.
func (s *Entries) ProfileOf(target calltarget.Target) (profile feedback.Profile) {
	e, ok := s.find(target)
	if !ok {
		return nil
	}
	quick := s.Quick(e)
	if quick == nil {
		return nil
	}
	for probe := range quick.Tables().Probes {
		words := quick.wordsOf(probe)
		switch {
		case slices.Max(words) == 0:
		case probe.Counters > 0:
			profile = profile.Add(feedback.Probe{Offset: probe.Offset, Counts: slices.Clone(words)})
		default:
			profile = profile.Add(feedback.Probe{Offset: probe.Offset, Samples: s.samplesOf(words)})
		}
	}
	return profile
}

// samplesOf takes the low halves of MethodTables or function pointers, which is enough since they lie within the space.
func (s *Entries) samplesOf(words []uint32) []ir.Entity {
	all := make([]ir.Entity, 0, len(words))
	var last uint32
	var sample ir.Entity
	for _, low := range words {
		if low == 0 {
			continue
		}
		if low != last {
			last = low
			sample = s.sampleAt(s.base().After(mem.Size(low - uint32(s.base()))))
		}
		all = append(all, sample)
	}
	return all
}

// sampleAt returns nil for what can be unloaded: code must not come to name that by a guess.
func (s *Entries) sampleAt(address mem.Addr) ir.Entity {
	if e, ok := s.ByFunctionPointer(address); ok && !e.Context().IsCollectible() {
		return e.Target
	}
	if !s.rt.LoaderHeap.Used().Contains(address) || s.rt.LoaderHeap.IsTransient(address) {
		return nil
	}
	if class := s.rt.Handles.TypeFor(vm.TypeHandle(address)); class != nil {
		return class
	}
	return nil
}

package codecache

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/feedback"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A profile only guides the optimizer, which tests each of its guesses. So it has no premise.

func profileKey(key methodKey) methodKey { return key.with(uint64(forProfile)) }

// Profile returns the one that a method had when an earlier run of the program optimized it or inlined it, or nil. It loads no
// assembly: a sample from one that is not loaded is nil.
func (c *Cache) Profile(m *types.Method) (profile feedback.Profile) {
	p, at := c.findInProgram(m, profileKey)
	if at == 0 {
		return nil
	}
	c.Universe.Speculate(func() {
		profile, _ = types.Try(func() feedback.Profile { return p.readProfile(p.readChunk(at, forProfile), m) })
	})
	return profile
}

func (p *pack) readProfile(r reader, m *types.Method) (profile feedback.Profile) {
	if p.readEntity(&r) != m {
		return nil
	}
	for len(r) > 0 {
		probe := feedback.Probe{Offset: int32(r.number())}
		for range r.number() {
			probe.Counts = append(probe.Counts, uint32(r.number()))
		}
		for range r.number() {
			number := entityNumber(r.number())
			sample, _ := types.Try(func() ir.Entity { return p.entityAt(number) })
			probe.Samples = append(probe.Samples, sample)
		}
		profile = append(profile, probe)
	}
	return profile
}

// SaveProfile takes a method's profile, unless this run has given one already.
func (c *Cache) SaveProfile(m *types.Method, profile feedback.Profile) {
	p := c.programPack()
	name, ok := c.nameOf(m)
	if p == nil || !ok || c.IsReadOnly {
		return
	}
	c.add(p, record{key: profileKey(name.key), role: forProfile, write: func(w *writer) {
		w.numbers(p.hint(m))
		for _, probe := range profile {
			w.numbers(int(probe.Offset), len(probe.Counts))
			for _, count := range probe.Counts {
				w.numbers(int(count))
			}
			w.numbers(len(probe.Samples))
			for _, sample := range probe.Samples {
				w.numbers(p.hint(sample))
			}
		}
	}})
}

// hint returns the number of an entity that may be from any assembly, or that of none if it cannot be stored.
func (p *pack) hint(e ir.Entity) int {
	if number, ok := p.numbers[e]; ok {
		return int(number)
	}
	var named assemblySet
	named.add(e)
	for _, a := range named.all {
		p.graph.nodeOf(a)
	}
	number, _ := types.Try(func() int { return p.entity(e) })
	return number
}

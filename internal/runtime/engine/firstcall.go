package engine

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// ready returns an entry's code, which the thread links or compiles if there is none.
func (ts *tiers) ready(t *vm.Thread, entry link.Entry) mem.Addr {
	if start := entry.Start(); start != 0 {
		return start
	}
	j := ts.builder.pipeline.firstJob(entry.Target)
	j.thread = t
	if ts.hasStored.Load() && ts.trials.resume(entry) {
		return ts.installQuick(j, entry)
	}
	var found preloaded
	if ts.preloader != nil && j.IsDebugged == nil {
		found = ts.preloader.take(entry)
		defer ts.preloader.wake()
	}
	if !found.isListed && ts.hasStored.Load() {
		found.candidate = ts.builder.candidateFor(entry.Target, codecache.WholeMethod)
	}
	return ts.installFirst(j, entry, found)
}

// installFirst gives an entry stored optimized code if it can, and otherwise the code of a first call.
func (ts *tiers) installFirst(j job, entry link.Entry, found preloaded) mem.Addr {
	b := ts.builder
	c := found.candidate
	if c != nil && c.stored.WaitsUntilHot {
		c = nil
	}
	var linked *link.Code
	ts.loading(j, func() {
		switch {
		case c != nil && j.Count && b.isUsableEarly(c):
		case c != nil && j.Optimize && b.isUsable(c):
			linked = b.use(j, c)
		case found.first.code != nil:
			linked = b.count(j, found.first, &b.stats.Stored)
		default:
			linked = b.buildFirst(j)
		}
	})
	switch {
	case !j.Count:
		return ts.entries.Install(entry, linked, link.Final)
	case linked == nil:
		return ts.trials.run(j, entry, c)
	case c != nil:
		ts.trials.begin(entry, c)
	}
	entry.Counters().Turns = ts.firstTurns()
	return ts.entries.Install(entry, linked, link.Counting)
}

// installQuick gives an entry that was recalled its quick code, with an empty profile.
func (ts *tiers) installQuick(j job, entry link.Entry) mem.Addr {
	quick := ts.entries.Quick(entry)
	if quick == nil {
		ts.loading(j, func() { quick = ts.builder.buildFirst(j) })
	}
	quick.ClearProfile()
	return ts.entries.Install(entry, quick, link.Counting)
}

// loading runs a function that builds a job's code for its thread. It may run more than once, as [vm.Thread.Loading] says.
func (ts *tiers) loading(j job, build func()) {
	t := j.thread
	t.Loading(func() {
		if m, ok := j.target.(*types.Method); ok && !m.HasBody() && ts.rt.Natives.For(m) == nil {
			ts.rt.Host.WriteBody(t, m)
		}
		t.BeginCompiling()
		defer t.EndCompiling()
		build()
	})
	t.Memory.CheckOverdraft()
}

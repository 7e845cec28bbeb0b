package engine

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/feedback"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A candidate is code that an earlier run optimized, which this one may use once its facts hold.
type candidate struct {
	target calltarget.Target
	stored *codecache.Optimized
	// isRead says that its assemblies are known to be the right ones. untested then has the facts that have not been found to hold.
	// One that holds does so for the rest of the run.
	isRead   bool
	untested []feedback.Fact
	linked   product
	isUsed   bool
}

// candidateFor returns nil if the store has no optimized code for a target or its loop.
func (b *builder) candidateFor(target calltarget.Target, loop int) *candidate {
	if b.store == nil || b.pipeline.debugger.get() != nil {
		return nil
	}
	stored := b.store.Optimized(target, loop)
	if stored == nil {
		return nil
	}
	return &candidate{target: target, stored: stored}
}

// factsHold reports whether a candidate's code is right in this run, from now on. It runs no initializer.
func (b *builder) factsHold(c *candidate) bool {
	if !c.isRead {
		facts, err := c.stored.Facts()
		if err != nil {
			return false
		}
		c.untested = facts
		c.isRead = true
	}
	isFalse := func(f feedback.Fact) bool { return answer(b.rt, f.Question, f.Subject) != f.Answer }
	first, err := types.Try(func() int { return slices.IndexFunc(c.untested, isFalse) })
	switch {
	case err != nil:
	case first < 0:
		c.untested = nil
	default:
		c.untested = c.untested[first:]
	}
	return len(c.untested) == 0
}

// linkCandidate links a candidate whose facts have been read, unless that is done. Linking runs nothing, so they need not hold yet.
func (b *builder) linkCandidate(c *candidate) (err error) {
	if c.linked.code == nil {
		c.linked, err = b.tryLinkStored(job{target: c.target, Options: importer.Options{Optimize: true}}, c.stored.Load)
	}
	return err
}

// isUsable tests and links a candidate.
func (b *builder) isUsable(c *candidate) bool { return b.factsHold(c) && b.linkCandidate(c) == nil }

// isUsableEarly is isUsable for a method that is not hot. It loads none of the assemblies that only the inlined methods need, since
// this run may never come to those.
func (b *builder) isUsableEarly(c *candidate) (is bool) {
	if c.linked.code != nil {
		return b.factsHold(c)
	}
	b.rt.Types.Speculate(func() { is = b.isUsable(c) })
	return is
}

// isContradicted reports whether quick code has seen this run go another way than a candidate was optimized for.
func (b *builder) isContradicted(c *candidate) bool {
	var method *types.Method
	var profile feedback.Profile
	for _, prediction := range c.stored.Predictions() {
		if prediction.Method != method {
			method = prediction.Method
			profile = b.linker.Entries.ProfileOf(method)
		}
		if profile.Contradicts(prediction) {
			return true
		}
	}
	return false
}

// use returns the code of a usable candidate, and counts it once.
func (b *builder) use(j job, c *candidate) *link.Code {
	if !c.isUsed {
		c.isUsed = true
		b.count(j, c.linked, &b.stats.Reused)
	}
	return c.linked.code
}

// reuse returns the stored code for a hot method or loop, or nil if there is none that is right and suits this run.
func (b *builder) reuse(j job) *link.Code {
	c := b.candidateFor(j.target, j.loop())
	if c == nil || c.stored.Frame != j.frame() || !b.factsHold(c) || b.isContradicted(c) || b.linkCandidate(c) != nil {
		return nil
	}
	return b.use(j, c)
}

package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A finally block costs nothing on the usual path, which has a copy of its own. What is left to pay is that its locals
// stay in memory. So a handler goes if it would do nothing, or if nothing that it covers can throw.

func removeHandlers(u *unit) {
	if len(u.f.Handlers) == 0 {
		return
	}
	isNeeded := map[*ir.Handler]bool{}
	for _, b := range u.f.Blocks {
		if b.Handler != nil && slices.ContainsFunc(b.Values, (*ir.Value).MayThrow) {
			for h := b.Handler; h != nil; h = h.Next {
				isNeeded[h] = !onlyResumes(h)
			}
		}
	}
	firstNeeded := func(h *ir.Handler) *ir.Handler {
		for h != nil && !isNeeded[h] {
			h, u.hasChanged = h.Next, true
		}
		return h
	}
	for _, b := range u.f.Blocks {
		b.Handler = firstNeeded(b.Handler)
	}
	for _, h := range u.f.Handlers {
		h.Next = firstNeeded(h.Next)
	}
	u.f.Prune()
}

func onlyResumes(h *ir.Handler) bool {
	const longest = 8
	b := h.Pad
	for range longest {
		for _, v := range b.Values[:len(b.Values)-1] {
			if v.MustStay() {
				isResume := v.Op == ir.OpHelper && abi.Helper(v.Int) == abi.HelperResume
				return h.Kind == ir.HandlerCleanup && isResume && v.Args[0].Block == h.Pad && v.Args[0].Op == ir.OpCaught
			}
		}
		if len(b.Succs) != 1 {
			break
		}
		b = b.Succs[0]
	}
	return false
}

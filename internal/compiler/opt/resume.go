package opt

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// Resuming commits code that takes over a frame to its loop. A local whose address escapes anywhere, even on the path that is
// now dropped, stays in memory for good: the quick code may have stored that address.

func resume(u *unit) {
	index := slices.IndexFunc(u.f.Entry().Values, func(v *ir.Value) bool { return v.Op == ir.OpResumed })
	if index < 0 {
		return
	}
	u.f.Entry().Values[index].ReplaceWith(u.f.BoolConst(true))
	u.hasChanged = true
	u.pieces.find(u.f, u.elides)
	for _, local := range u.f.Locals {
		local.Pinned = local.Pinned || local.Shared && u.pieces.locals[local.ID].escapes
	}
}

package opt

import "github.com/vitro/vitro/internal/compiler/ir"

// Resuming commits code that takes over a frame to its loop. A local whose address escapes anywhere, even on the path that is
// now dropped, stays in memory for good: the quick code may have stored that address.

// Resuming commits code that takes over a frame to its loop. A local whose address escapes anywhere, even on the paths that are
// now dropped, stays in memory for good: the quick code may have stored that address. So it needs no writing back.
func resume(u *unit) {
	if !u.isResuming {
		return
	}
	u.isResuming = false
	u.hasChanged = true
	u.pieces.find(u.f, u.elides)
	for _, local := range u.f.Locals {
		local.Pinned = local.Pinned || local.Shared && u.pieces.locals[local.ID].escapes
	}
	for _, b := range u.f.Blocks {
		for _, v := range b.Values {
			switch {
			case v.Op == ir.OpResumed:
				v.ReplaceWith(u.f.BoolConst(true))
			case v.Flags.Has(ir.WritesBack) && v.Args[0].Root().Local.Pinned:
				v.Remove()
			}
		}
	}
}

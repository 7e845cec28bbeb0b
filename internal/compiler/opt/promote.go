package opt

// Promotion turns locals whose address does not escape into SSA values. A local is cut into the pieces that are loaded
// and stored, so a struct's fields are promoted one by one; pieces that overlap stay in memory. Phis are made on demand,
// as by Braun and others. pieces.go finds the pieces, and ssa.go replaces their loads, with piecevalues.go.
//
// A handler is entered with no values, so there a piece is read from memory, and all stores to that piece are kept.
//
// One local may hold the address of another, so the pass repeats while it finds more.

func promote(u *unit) {
	const mostRounds = 5
	for range mostRounds {
		for hasSplit := true; hasSplit; {
			u.pieces.find(u.f, u.elides)
			hasSplit = u.pieces.mergeLanes() || u.pieces.splitBlockOperations()
		}
		hasReplaced := u.ssa.build(&u.pieces, &u.budget)
		if !hasReplaced {
			return
		}
		removeTrivialPhis(u.f)
		removeDead(u)
		u.f.Compact()
		isAffordable := u.budget.spendSweep(u.f)
		if !isAffordable {
			return
		}
	}
}

package gc

import "github.com/vitro/vitro/internal/base/mem"

// A Visitor is given a location that holds a reference or null, and may update it.
type Visitor func(slot mem.Addr)

// A Scope says whose stacks and statics a collection needs.
type Scope uint8

// The scopes.
const (
	// ActiveThreads leaves out those that have not run since the last collection, since they refer only to old objects.
	ActiveThreads Scope = iota
	AllThreads
)

// Roots is what one collection starts from, besides handles.
type Roots interface {
	// Ambiguous yields memory whose words may or may not point into objects.
	Ambiguous(scope Scope, yield func(words []mem.Addr))
	// Exact visits the references from memory that lasts.
	Exact(scope Scope, visit Visitor)
	// Conditional visits those from memory that lives only while something points into it.
	Conditional(scope Scope, visit Visitor)
	// Search begins to find out which of that memory does. It returns nil if none of it may die.
	Search() Outside
	// Follow visits the references from what the search has reached, unless it has in this collection. It reports whether
	// there was any such memory.
	Follow(visit Visitor) bool
}

// Outside is a search for the memory beyond the heap that is in use. It may last over many collections.
// Reach and IsReached are called from any thread, also while the program runs.
type Outside interface {
	// Reach is told of addresses beyond the heap that are in use: references, MethodTables and words on stacks.
	Reach(address mem.Addr)
	IsReached(address mem.Addr) bool
	// Conclude says that nothing more will be reached.
	Conclude()
}

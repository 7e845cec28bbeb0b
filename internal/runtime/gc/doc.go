// Package gc allocates objects and collects them. It knows an object only by its MethodTable.
//
// The heap is one reserved range, cut into blocks. Threads bump-allocate in nursery blocks, and large objects have blocks of
// their own. docs/design/collector.md has the design.
//
// # Collections
//
// A minor collection (collect.go, trace.go, cards.go) copies what survives in the nursery into the free lines of old blocks, or
// makes all of it old where it is (tenure.go). A cycle (cycle.go) marks the old objects (mark.go, review.go) and sweeps them
// (sweep.go) while the program runs, and has minor collections empty sparse blocks (compact.go). A full collection (full.go) does all
// at once. Each ends by deciding on handles and finalizers (settle.go). nursery.go and pacing.go say when they come.
//
// # Threads
//
// The package runs nothing in the background by itself: its user asks [Heap.Demand], and calls [Heap.Work].
// [Heap.Collect] needs every thread that uses the heap to stand still. The other methods are safe for concurrent use.
package gc

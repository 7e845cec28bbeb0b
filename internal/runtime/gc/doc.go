// Package gc allocates objects and collects them. It knows an object only by its MethodTable.
//
// # Spaces
//
// The heap is one reserved range, cut into blocks. Threads bump-allocate in nursery blocks. A minor collection copies
// what survives there into the free lines of old blocks, and finds references from old objects through the card table.
// A full collection marks old objects in place, and empties the sparsest old blocks on its way.
//
// Large objects have blocks of their own, in which they take whole cards and may run on into the next block. They can
// die young like any other, and only a full collection moves them. No size of object wastes more than an eighth.
//
// # Roots
//
// Stacks are scanned conservatively: any word that points into an object, or just past its end, pins it. A nursery
// block with a pinned object becomes an old block around it. If a pin lasts through a full collection, its block serves
// as nursery again, around the pinned objects. All other references are exact.
//
// One bit for each word says where old objects start. That finds the object under a stack word or a card, and is the
// mark bit of a full collection too, since stacks are read before the bits are cleared.
//
// # Threads
//
// [Heap.Collect] needs every thread that uses the heap to stand still. The other methods are safe for concurrent use.
// A collection that has much to trace does so on several threads.
package gc

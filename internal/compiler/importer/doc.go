// Package importer turns IL into IR, for every tier.
//
// It runs each reachable block of IL once, on a stack of IR values. A branch whose condition folds has only one
// successor, so dead code is never looked at, and need not even load: CoreLib is written on that assumption.
// Arguments and IL locals become [ir.Local] memory. What is on the stack where paths meet becomes phis.
//
// The package also writes the bodies that have no IL: intrinsics, the methods of arrays and delegates, calls into Go,
// and each kind of [calltarget.Thunk].
//
// # Parts
//
// An [Importer] lasts from one method to the next, and answers the optimizer's questions (inline.go, oracle.go,
// summaries.go). For each method it makes a translator, which hands each instruction to the part that it concerns (instructions.go):
//
//	reader           reader.go, clauses.go      the IL, where its blocks start, and the current prefixes
//	stack            stack.go                   the evaluation stack
//	variables        variables.go               arguments and locals
//	flow             flow.go                    blocks, branches and phis
//	handlers         handlers.go, finally.go    exception clauses, and the copies of finally blocks
//	members          members.go                 tokens, and the right to use what they name
//	caller           calls.go, delegates.go     calls of every kind, with guesses.go for their usual targets
//	                 unmanaged.go, registers.go calls to and from C
//	profiler         profile.go                 the probes that quick code fills and optimized code reads
//	fields           fields.go                  fields, and the initializers of types
//	arrays, objects  arrays.go, objects.go      elements; new objects, boxes and casts
//	arithmetic       arithmetic.go              numbers
//	instrumentation  instrumentation.go         what the checker adds (checker.go, checker_roots.go); nothing in a plain run
//
// All of them write IR through package irgen. Package intrinsic expands calls to CoreLib, by way of intrinsics.go.
// The translator itself writes the entry and exit of a method (entry.go), accesses through pointers (memory.go), thunks, and
// the ways into and out of code that takes over a frame (resume.go, liveness.go). stops.go has what a debugger adds.
//
// # Errors, and starting again
//
// Like package types, it panics with a [*types.Error] when IL is invalid or something that it names cannot be loaded. After
// an error that is not final, such as [types.Unresolved], the runtime imports the method again from the start. So importing
// must have no lasting effect before it fails: it writes only to the function, which is dropped, and an Importer caches
// only finished answers that would be the same next time. TestImportStartsAgain holds this.
package importer

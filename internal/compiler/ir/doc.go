// Package ir is the one intermediate representation that every tier and every view consumes.
//
// A [Func] is a graph of blocks of values in SSA form. The importer keeps every IL variable in a [Local], which is
// memory, and the optimizer promotes those whose address does not escape.
//
// func.go, op.go, type.go and symbol.go define it. edit.go and fold*.go change it; graph.go, weight.go and effects.go
// analyze it; print.go, parse.go and verify.go turn it into text, read it back and check it.
//
// # Values
//
// There are no struct values. A small struct travels as up to [MaxResults] scalars, and a large one stays in memory.
// Constants and the addresses of symbols and locals float: they belong to no block, and may be used anywhere.
//
// [Ref], [Byref], [Ptr] and [I64] are words. An operand that takes one takes any, and a value's type says what it is.
// The collector scans frames conservatively, so code must never hide a pointer: while an object is in use, some live
// value points into it or just past its end.
//
// A vector is 16 or 32 bytes, and each operation on it says what its lanes are. Those operations mean the same on every
// processor, and a back end chooses instructions for them.
//
// # Exceptions
//
// A block names the innermost [Handler] that covers it. No edge leads to a handler's blocks: like the entry they are
// roots, which the runtime enters with only the frame pointer and the frame's locals intact. No value but a floating
// one reaches a root from outside, so a local that is live there must be in memory wherever an exception can arise.
//
// A catch block is ordinary code. A finally block is too: the importer copies it once for each place that its try block
// is left for, and once for exceptions. That last copy is the handler's, and ends by asking for [abi.HelperResume]. Only if
// the copies would outgrow the method is there a single one, which ends in a switch on a local that says where to go on.
// A filter alone runs on top of the stack of the thrower; it shares its method's frame, and ends in [OpEndFilter].
//
// # Hot loops
//
// Quick code counts in its loops with [OpCountLoop], and jumps to code that takes over its frame. That code is imported
// from the whole method, behind a branch on [OpResumed], so that the optimizer sees every address that escaped before
// the loop. The first [Func.SharedLocals] locals are the same in both, and keep their places and their contents.
//
// At a loop that has no profile yet, such code writes its variables back, and has quick code take over the frame in turn. It asks
// with an [OpCountLoop] that has the complement of the loop's offset.
package ir

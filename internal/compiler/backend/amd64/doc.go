// Package amd64 turns IR into relocatable x86-64 code.
//
// Both tiers take the same steps (compile.go): choose instructions for the operations on lanes (vectors*.go), choose which
// values become part of others' instructions (select.go), have package regalloc give each value a register or a slot
// (allocate.go), lay out the frame (frame.go), and emit through package asm. control.go emits blocks and jumps. The emitter
// writes all other values (emit.go), with a file for each kind of operation: integers, floats, compare, lanes, machine,
// memory, objects, calls and counters. It has these helpers:
//
//	locations     locations.go   where values are, and how to get them into registers
//	parallelMove  moves.go       moves that happen at once
//	slowPaths     slow.go        code that lies after all blocks
//	dataPool      data.go        constants and jump tables
//	siteTable     sites.go       the place in IL of each instruction
//	deadFinder    dead.go        what the collector may pass over
//	forgetter     forget.go      zeroing dead slots, for the checker
//
// The stubs (stubs*.go) and trampolines (trampoline.go) are code that belongs to no method.
//
// # Registers
//
//	RAX RDX, XMM14 XMM15     scratch: never allocated, so division and spilled operands need no planning
//	RDI RSI RCX R8 R9 R10    arguments and results, in that order; a call may change them
//	XMM0 to XMM7             float arguments and results; a call may change all XMM registers
//	RBX R11 R12 R13 R14      kept by a call; shareable code reads its symbols through R11
//	R15                      the thread's abi.Context
//	RBP                      the frame pointer
//
// A call to C moves them to that convention's (calls_c.go). Further arguments lie on the stack, first lowest, and the callee
// pops them. A 32-bit value in a register has zeros in its upper half. The stack is aligned to 8 bytes only.
package amd64

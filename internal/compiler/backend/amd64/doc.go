// Package amd64 is the [backend.Target] for x86-64.
//
// opcodes.go lists its machine IR. The selector makes that from the neutral IR (select*.go), once the operations on lanes have been
// rewritten as instructions of AVX2 (vectors*.go). flags.go improves it, and the encoder writes it through package asm (encode*.go).
// The encoder has these helpers:
//
//	slowPaths   slow.go    code that lies after all blocks
//	dataPool    data.go    constants and jump tables
//	siteTable   sites.go   the place in IL of each instruction
//
// The stubs (stubs*.go, barrier.go) and trampolines (trampoline.go) are code that belongs to no method.
//
// # Registers
//
//	RDI RSI RCX R8 R9 R10    arguments and results, in that order; a call may change them
//	RAX RDX                  a call may change them too; they carry what goes to a stub, and what comes back
//	XMM0 to XMM7             float arguments and results; a call may change all 16 XMM registers
//	RBX R11 R12 R13 R14      kept by a call; shareable code reads its symbols through R11
//	R15                      the thread's abi.Context
//	RBP                      the frame pointer
//
// All but the last two hold values. An instruction that needs a register for itself asks the allocator for one.
//
// A call to C has that convention's. Further arguments lie on the stack, first lowest, and the callee pops them. The stack is
// aligned to 8 bytes only.
package amd64

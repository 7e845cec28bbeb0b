// Package amd64 turns IR into relocatable x86-64 code.
//
// Both tiers take the same steps: choose which values become part of others' instructions (select.go), find where each
// value is live (liveness.go), give each one register or frame slot for its whole life (allocate.go), and emit.
//
// # Registers
//
//	RAX RDX, XMM14 XMM15     scratch: never allocated, so division and spilled operands need no planning
//	RDI RSI RCX R8 R9 R10    arguments and results, in that order; a call may change them
//	XMM0 to XMM7             float arguments and results; a call may change all XMM registers
//	RBX R11 R12 R13 R14      kept by a call
//	R15                      the thread's abi.Context
//	RBP                      the frame pointer
//
// Further arguments lie on the stack, first lowest, and the callee pops them. A 32-bit value in a register has zeros in
// its upper half. The stack is aligned to 8 bytes only.
package amd64

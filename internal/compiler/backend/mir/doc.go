// Package mir is the machine IR: the instructions of one processor, in a form that code for any processor can work on.
//
// A [Func] starts in SSA form, with as many values as it likes. An [Instr] has an opcode that only its processor understands, and
// operands that say all that the register allocator must know: which values it reads and writes, when, and where they may lie.
// After allocation each operand has its place, and [Move] instructions stand for phis, spills and reloads.
//
// func.go, instr.go and machine.go define it. builder.go makes it from the neutral IR, and print.go lists it.
//
// # What a processor must agree to
//
//   - A 32-bit integer has zeros in the upper half of its register or slot, so widening it without a sign is no instruction.
//   - A Move changes no register but its result, and leaves the flags for the instruction that reads them.
//   - No flags are live from one block to the next.
package mir

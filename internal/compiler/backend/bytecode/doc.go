// Package bytecode turns IR into the instructions that package interp runs.
//
// The result is a [code.Object] like any other, so the engine links it, counts it, optimizes it when it is hot and
// unwinds it. It works on the thread's own stack, with no registers: every value has a slot of the frame.
//
// instruction.go defines the instructions, frame.go gives out slots, and control.go and values.go choose the instructions
// for terminators and for other values.
//
// # Frames
//
// A call pushes its return address and frame pointer, and copies its arguments to the top of the new frame. Below them
// lie a slot that holds the frame pointer itself, through which locals are reached, then the locals and the values.
// So a tail call may have any arguments. A slot always holds 64 bits, and an I32 is sign-extended, which keeps both its
// signed and its unsigned order.
//
// There are no vector operations: the class library is told that the machine has none.
package bytecode

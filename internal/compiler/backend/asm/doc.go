// Package asm encodes x86-64 instructions. It knows nothing of frames, calling conventions or the runtime.
//
// An [Assembler] holds the bytes, labels and relocations of one function (assembler.go). labels.go gives each jump its shortest
// form, and aligns loops. encode.go has the forms that instructions share: prefixes, VEX and ModRM. instructions.go and
// vectors.go have a method for each common instruction, named as in the manual, with the destination first. The others are
// emitted by opcode (opcodes.go), or found by mnemonic (table.go).
package asm

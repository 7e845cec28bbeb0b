package interp

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
)

// Trampoline returns the code behind a function pointer.
func (Machine) Trampoline(id abi.LinkID) []byte {
	return bytecode.Encode(nil, bytecode.Instruction{Op: bytecode.OpLink, B: int32(id)})
}

// TrampolineID reads back the number that a trampoline was made with.
func (Machine) TrampolineID(trampoline mem.Addr) abi.LinkID {
	return abi.LinkID(mem.At[bytecode.Instruction](trampoline).B)
}

// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
func (Machine) TrampolineJump(trampoline, target mem.Addr) mem.Word {
	jump := bytecode.Instruction{Op: bytecode.OpJump, A: int32(target - trampoline)}
	return mem.Word(binary.LittleEndian.Uint64(bytecode.Encode(nil, jump)))
}

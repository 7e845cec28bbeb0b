package amd64

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
)

// TrampolineSize is the size of the code behind a function pointer.
const TrampolineSize = 24

// TrampolineLink is where in a trampoline the code starts that asks for its method to be compiled.
const TrampolineLink = 8

// Trampoline returns the code behind a function pointer, for an address that is a multiple of 8.
func Trampoline(id abi.LinkID) (bytes [TrampolineSize]byte) {
	a := asm.Into(bytes[:0])
	a.Emit(0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0) // one long no-op, until it is replaced by a jump
	a.WithRegister(0xB8, dword, rax)
	a.Emit32(int32(id))
	a.JumpAt(context(abi.StubLink.Offset()))
	copy(bytes[:], a.Bytes())
	return bytes
}

// TrampolineID reads back the number that a trampoline was made with.
func TrampolineID(trampoline mem.Addr) abi.LinkID {
	return mem.Load[abi.LinkID](trampoline + TrampolineLink + 1)
}

// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
func TrampolineJump(trampoline, target mem.Addr) mem.Word {
	word := [8]byte{0xE9}
	binary.LittleEndian.PutUint32(word[1:], uint32(target-trampoline-5))
	return mem.Word(binary.LittleEndian.Uint64(word[:]))
}

package amd64

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
)

// TrampolineSize is the size of the code behind a function pointer.
const TrampolineSize = 16

// trampolineID is where a trampoline has a copy of its number, which no patch overwrites.
const trampolineID = 12

// Trampoline returns the code behind a function pointer, for an address that is a multiple of 8. Its first instruction has
// five bytes, as has the jump that replaces it.
func Trampoline(id abi.LinkID) (bytes [TrampolineSize]byte) {
	a := asm.Into(bytes[:0])
	a.WithRegister(0xB8, dword, rax)
	a.Emit32(int32(id))
	a.JumpAt(context(abi.StubLink.Offset()))
	copy(bytes[:], a.Bytes())
	binary.LittleEndian.PutUint32(bytes[trampolineID:], uint32(id))
	return bytes
}

// TrampolineID reads back the number that a trampoline was made with.
func TrampolineID(trampoline mem.Addr) abi.LinkID {
	return mem.Load[abi.LinkID](trampoline + trampolineID)
}

// TrampolineJump returns the word that, stored at the start of a trampoline, makes it jump to code.
func TrampolineJump(trampoline, target mem.Addr) mem.Word {
	// A thread may be about to run the second instruction, so the bytes of that stay as they are.
	word := mem.Load[[8]byte](trampoline)
	word[0] = 0xE9
	binary.LittleEndian.PutUint32(word[1:], uint32(target-trampoline-5))
	return mem.Word(binary.LittleEndian.Uint64(word[:]))
}

// SharedEntrySize is the size of the code that enters shareable code for one method.
const SharedEntrySize = 12

// SharedEntry returns that code, for an address. It passes the method's table of symbols in RAX.
func SharedEntry(at, table, shared mem.Addr) (bytes [SharedEntrySize]byte) {
	const leaSize = 7
	a := asm.Into(bytes[:0])
	a.Emit(0x48, 0x8D, 0x05) // lea rax, [rip+distance]
	a.Emit32(int32(table - at - leaSize))
	a.Emit(0xE9) // jmp
	a.Emit32(int32(shared - at - SharedEntrySize))
	copy(bytes[:], a.Bytes())
	return bytes
}

// Starting the dynamic linker, and calling C from Go. start.go describes the variables.

#include "funcdata.h"
#include "go_asm.h"
#include "system_amd64.h"
#include "textflag.h"

DATA ·startCode+0(SB)/8, $findOriginals<>(SB)
DATA ·startCode+8(SB)/8, $entry<>(SB)
GLOBL ·startCode(SB), NOPTR, $16

// func runLinker(entry, stack mem.Addr)
TEXT ·runLinker(SB), NOSPLIT, $8-16
	MOVQ entry+0(FP), AX
	MOVQ stack+8(FP), CX
	CALL jumpToLinker<>(SB)
	RET

TEXT jumpToLinker<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, ·started+startState_goSP(SB)
	MOVQ CX, SP
	XORL DX, DX
	JMP  AX

// findOriginals finds the functions that the program stands in front of.
TEXT findOriginals<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	XORL  BX, BX

next:
	MOVQ $-1, DI                           // RTLD_NEXT
	LEAQ ·interposedNames(SB), SI
	MOVQ (SI)(BX*8), SI
	MOVQ ·started+startState_dlsym(SB), AX
	CALL AX
	LEAQ ·originals(SB), SI
	MOVQ AX, (SI)(BX*8)
	INCL BX
	CMPL BX, $const_interposedCount
	JCS  next
	POPQ BX
	RET

// The linker comes here with the function that runs the libraries' destructors in DX, and the arguments on the stack.
TEXT entry<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ main<>(SB), DI
	MOVQ (SP), SI
	MOVQ DX, R9
	LEAQ 8(SP), DX
	XORL CX, CX
	XORL R8, R8
	SUBQ $16, SP
	MOVQ SP, (SP)
	MOVQ ·started+startState_startMain(SB), AX
	CALL AX
	UD2

// main returns from jumpToLinker.
TEXT main<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ CONTROL_BLOCK, AX
	MOVQ AX, ·started+startState_spare(SB)
	MOVL $SYS_arch_prctl, AX
	MOVL $ARCH_SET_FS, DI
	MOVQ ·started+startState_goFS(SB), SI
	SYSCALL
	MOVQ ·started+startState_goSP(SB), SP
	RET

// func call(function mem.Addr, a, b, c, d mem.Word) mem.Word
// The frame is the function's stack.
TEXT ·call(SB), 0, $24576-48
	NO_LOCAL_POINTERS
	CALL runtime·entersyscall(SB)
	MOVQ function+0(FP), AX
	MOVQ a+8(FP), DI
	MOVQ b+16(FP), SI
	MOVQ c+24(FP), DX
	MOVQ d+32(FP), CX
	LEAQ 24560(SP), R8
	CALL callOnStack<>(SB)
	MOVQ AX, ret+40(FP)
	CALL runtime·exitsyscall(SB)
	RET

TEXT callOnStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, BX
	ANDQ $~15, R8
	MOVQ R8, SP
	CALL vitro_withControlBlock(SB)
	MOVQ BX, SP
	RET

// vitro_withControlBlock calls the C function in AX, with up to four arguments. A thread that has no control block uses the spare one.
TEXT vitro_withControlBlock(SB), NOSPLIT|NOFRAME, $0
	CMPQ CONTROL_BLOCK, $0
	JEQ  borrow
	JMP  AX

borrow:
	SUBQ $56, SP
	MOVQ AX, 0(SP)
	MOVQ DI, 8(SP)
	MOVQ SI, 16(SP)
	MOVQ DX, 24(SP)
	MOVQ CX, 32(SP)
	MOVQ $-1, 40(SP)
	SET_MASK(40(SP))

lock:
	MOVL  $1, AX
	XCHGL AX, ·started+startState_spareLock(SB)
	TESTL AX, AX
	JZ    locked
	MOVL  $SYS_sched_yield, AX
	SYSCALL
	JMP   lock

locked:
	MOVL $SYS_arch_prctl, AX
	MOVL $ARCH_GET_FS, DI
	LEAQ 48(SP), SI
	SYSCALL
	MOVQ ·started+startState_spare(SB), SI
	MOVQ GOROUTINE, AX
	MOVQ AX, -8(SI)
	MOVL $SYS_arch_prctl, AX
	MOVL $ARCH_SET_FS, DI
	SYSCALL

	MOVQ 0(SP), AX
	MOVQ 8(SP), DI
	MOVQ 16(SP), SI
	MOVQ 24(SP), DX
	MOVQ 32(SP), CX
	CALL AX
	MOVQ AX, 0(SP)

	MOVL $SYS_arch_prctl, AX
	MOVL $ARCH_SET_FS, DI
	MOVQ 48(SP), SI
	SYSCALL
	MOVL $0, ·started+startState_spareLock(SB)
	SET_MASK(40(SP))
	MOVQ 0(SP), AX
	ADDQ $56, SP
	RET

// func controlBlock() mem.Addr
TEXT ·controlBlock(SB), NOSPLIT, $0-8
	MOVQ CONTROL_BLOCK, AX
	MOVQ AX, ret+0(FP)
	RET

// func goroutine() mem.Word
TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

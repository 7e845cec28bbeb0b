#include "funcdata.h"
#include "go_asm.h"
#include "textflag.h"

// The frame holds the arguments of enter, its results, and the registers.
#define POINTERS 16
#define BITS     72
#define TEXT_AT  80
#define ERROR    96
#define KIND     112
#define SAVED    120
#define FLOATS   (SAVED+saved_floats)

// Go calls stub as it does any closure, which is in DX. It cannot be preempted, so no collection sees it before the call or after.
TEXT stub<>(SB), NOSPLIT, $312-0
	NO_LOCAL_POINTERS
	MOVQ AX, (SAVED+0)(SP)
	MOVQ BX, (SAVED+8)(SP)
	MOVQ CX, (SAVED+16)(SP)
	MOVQ DI, (SAVED+24)(SP)
	MOVQ SI, (SAVED+32)(SP)
	MOVQ R8, (SAVED+40)(SP)
	MOVQ R9, (SAVED+48)(SP)
	MOVQ R10, (SAVED+56)(SP)
	MOVQ R11, (SAVED+64)(SP)
	MOVQ X0, (FLOATS+0)(SP)
	MOVQ X1, (FLOATS+8)(SP)
	MOVQ X2, (FLOATS+16)(SP)
	MOVQ X3, (FLOATS+24)(SP)
	MOVQ X4, (FLOATS+32)(SP)
	MOVQ X5, (FLOATS+40)(SP)
	MOVQ X6, (FLOATS+48)(SP)
	MOVQ X7, (FLOATS+56)(SP)
	MOVQ X8, (FLOATS+64)(SP)
	MOVQ X9, (FLOATS+72)(SP)
	MOVQ X10, (FLOATS+80)(SP)
	MOVQ X11, (FLOATS+88)(SP)
	MOVQ X12, (FLOATS+96)(SP)
	MOVQ X13, (FLOATS+104)(SP)
	MOVQ X14, (FLOATS+112)(SP)
	LEAQ SAVED(SP), SI
	MOVQ DX, 0(SP)
	MOVQ SI, 8(SP)
	MOVQ closure_result(DX), AX
	MOVQ AX, KIND(SP)

	// Go keeps X15 zero.
	MOVUPS X15, (POINTERS+0)(SP)
	MOVUPS X15, (POINTERS+16)(SP)
	MOVUPS X15, (POINTERS+32)(SP)
	MOVQ   X15, (POINTERS+48)(SP)
	MOVQ   closure_pointerCount(DX), CX

copy:
	DECQ CX
	JS   call
	MOVQ closure_pointers(DX)(CX*8), AX
	MOVQ (SI)(AX*1), AX
	MOVQ AX, POINTERS(SP)(CX*8)
	JMP  copy

call:
	CALL ·enter(SB)
	CMPQ KIND(SP), $const_oneRegister
	JEQ  one
	JHI  two
	MOVQ BITS(SP), X0
	MOVQ (ERROR+0)(SP), AX
	MOVQ (ERROR+8)(SP), BX
	RET

one:
	MOVQ BITS(SP), AX
	MOVQ (ERROR+0)(SP), BX
	MOVQ (ERROR+8)(SP), CX
	RET

two:
	MOVQ (TEXT_AT+0)(SP), AX
	MOVQ (TEXT_AT+8)(SP), BX
	MOVQ (ERROR+0)(SP), CX
	MOVQ (ERROR+8)(SP), DI
	RET

// func stubAddress() uintptr
TEXT ·stubAddress(SB), NOSPLIT, $0-8
	LEAQ stub<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

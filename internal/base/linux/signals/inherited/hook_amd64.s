//go:build !cgo

#include "textflag.h"

#define SYS_rt_sigaction 13
#define EINVAL 22
#define HIGHEST 64

// The runtime calls this as a C function, with the signal in DI. EINVAL tells it to make the system call itself.
TEXT note<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ    DI, $HIGHEST
	JHI     decline
	LEAQ    ·isNoted(SB), AX
	CMPB    (AX)(DI*1), $0
	JNE     decline
	MOVB    $1, (AX)(DI*1)
	IMUL3Q  $32, DI, DX
	LEAQ    ·first(SB), AX
	ADDQ    AX, DX
	XORL    SI, SI
	MOVL    $8, R10
	MOVL    $SYS_rt_sigaction, AX
	SYSCALL

decline:
	MOVL $EINVAL, AX
	RET

DATA _cgo_sigaction(SB)/8, $note<>(SB)
GLOBL _cgo_sigaction(SB), NOPTR, $8

//go:build !cgo

#include "textflag.h"

#define SYS_rt_sigaction 134
#define EINVAL 22
#define HIGHEST 64

// The runtime calls this as a C function, with the signal in R0. EINVAL tells it to make the system call itself.
TEXT note<>(SB), NOSPLIT|NOFRAME, $0
	CMP   $HIGHEST, R0
	BHI   decline
	MOVD  $·isNoted(SB), R1
	MOVBU (R1)(R0), R2
	CBNZ  R2, decline
	MOVD  $1, R2
	MOVB  R2, (R1)(R0)
	MOVD  $·first(SB), R2
	ADD   R0<<5, R2, R2
	MOVD  $0, R1
	MOVD  $8, R3
	MOVD  $SYS_rt_sigaction, R8
	SVC

decline:
	MOVD $EINVAL, R0
	RET

DATA _cgo_sigaction(SB)/8, $note<>(SB)
GLOBL _cgo_sigaction(SB), NOPTR, $8

#include "funcdata.h"
#include "go_asm.h"
#include "textflag.h"

// func run(context, enter mem.Addr, server *Server)
TEXT ·run(SB), 0, $40-24
	NO_LOCAL_POINTERS

	// 32(SP) holds the polls that were left when the code was entered. With none, it runs in the syscall state.
	MOVQ  context+0(FP), R15
	MOVL  const_contextPollsLeft(R15), AX
	MOVL  AX, 32(SP)
	TESTL AX, AX
	JNZ   call
	CALL  runtime·entersyscall(SB)
	MOVQ  context+0(FP), R15

call:
	MOVQ enter+8(FP), AX
	CALL AX

	// Generated code lands here, with its request in AX.
	CMPL 32(SP), $0
	JNE  landed
	MOVQ AX, 24(SP)
	CALL runtime·exitsyscall(SB)
	MOVQ 24(SP), AX

landed:
	TESTL AX, AX
	JZ    done
	MOVQ  server+16(FP), BX
	MOVQ  BX, 0(SP)
	MOVQ  AX, 8(SP)
	CALL  ·dispatch(SB)
	MOVQ  16(SP), AX
	TESTQ AX, AX
	JZ    done
	MOVQ  context+0(FP), R15
	MOVL  const_contextPollsLeft(R15), BX
	MOVL  BX, 32(SP)
	TESTL BX, BX
	JNZ   resume
	MOVQ  AX, 24(SP)
	CALL  runtime·entersyscall(SB)
	MOVQ  context+0(FP), R15
	MOVQ  24(SP), AX

resume:
	JMP AX

done:
	RET

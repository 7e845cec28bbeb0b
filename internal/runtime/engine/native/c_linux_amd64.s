// Calls to and from C, which c.go describes.

#include "go_asm.h"
#include "textflag.h"

DATA ·cCode+0(SB)/8, $callFrame<>(SB)
DATA ·cCode+8(SB)/8, $callback<>(SB)
DATA ·cCode+16(SB)/8, $crashHandler<>(SB)
GLOBL ·cCode(SB), NOPTR, $24

#define ARG(index) (const_contextArgs+8*index)(R15)

// An exit frame has five registers below its frame pointer.
#define SAVED 40

// callFrame makes the call that the frame in DI describes, as generated code would. No register holds a reference yet.
TEXT callFrame<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $(SAVED+8), SP
	MOVQ BP, SAVED(SP)
	LEAQ SAVED(SP), BP
	MOVQ SP, const_contextSP(R15)
	MOVQ DI, BX
	MOVQ const_frameStack(BX), SI
	MOVQ (const_frameStack+8)(BX), CX
	SUBQ CX, SP
	ANDQ $~15, SP
	JMP  more

copy:
	MOVQ (SI)(CX*1), AX
	MOVQ AX, (SP)(CX*1)

more:
	SUBQ $8, CX
	JCC  copy
	MOVQ (const_frameIntegers+0)(BX), DI
	MOVQ (const_frameIntegers+8)(BX), SI
	MOVQ (const_frameIntegers+16)(BX), DX
	MOVQ (const_frameIntegers+24)(BX), CX
	MOVQ (const_frameIntegers+32)(BX), R8
	MOVQ (const_frameIntegers+40)(BX), R9
	MOVQ (const_frameFloats+0)(BX), X0
	MOVQ (const_frameFloats+8)(BX), X1
	MOVQ (const_frameFloats+16)(BX), X2
	MOVQ (const_frameFloats+24)(BX), X3
	MOVQ (const_frameFloats+32)(BX), X4
	MOVQ (const_frameFloats+40)(BX), X5
	MOVQ (const_frameFloats+48)(BX), X6
	MOVQ (const_frameFloats+56)(BX), X7
	MOVQ const_frameFunction(BX), R11
	MOVL $8, AX
	MOVL $1, const_contextIsInC(R15)
	CALL R11
	MOVL $0, const_contextIsInC(R15)
	MOVQ AX, (const_frameIntegerResults+0)(BX)
	MOVQ DX, (const_frameIntegerResults+8)(BX)
	MOVQ X0, (const_frameFloatResults+0)(BX)
	MOVQ X1, (const_frameFloatResults+8)(BX)
	LEAQ -SAVED(BP), SP
	CMPQ SP, const_contextStackLimit(R15)
	JHI  done
	MOVQ const_contextPollStub(R15), AX
	CALL AX

done:
	MOVQ SAVED(SP), BP
	ADDQ $(SAVED+8), SP
	RET

// FIND_CONTEXT leaves in AX that of a thread which has a control block, or zero.
#define FIND_CONTEXT \
	MOVL ·contextKey(SB), DI  \
	MOVQ ·getSpecific(SB), AX \
	CALL AX

// The frame of a callback holds a zero that is no return address, the exit frame's address, the CFrame, and what C expects to be kept.
#define OUTER_SP 8
#define FRAME 16
#define KEPT (FRAME+const_frameSize)
#define CALLBACK_SIZE (KEPT+32)

// A gate's code comes here with the gate in R10.
TEXT callback<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $CALLBACK_SIZE, SP
	MOVQ BP, (KEPT+0)(SP)
	MOVQ BX, (KEPT+8)(SP)
	MOVQ R15, (KEPT+16)(SP)
	MOVQ DI, (FRAME+const_frameIntegers+0)(SP)
	MOVQ SI, (FRAME+const_frameIntegers+8)(SP)
	MOVQ DX, (FRAME+const_frameIntegers+16)(SP)
	MOVQ CX, (FRAME+const_frameIntegers+24)(SP)
	MOVQ R8, (FRAME+const_frameIntegers+32)(SP)
	MOVQ R9, (FRAME+const_frameIntegers+40)(SP)
	MOVQ X0, (FRAME+const_frameFloats+0)(SP)
	MOVQ X1, (FRAME+const_frameFloats+8)(SP)
	MOVQ X2, (FRAME+const_frameFloats+16)(SP)
	MOVQ X3, (FRAME+const_frameFloats+24)(SP)
	MOVQ X4, (FRAME+const_frameFloats+32)(SP)
	MOVQ X5, (FRAME+const_frameFloats+40)(SP)
	MOVQ X6, (FRAME+const_frameFloats+48)(SP)
	MOVQ X7, (FRAME+const_frameFloats+56)(SP)
	LEAQ (CALLBACK_SIZE+8)(SP), AX
	MOVQ AX, (FRAME+const_frameStack)(SP)
	MOVQ R10, BX

	// The thread must have left the gate's runtime for C, and still be on that stack.
	FIND_CONTEXT
	MOVQ  AX, R15
	TESTQ R15, R15
	JZ    otherThread
	CMPL  const_contextIsInC(R15), $0
	JEQ   otherThread
	MOVQ  const_gateOwner(BX), AX
	CMPQ  AX, const_contextOwner(R15)
	JNE   otherThread
	MOVQ  const_contextSP(R15), AX
	CMPQ  SP, AX
	JCC   otherThread
	CMPQ  SP, const_contextStackBottom(R15)
	JCS   otherThread

	// A walk of the stack goes on from the exit frame.
	MOVQ  AX, OUTER_SP(SP)
	LEAQ  SAVED(AX), BP
	MOVL  $0, const_contextIsInC(R15)
	LEAQ  FRAME(SP), DI
	MOVQ  const_gateCode(BX), AX
	CMPQ  SP, const_contextStackLimit(R15)
	JLS   throughGo
	TESTQ AX, AX
	JZ    throughGo
	CALL  AX
	VZEROUPPER

backToC:
	MOVQ OUTER_SP(SP), AX
	MOVQ AX, const_contextSP(R15)
	MOVL $1, const_contextIsInC(R15)

done:
	MOVQ (FRAME+const_frameIntegerResults+0)(SP), AX
	MOVQ (FRAME+const_frameIntegerResults+8)(SP), DX
	MOVQ (FRAME+const_frameFloatResults+0)(SP), X0
	MOVQ (FRAME+const_frameFloatResults+8)(SP), X1
	MOVQ (KEPT+0)(SP), BP
	MOVQ (KEPT+8)(SP), BX
	MOVQ (KEPT+16)(SP), R15
	ADDQ $CALLBACK_SIZE, SP
	RET

throughGo:
	MOVQ $0, 0(SP)
	MOVQ BX, ARG(0)
	MOVQ DI, ARG(1)
	MOVL $const_helperCallback, AX
	MOVQ const_contextExitStub(R15), CX
	CALL CX
	JMP  backToC

otherThread:
	MOVL $const_requestCallback, DI
	MOVQ BX, SI
	LEAQ FRAME(SP), DX
	MOVQ ·handOver(SB), AX
	CALL AX
	JMP  done

// Offsets in siginfo and ucontext.
#define SI_CODE 8
#define SI_PID 16
#define SI_ADDR 16
#define UC_R15 96
#define UC_RSP 160
#define UC_RIP 168

#define SIGABRT 6
#define SYS_rt_sigaction 13
#define SYS_getpid 39
#define SYS_gettid 186
#define SYS_tgkill 234

// The kernel calls this with the signal in DI, siginfo in SI and ucontext in DX.
TEXT crashHandler<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ 0(FS), $0
	JEQ  chain

	// It is a crash if the processor has raised it, or the process has sent itself SIGABRT.
	CMPL SI_CODE(SI), $0
	JGT  isCrash
	CMPL DI, $SIGABRT
	JNE  chain
	MOVL $SYS_getpid, AX
	SYSCALL
	CMPL AX, SI_PID(SI)
	JNE  chain

isCrash:
	// A forked child has no Go to report it.
	MOVL  $SYS_getpid, AX
	SYSCALL
	CMPQ  AX, ·processID(SB)
	JNE   byDefault
	SUBQ  $24, SP
	MOVQ  DI, 0(SP)
	MOVQ  SI, 8(SP)
	MOVQ  DX, 16(SP)
	FIND_CONTEXT
	MOVQ  0(SP), DI
	MOVQ  8(SP), SI
	MOVQ  16(SP), DX
	ADDQ  $24, SP
	MOVQ  SI_ADDR(SI), CX
	MOVQ  UC_RIP(DX), R8
	TESTQ AX, AX
	JZ    noContext
	CMPL  const_contextIsInC(AX), $0
	JEQ   chain
	MOVQ  DI, (const_contextArgs+0)(AX)
	MOVQ  R8, (const_contextArgs+8)(AX)
	MOVQ  CX, (const_contextArgs+16)(AX)
	MOVQ  AX, UC_R15(DX)
	MOVQ  const_contextSP(AX), CX
	MOVQ  CX, UC_RSP(DX)
	LEAQ  crashed<>(SB), CX
	MOVQ  CX, UC_RIP(DX)
	RET

noContext:
	// Go's handler copes with any thread of a hosted process, and with its own.
	CMPB ·isHosted(SB), $0
	JNE  chain
	CMPQ -8(FS), $0
	JNE  chain
	MOVQ DI, SI
	MOVQ R8, DX
	MOVL $const_requestCrashed, DI
	MOVQ ·handOver(SB), AX
	JMP  AX

chain:
	LEAQ ·nextHandlers(SB), AX
	MOVQ (AX)(DI*8), AX
	CMPQ AX, $1                // SIG_IGN
	JEQ  ignored
	JCS  byDefault
	JMP  AX

byDefault:
	// An action of zeros is the default. The signal arrives again when this returns.
	MOVQ $0, -32(SP)
	MOVQ $0, -24(SP)
	MOVQ $0, -16(SP)
	MOVQ $0, -8(SP)
	LEAQ -32(SP), SI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigaction, AX
	SYSCALL
	MOVL DI, DX
	MOVL $SYS_gettid, AX
	SYSCALL
	MOVL AX, SI
	MOVL $SYS_getpid, AX
	SYSCALL
	MOVL AX, DI
	MOVL $SYS_tgkill, AX
	SYSCALL

ignored:
	RET

// A thread that has crashed comes here, on its exit frame.
TEXT crashed<>(SB), NOSPLIT|NOFRAME, $0
	CLD
	SUBQ $8, SP
	MOVQ $0, 0(SP)
	LEAQ (SAVED+8)(SP), AX
	XCHGQ BP, AX
	MOVL $0, const_contextIsInC(R15)
	MOVL $const_helperCrashInC, AX
	MOVQ const_contextExitStub(R15), CX
	CALL CX
	UD2

// Calls to and from C, which c.go describes.

#include "go_asm.h"
#include "textflag.h"

DATA ·cCode+0(SB)/8, $callFrame<>(SB)
DATA ·cCode+8(SB)/8, $callback<>(SB)
DATA ·cCode+16(SB)/8, $crashHandler<>(SB)
DATA ·cCode+24(SB)/8, $jumpHook<>(SB)
DATA ·cCode+32(SB)/8, $unwoundToGate<>(SB)
GLOBL ·cCode(SB), NOPTR, $40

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
#define CALLBACK_SIZE (KEPT+24)

// BACK_TO_C says that the thread is in the call from which C has called back.
#define BACK_TO_C \
	MOVQ OUTER_SP(SP), AX         \
	MOVQ AX, const_contextSP(R15) \
	MOVL $1, const_contextIsInC(R15)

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
	BACK_TO_C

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
	MOVQ $0, (FRAME+const_frameJumps)(SP)
	MOVQ BX, ARG(0)
	MOVQ DI, ARG(1)
	MOVL $const_helperCallback, AX
	MOVQ const_contextExitStub(R15), CX
	CALL CX
	BACK_TO_C
	JMP  answered

otherThread:
	MOVQ $0, (FRAME+const_frameJumps)(SP)
	MOVL $const_requestCallback, DI
	MOVQ BX, SI
	LEAQ FRAME(SP), DX
	MOVQ ·handOver(SB), AX
	CALL AX

answered:
	CMPQ (FRAME+const_frameJumps)(SP), $0
	JEQ  done
	MOVQ (FRAME+const_frameIntegers+0)(SP), DI
	MOVQ (FRAME+const_frameIntegers+8)(SP), SI
	MOVQ ·longJump(SB), AX
	CALL AX
	UD2

// unwoundToGate is entered as a handler of the thunk that a callback has called, with the arguments of longjmp in the context.
TEXT unwoundToGate<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ 16(BP), SP
	MOVQ const_contextResult(R15), DI
	MOVQ ARG(1), SI
	VZEROUPPER
	BACK_TO_C
	MOVQ ·longJump(SB), AX
	CALL AX
	UD2

// jumpHook has the arguments of longjmp in DI and SI, the stack pointer that it will restore in DX, and the function itself in CX.
TEXT jumpHook<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ  $40, SP
	MOVQ  DI, 0(SP)
	MOVQ  SI, 8(SP)
	MOVQ  DX, 16(SP)
	MOVQ  CX, 24(SP)
	FIND_CONTEXT
	MOVQ  0(SP), DI
	MOVQ  8(SP), SI
	MOVQ  16(SP), DX
	MOVQ  24(SP), CX
	ADDQ  $40, SP
	TESTQ AX, AX
	JZ    staysInC
	CMPL  const_contextIsInC(AX), $0
	JEQ   staysInC

	// The jump leaves a callback if it goes above the exit frame, or to the stack of the thread that a proxy stands for.
	CMPQ DX, AX
	JCC  otherStack
	CMPQ DX, const_contextSP(AX)
	JHI  leaves
	CMPQ DX, const_contextStackBottom(AX)
	JCC  staysInC

otherStack:
	SUBQ const_contextGuestStack(AX), DX
	CMPQ DX, (const_contextGuestStack+8)(AX)
	JCS  leaves

staysInC:
	JMP CX

leaves:
	MOVQ AX, R15
	MOVQ DI, ARG(0)
	MOVQ SI, ARG(1)
	MOVQ const_contextSP(R15), SP
	MOVL $const_helperLongJump, AX
	JMP  abandonC<>(SB)

// abandonC makes the request in AX from the exit frame, which the stack pointer is at. That request never returns.
TEXT abandonC<>(SB), NOSPLIT|NOFRAME, $0
	CLD
	LEAQ  SAVED(SP), CX
	XCHGQ BP, CX                         // Go's vet refuses a plain move, though C's frame pointer is not needed again.
	SUBQ  $8, SP
	MOVQ  $0, 0(SP)
	MOVL  $0, const_contextIsInC(R15)
	MOVQ  const_contextExitStub(R15), CX
	CALL  CX
	UD2

// Offsets in siginfo and ucontext.
#define SI_CODE 8
#define SI_PID 16
#define SI_ADDR 16
#define UC_R15 96
#define UC_RAX 144
#define UC_RSP 160
#define UC_RIP 168

#define SYS_getpid 39

// The kernel calls this with the signal in DI, siginfo in SI and ucontext in DX.
TEXT crashHandler<>(SB), NOSPLIT|NOFRAME, $0
	// A thread with no control block runs no C, and a forked child has no Go to report anything.
	CMPQ 0(FS), $0
	JEQ  chain
	MOVL $SYS_getpid, AX
	SYSCALL
	CMPQ AX, ·processID(SB)
	JNE  byDefault

	// It is a crash if the processor has raised it, or the process itself.
	MOVQ SI_ADDR(SI), CX
	CMPL SI_CODE(SI), $0
	JGT  isCrash
	XORL CX, CX
	CMPL AX, SI_PID(SI)
	JNE  noContext

isCrash:
	SUBQ  $40, SP
	MOVQ  DI, 0(SP)
	MOVQ  SI, 8(SP)
	MOVQ  DX, 16(SP)
	MOVQ  CX, 24(SP)
	FIND_CONTEXT
	MOVQ  0(SP), DI
	MOVQ  8(SP), SI
	MOVQ  16(SP), DX
	MOVQ  24(SP), CX
	ADDQ  $40, SP
	TESTQ AX, AX
	JZ    noContext
	CMPL  const_contextIsInC(AX), $0
	JEQ   chain

	// The thread goes on in abandonC.
	MOVQ UC_RIP(DX), R8
	MOVQ DI, (const_contextArgs+0)(AX)
	MOVQ R8, (const_contextArgs+8)(AX)
	MOVQ CX, (const_contextArgs+16)(AX)
	MOVQ AX, UC_R15(DX)
	MOVQ $const_helperCrashInC, UC_RAX(DX)
	MOVQ const_contextSP(AX), CX
	MOVQ CX, UC_RSP(DX)
	LEAQ abandonC<>(SB), CX
	MOVQ CX, UC_RIP(DX)
	RET

noContext:
	// Go's handler copes with any thread of a hosted process, and with its own.
	CMPB ·isHosted(SB), $0
	JNE  chain
	CMPQ -8(FS), $0
	JNE  chain
	MOVQ DI, SI
	MOVQ UC_RIP(DX), DX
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
	MOVQ ·actByDefault(SB), AX
	JMP  AX

ignored:
	RET

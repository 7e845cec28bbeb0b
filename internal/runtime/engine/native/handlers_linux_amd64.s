// The signal handlers, which faults.go and sampler.go describe. They depend on how Linux calls a handler and records the registers.

#include "go_asm.h"
#include "textflag.h"

// Offsets in siginfo and ucontext.
#define SI_CODE 8
#define SI_ADDR 16
#define UC_R15 96
#define UC_RBP 120
#define UC_RSP 160
#define UC_RIP 168

#define SYS_rt_sigprocmask 14
#define SYS_gettid 186
#define EFAULT 14
#define SI_KERNEL 128
#define SI_TIMER -2

// FIND_CONTEXT leaves the context in R8 and the stack pointer in R9, or jumps if the thread was not in generated code.
// It asks the kernel whether R15 can be read: that fetches the mask before it refuses the operation.
#define FIND_CONTEXT(otherwise) \
	MOVQ    UC_R15(DX), R8                   \
	TESTQ   $4095, R8                        \
	JNZ     otherwise                        \
	CMPQ    R8, UC_RSP(DX)                   \
	JCS     otherwise                        \
	MOVQ    DI, X0                           \
	MOVQ    SI, X1                           \
	MOVQ    DX, X2                           \
	MOVL    $SYS_rt_sigprocmask, AX          \
	MOVQ    $-1, DI                          \
	MOVQ    R8, SI                           \
	XORL    DX, DX                           \
	MOVL    $8, R10                          \
	SYSCALL                                  \
	MOVQ    X0, DI                           \
	MOVQ    X1, SI                           \
	MOVQ    X2, DX                           \
	CMPQ    AX, $-EFAULT                     \
	JEQ     otherwise                        \
	CMPQ    R8, const_contextSelf(R8)        \
	JNE     otherwise                        \
	MOVQ    UC_RSP(DX), R9                   \
	CMPQ    R9, const_contextStackBottom(R8) \
	JCS     otherwise

// The kernel calls this with the signal in DI, siginfo in SI and ucontext in DX.
TEXT faultHandler<>(SB), NOSPLIT|NOFRAME, $0
	CMPL  SI_CODE(SI), $0
	JLE   chain
	FIND_CONTEXT(chain)

	// A fault that has no address, such as one on an address that is not canonical, must not pass for null.
	MOVQ    SI_ADDR(SI), AX
	MOVQ    $-1, CX
	CMPL    SI_CODE(SI), $SI_KERNEL
	CMOVQEQ CX, AX
	MOVQ    AX, const_contextArgs(R8)
	MOVQ    UC_RIP(DX), AX
	INCQ    AX
	MOVQ    AX, -8(R9)
	SUBQ    $8, UC_RSP(DX)
	MOVQ    ·faultStub(SB), AX
	MOVQ    AX, UC_RIP(DX)
	RET

chain:
	MOVQ ·goHandler(SB), AX
	JMP  AX

// func faultHandlerAddress() mem.Addr
TEXT ·faultHandlerAddress(SB), NOSPLIT, $0-8
	LEAQ faultHandler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// An exit frame's return address follows five registers and its frame pointer.
#define EXIT_FP 40
#define EXIT_PC 48

TEXT sampleHandler<>(SB), NOSPLIT|NOFRAME, $0
	// Time in C counts for the code that has called it.
	MOVQ  ·getSpecific(SB), AX
	TESTQ AX, AX
	JZ    notInC
	CMPQ  0(FS), $0
	JEQ   notInC
	PUSHQ DX
	MOVL  ·contextKey(SB), DI
	CALL  AX
	POPQ  DX
	MOVQ  AX, R8
	TESTQ R8, R8
	JZ    notInC
	CMPL  const_contextIsInC(R8), $0
	JEQ   notInC
	MOVQ  const_contextSP(R8), R9
	MOVQ  EXIT_PC(R9), R10
	MOVQ  EXIT_FP(R9), SI
	TESTQ SI, SI
	JZ    inGo
	JMP   takeSample<>(SB)

notInC:
	FIND_CONTEXT(inGo)
	MOVQ UC_RIP(DX), R10
	MOVQ UC_RBP(DX), SI
	JMP  takeSample<>(SB)

inGo:
	MOVL $SYS_gettid, AX
	SYSCALL
	ANDL $(const_threadSlots-1), AX
	LEAQ ·inGo(SB), DI
	LOCK
	INCL (DI)(AX*4)
	LOCK
	INCL ·inGoCount(SB)
	RET

// Go has a timer for the process, and gives each thread one of its own when it next schedules a goroutine there. Only one may count.
TEXT sharingSampleHandler<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $SYS_gettid, AX
	SYSCALL
	ANDL $(const_threadSlots-1), AX
	LEAQ ·hasOwnTimer(SB), CX
	CMPL SI_CODE(SI), $SI_TIMER
	JEQ  ownTimer
	CMPB (CX)(AX*1), $0
	JNE  chain
	JMP  counts

ownTimer:
	MOVB $1, (CX)(AX*1)

counts:
	FIND_CONTEXT(chain)
	MOVQ UC_RIP(DX), R10
	MOVQ UC_RBP(DX), SI
	JMP  takeSample<>(SB)

chain:
	MOVQ ·goProfHandler(SB), AX
	JMP  AX

// takeSample has the context in R8, the stack pointer in R9, the instruction in R10 and the frame pointer in SI.
TEXT takeSample<>(SB), NOSPLIT|NOFRAME, $0
	MOVL  $1, DI
	LOCK
	XADDL DI, ·sampleCount(SB)
	CMPL  DI, $const_mostSamples
	JCC   done
	IMULQ $const_sampleSize, DI
	ADDQ  ·samples(SB), DI
	MOVQ  (R9), AX
	MOVQ  AX, 8(DI)
	MOVQ  R10, 16(DI)
	XORL  CX, CX

	// Each frame must lie above the last, and below the context.
walk:
	CMPQ SI, R9
	JCS  walked
	CMPQ SI, R8
	JCC  walked
	MOVQ 8(SI), AX
	MOVQ AX, (const_sampleHeader*8)(DI)(CX*8)
	LEAQ 8(SI), R9
	MOVQ (SI), SI
	INCL CX
	CMPL CX, $(const_sampleWords-const_sampleHeader)
	JCS  walk

walked:
	ADDL $const_sampleHeader, CX
	MOVQ CX, (DI)

done:
	RET

// func sharingSampleHandlerAddress() mem.Addr
TEXT ·sharingSampleHandlerAddress(SB), NOSPLIT, $0-8
	LEAQ sharingSampleHandler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func sampleHandlerAddress() mem.Addr
TEXT ·sampleHandlerAddress(SB), NOSPLIT, $0-8
	LEAQ sampleHandler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// The relays of signals.go and privileges.go. The kernel calls each with the signal in DI, siginfo in SI and ucontext in DX.

#include "go_asm.h"
#include "system_amd64.h"
#include "textflag.h"

DATA ·signalCode+0(SB)/8, $goRelay<>(SB)
DATA ·signalCode+8(SB)/8, $vitro_libraryRelay(SB)
DATA ·signalCode+16(SB)/8, $idRelay<>(SB)
DATA ·signalCode+24(SB)/8, $actByDefault<>(SB)
GLOBL ·signalCode(SB), NOPTR, $32

// Offsets in siginfo, and in the kernel's struct sigaction.
#define SI_ERRNO 4
#define SI_CODE 8
#define ACTION_HANDLER 0
#define ACTION_FLAGS 8
#define ACTION_SIZE 32

// SIGACTION takes the signal in DI, the new action in SI and the place for the old one in DX.
#define SIGACTION \
	MOVL $8, R10               \
	MOVL $SYS_rt_sigaction, AX \
	SYSCALL

// RESTORE_CODE undoes what sendOn has done to a siginfo.
#define RESTORE_CODE \
	MOVL SI_ERRNO(SI), CX \
	MOVL CX, SI_CODE(SI)  \
	MOVL $0, SI_ERRNO(SI)

// sendOn sends the signal to the thread in R8, with the code in R9, and leaves zero in AX if it could. It keeps DI, SI and DX.
// The kernel refuses to send most of its own codes.
TEXT sendOn<>(SB), NOSPLIT|NOFRAME, $0
	MOVL SI_CODE(SI), CX
	MOVL CX, SI_ERRNO(SI)
	MOVL R9, SI_CODE(SI)
	MOVQ DX, R9
	MOVQ SI, R10
	MOVL DI, DX
	MOVQ R8, SI
	MOVL $SYS_getpid, AX
	SYSCALL
	MOVL AX, DI
	MOVL $SYS_rt_tgsigqueueinfo, AX
	SYSCALL
	MOVL DX, DI
	MOVQ R10, SI
	MOVQ R9, DX
	RESTORE_CODE
	RET

// actByDefault removes the handler, and raises the signal again. That arrives when this returns, at the latest.
TEXT actByDefault<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ   $ACTION_SIZE, SP
	XORPS  X0, X0
	MOVUPS X0, 0(SP)
	MOVUPS X0, 16(SP)
	MOVQ   SP, SI
	XORL   DX, DX
	SIGACTION
	ADDQ   $ACTION_SIZE, SP
	MOVL   DI, DX
	MOVL   $SYS_gettid, AX
	SYSCALL
	MOVL   AX, SI
	MOVL   $SYS_getpid, AX
	SYSCALL
	MOVL   AX, DI
	MOVL   $SYS_tgkill, AX
	SYSCALL
	RET

TEXT goRelay<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $SYS_getpid, AX
	SYSCALL
	CMPQ AX, ·processID(SB)
	JNE  forked
	CMPQ CONTROL_BLOCK, $0
	JEQ  ofGo
	CMPQ GOROUTINE, $0
	JNE  ofGo
	MOVL AX, R8                 // The first thread has the process's id.
	MOVL $const_sentOnForGo, R9
	JMP  sendOn<>(SB)

ofGo:
	CMPL SI_CODE(SI), $const_sentOnForGo
	JNE  handle
	RESTORE_CODE

handle:
	MOVQ ·goHandler(SB), AX
	JMP  AX

forked:
	// A library's child has no Go to act on it.
	JMP actByDefault<>(SB)

TEXT vitro_libraryRelay(SB), NOSPLIT|NOFRAME, $0
	SUBQ $40, SP
	MOVQ DI, 0(SP)
	MOVQ SI, 8(SP)
	MOVQ DX, 16(SP)
	CMPL SI_CODE(SI), $const_sentOnForGo
	JEQ  toGo
	CMPL SI_CODE(SI), $const_sentOnForLibrary
	JNE  isNew
	RESTORE_CODE
	JMP  handle

isNew:
	CMPQ  CONTROL_BLOCK, $0
	JNE   handle
	LEAQ  ·isForMain(SB), AX
	CMPB  (AX)(DI*1), $0
	JEQ   handle
	MOVL  ·mainThreadID(SB), R8
	MOVL  $const_sentOnForLibrary, R9
	CALL  sendOn<>(SB)
	TESTQ AX, AX
	JZ    done

handle:
	LIBRARY_HANDLER(DI)
	MOVQ (CX), AX
	CALL vitro_withControlBlock(SB)
	MOVQ 0(SP), DI
	MOVQ ·isShared(SB), AX
	CMPL (AX)(DI*4), $0
	JEQ  done
	MOVL $SYS_getpid, AX
	SYSCALL
	CMPQ AX, ·processID(SB)
	JNE  done

toGo:
	// Go's handler expects all signals to be blocked.
	MOVQ $-1, 24(SP)
	SET_MASK(24(SP))
	MOVQ 0(SP), DI
	MOVQ 8(SP), SI
	MOVQ 16(SP), DX
	ADDQ $40, SP
	JMP  goRelay<>(SB)

done:
	ADDQ $40, SP
	RET

// vitro_installRelay puts that relay in front of the handler of the signal in DI.
TEXT vitro_installRelay(SB), NOSPLIT|NOFRAME, $0
	SUBQ $ACTION_SIZE, SP
	XORL SI, SI
	MOVQ SP, DX
	SIGACTION
	MOVQ ACTION_HANDLER(SP), AX
	LEAQ vitro_libraryRelay(SB), DX
	CMPQ AX, $1                     // SIG_DFL or SIG_IGN
	JLS  done
	CMPQ AX, DX
	JEQ  done
	LIBRARY_HANDLER(DI)
	MOVQ AX, (CX)
	MOVQ DX, ACTION_HANDLER(SP)
	ORQ  $(SA_ONSTACK|SA_SIGINFO), ACTION_FLAGS(SP)

	// A handler that is removed as it starts would be gone when the signal came again.
	MOVQ  $const_threadsOwnSignals, AX
	BTQ   R8, AX
	SETCC AX
	BTL   $SA_RESETHAND_BIT, ACTION_FLAGS(SP)
	SETCC DX
	ANDL  DX, AX
	LEAQ  ·isForMain(SB), CX
	MOVB  AX, (CX)(R8*1)

	MOVQ SP, SI
	XORL DX, DX
	SIGACTION

done:
	ADDQ $ACTION_SIZE, SP
	RET

// The flag in a control block's state which says that the library is waiting for its thread to change ids.
#define CHANGES_IDS 0x40

// idRelay is for the signal with which Go, the library and this package each reach all threads.
TEXT idRelay<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  CONTROL_BLOCK, AX
	TESTQ AX, AX
	JZ    notLibrarys
	TESTL $CHANGES_IDS, const_stateOffset(AX)
	JZ    notLibrarys
	MOVQ  ·libraryIDHandler(SB), AX
	JMP   AX

notLibrarys:
	MOVL $SYS_gettid, AX
	SYSCALL
	CMPL AX, ·order+threadOrder_thread(SB)
	JEQ  obey
	CMPQ CONTROL_BLOCK, $0
	JEQ  ofGo
	CMPQ GOROUTINE, $0
	JNE  ofGo
	RET

ofGo:
	MOVQ ·goHandler(SB), AX
	JMP  AX

obey:
	LEAQ ·order+threadOrder_args(SB), CX
	MOVQ 0(CX), DI
	MOVQ 8(CX), SI
	MOVQ 16(CX), DX
	MOVQ 24(CX), R10
	MOVQ 32(CX), R8
	MOVQ ·order+threadOrder_number(SB), AX
	SYSCALL
	MOVL $0, ·order+threadOrder_thread(SB)
	RET

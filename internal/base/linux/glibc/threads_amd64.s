// What the C library's threads run: see threads.go and mailbox.go.

#include "go_asm.h"
#include "system_amd64.h"
#include "textflag.h"

DATA ·threadCode(SB)/8, $keepBlock<>(SB)
GLOBL ·threadCode(SB), NOPTR, $8

DATA ·mailboxCode+0(SB)/8, $vitro_handOver(SB)
DATA ·mailboxCode+8(SB)/8, $threadEnded<>(SB)
GLOBL ·mailboxCode(SB), NOPTR, $16

// keepBlock is the function of the Thread in DI.
TEXT keepBlock<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, R9
	SUBQ $8, SP
	MOVQ $ALL_BUT_IDS, AX
	MOVQ AX, 0(SP)
	SET_MASK(0(SP))
	MOVL $SYS_gettid, AX
	SYSCALL
	MOVQ AX, Thread_ownID(R9)
	MOVL $const_threadSleeping, Thread_state(R9)
	FUTEX(Thread_state(R9), FUTEX_WAKE, 1)

sleep:
	FUTEX(Thread_state(R9), FUTEX_WAIT, const_threadSleeping)
	CMPL Thread_state(R9), $const_threadSleeping
	JEQ  sleep
	ADDQ $8, SP
	XORL AX, AX
	RET

// The frame holds the request, and then the mask of signals.
TEXT vitro_handOver(SB), NOSPLIT|NOFRAME, $0
	SUBQ $(Request__size+8), SP
	MOVL DI, Request_kind(SP)
	MOVQ SI, (Request_Args+0)(SP)
	MOVQ DX, (Request_Args+8)(SP)
	MOVQ CX, (Request_Args+16)(SP)
	MOVL $0, Request_isAnswered(SP)
	MOVQ CONTROL_BLOCK, AX
	MOVQ AX, Request_Block(SP)
	MOVQ $ALL_BUT_IDS, AX
	MOVQ AX, Request__size(SP)
	SET_MASK(Request__size(SP))

	CMPL  Request_kind(SP), $const_Callback
	JNE   toProcess
	MOVL  ·mailboxKey(SB), DI
	MOVQ  ·getSpecific(SB), AX
	CALL  AX
	MOVQ  AX, R9
	TESTQ R9, R9
	JNZ   post

toProcess:
	LEAQ ·processMailbox(SB), R9

post:
	MOVQ     Mailbox_first(R9), AX
	CMPQ     AX, $const_closedMailbox
	JEQ      toProcess
	MOVQ     AX, Request_next(SP)
	LOCK
	CMPXCHGQ SP, Mailbox_first(R9)
	JNE      post
	LOCK
	INCL     Mailbox_posts(R9)
	FUTEX(Mailbox_posts(R9), FUTEX_WAKE, 1)
	MOVL     $const_yieldsBeforeSleep, R9

look:
	CMPL Request_isAnswered(SP), $0
	JNE  answered
	DECL R9
	JS   sleep
	MOVL $SYS_sched_yield, AX
	SYSCALL
	JMP  look

sleep:
	FUTEX(Request_isAnswered(SP), FUTEX_WAIT, 0)
	JMP look

answered:
	SET_MASK(Request__size(SP))
	ADDQ $(Request__size+8), SP
	RET

// The library calls this with the mailbox of a thread that ends.
TEXT threadEnded<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, SI
	MOVL $const_threadEnded, DI
	JMP  vitro_handOver(SB)

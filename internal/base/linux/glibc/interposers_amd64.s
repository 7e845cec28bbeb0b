// The functions that stand in front of the C library's. malloc.go, signals.go, privileges.go, jumps.go and paths.go say why.

#include "go_asm.h"
#include "system_amd64.h"
#include "textflag.h"

#define ORIGINAL(index) ·originals+((index)*8)(SB)
#define INTERPOSE(index, function) DATA ·interposers+((index)*8)(SB)/8, $function(SB)

INTERPOSE(const_interposedFree, free<>)
INTERPOSE(const_interposedRealloc, realloc<>)
INTERPOSE(const_interposedUsableSize, usableSize<>)
INTERPOSE(const_interposedSigaction, sigaction<>)
INTERPOSE(const_interposedSignal, signal<>)
INTERPOSE(const_interposedSysVSignal, sysVSignal<>)

// poolRoom leaves in AX how many bytes the block in DI has room for, or zero if it is no pool's. It keeps DI and SI.
TEXT poolRoom<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ $15, DI
	JNZ   other
	TESTQ $4095, DI
	JNZ   readable

	// The page before may not be mapped. The kernel fetches the mask before it refuses the operation.
	MOVQ DI, R8
	MOVQ SI, R9
	LEAQ -8(DI), SI
	MOVQ $-1, DI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigprocmask, AX
	SYSCALL
	MOVQ R8, DI
	MOVQ R9, SI
	CMPQ AX, $-EFAULT
	JEQ  other

readable:
	// The header has the capacity and the padding. Before a block of another allocator there may be anything, so both are tested.
	MOVQ $const_poolMark, AX
	MOVQ AX, DX
	XORQ -8(DI), AX
	MOVQ AX, CX
	SHRQ $const_poolMarkShift, CX
	JNZ  other
	XORQ -16(DI), DX
	MOVQ DI, CX
	NEGQ CX
	ANDQ DI, CX                    // the block's alignment
	CMPQ DX, CX
	JHI  other
	SUBQ DX, AX
	JCS  other
	RET

other:
	XORL AX, AX
	RET

// func IsPoolBlock(block mem.Addr) bool
TEXT ·IsPoolBlock(SB), NOSPLIT, $8-9
	MOVQ  block+0(FP), DI
	CALL  poolRoom<>(SB)
	TESTQ AX, AX
	SETNE ret+8(FP)
	RET

// giveBack lists the block in DI for Go to free.
TEXT giveBack<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ·freedByC(SB), AX

retry:
	MOVQ     AX, (DI)
	LOCK
	CMPXCHGQ DI, ·freedByC(SB)
	JNE      retry
	RET

TEXT free<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ DI, DI
	JZ    done
	CALL  poolRoom<>(SB)
	TESTQ AX, AX
	JZ    original
	JMP   giveBack<>(SB)

original:
	// It is not known yet while the linker starts.
	MOVQ  ORIGINAL(const_interposedFree), AX
	TESTQ AX, AX
	JZ    done
	JMP   AX

done:
	RET

TEXT realloc<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ DI, DI
	JZ    original
	CALL  poolRoom<>(SB)
	TESTQ AX, AX
	JNZ   move

original:
	MOVQ ORIGINAL(const_interposedRealloc), AX
	JMP  AX

move:
	SUBQ    $24, SP
	CMPQ    SI, AX
	CMOVQCS SI, AX
	MOVQ    DI, 0(SP)
	MOVQ    AX, 8(SP)
	XORL    R8, R8
	TESTQ   SI, SI
	JZ      release
	XORL    DI, DI
	MOVQ    ORIGINAL(const_interposedRealloc), AX
	CALL    AX
	MOVQ    AX, R8
	TESTQ   AX, AX
	JZ      done
	MOVQ    AX, DI
	MOVQ    0(SP), SI
	MOVQ    8(SP), CX
	REP
	MOVSB

release:
	MOVQ 0(SP), DI
	CALL giveBack<>(SB)

done:
	MOVQ R8, AX
	ADDQ $24, SP
	RET

TEXT usableSize<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ DI, DI
	JZ    original
	CALL  poolRoom<>(SB)
	TESTQ AX, AX
	JZ    original
	RET

original:
	MOVQ ORIGINAL(const_interposedUsableSize), AX
	JMP  AX

// sigaction calls the original, hides the relay in what that says of the old action, and puts the relay in front of the new one.
// Its frame holds the signal, the library's old handler, and the addresses of the old action and of the new one.
TEXT sigaction<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ  $40, SP
	MOVQ  DI, 0(SP)
	LIBRARY_HANDLER(DI)
	MOVQ  (CX), AX
	MOVQ  AX, 8(SP)
	MOVQ  DX, 16(SP)
	MOVQ  SI, 24(SP)
	MOVQ  ORIGINAL(const_interposedSigaction), AX
	CALL  AX
	TESTL AX, AX
	JNZ   done
	MOVQ  16(SP), DX
	TESTQ DX, DX
	JZ    told
	LEAQ  vitro_libraryRelay(SB), CX
	CMPQ  CX, (DX)
	JNE   told
	MOVQ  8(SP), CX
	MOVQ  CX, (DX)

told:
	CMPQ 24(SP), $0
	JEQ  done
	MOVQ 0(SP), DI
	CALL vitro_installRelay(SB)
	XORL AX, AX

done:
	ADDQ $40, SP
	RET

// setHandler does the same for the function in AX, which is like signal.
TEXT setHandler<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ    $24, SP
	MOVQ    DI, 0(SP)
	LIBRARY_HANDLER(DI)
	MOVQ    (CX), CX
	MOVQ    CX, 8(SP)
	CALL    AX
	CMPQ    AX, $-1                // SIG_ERR
	JEQ     done
	LEAQ    vitro_libraryRelay(SB), CX
	CMPQ    AX, CX
	CMOVQEQ 8(SP), AX
	MOVQ    AX, 16(SP)
	MOVQ    0(SP), DI
	CALL    vitro_installRelay(SB)
	MOVQ    16(SP), AX

done:
	ADDQ $24, SP
	RET

TEXT signal<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ORIGINAL(const_interposedSignal), AX
	JMP  setHandler<>(SB)

TEXT sysVSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ORIGINAL(const_interposedSysVSignal), AX
	JMP  setHandler<>(SB)

// GET_IDS stores the real, the effective and the saved id.
#define GET_IDS(number, field) \
	LEAQ    field(SP), DI \
	LEAQ    4(DI), SI     \
	LEAQ    8(DI), DX     \
	MOVL    $number, AX   \
	SYSCALL

// setIDs calls the function in AX, and then has Go's threads follow. A forked child has none of those.
TEXT setIDs<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ  $(credentials__size+8), SP
	CALL  AX
	TESTL AX, AX
	JNZ   done
	MOVL  $SYS_getpid, AX
	SYSCALL
	CMPQ  AX, ·processID(SB)
	JNE   succeeded
	GET_IDS(SYS_getresuid, credentials_users)
	GET_IDS(SYS_getresgid, credentials_groups)
	MOVL  $const_mostGroups, DI
	LEAQ  ·otherGroups(SB), SI
	MOVL  $SYS_getgroups, AX
	SYSCALL
	MOVQ  AX, credentials_otherGroupCount(SP)
	MOVL  $const_changedIDs, DI
	MOVQ  SP, SI
	CALL  vitro_handOver(SB)

succeeded:
	XORL AX, AX

done:
	ADDQ $(credentials__size+8), SP
	RET

#define ID_SETTER(name, index) \
	TEXT name(SB), NOSPLIT|NOFRAME, $0           \
	MOVQ ORIGINAL(const_firstIDSetter+index), AX \
	JMP  setIDs<>(SB)                            \
	INTERPOSE(const_firstIDSetter+index, name)

ID_SETTER(setuid<>, 0)
ID_SETTER(seteuid<>, 1)
ID_SETTER(setreuid<>, 2)
ID_SETTER(setresuid<>, 3)
ID_SETTER(setgid<>, 4)
ID_SETTER(setegid<>, 5)
ID_SETTER(setregid<>, 6)
ID_SETTER(setresgid<>, 7)
ID_SETTER(setgroups<>, 8)
ID_SETTER(initgroups<>, 9)

// A jmp_buf holds the stack pointer rotated, and mixed with a secret that is in each control block.
#define JUMP_SP 48
#define JUMP_ROTATION 17
#define POINTER_GUARD 0x30(FS)

// longJump goes on to the function in CX, by way of jumpHook if there is one.
TEXT longJump<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  ·jumpHook(SB), AX
	TESTQ AX, AX
	JZ    original
	MOVQ  JUMP_SP(DI), DX
	RORQ  $JUMP_ROTATION, DX
	MOVQ  POINTER_GUARD, R8
	XORQ  R8, DX
	JMP   AX

original:
	JMP CX

#define JUMPER(name, index) \
	TEXT name(SB), NOSPLIT|NOFRAME, $0         \
	MOVQ ORIGINAL(const_firstJumper+index), CX \
	JMP  longJump<>(SB)                        \
	INTERPOSE(const_firstJumper+index, name)

JUMPER(siglongjmp<>, 0)
JUMPER(longjmp<>, 1)
JUMPER(bareLongjmp<>, 2)
JUMPER(checkedLongjmp<>, 3)

// withPath goes on to the function whose index is in R11. If a name in the path at R10 may be known, Go sees the arguments first.
TEXT withPath<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ  ·redirect(SB), $0
	JEQ   original
	TESTQ R10, R10
	JZ    original

name:
	XORL R8, R8

letter:
	MOVBLZX (R10), R9
	INCQ    R10
	CMPL    R9, $'/'
	JEQ     named
	TESTL   R9, R9
	JZ      named
	IMULL   $const_nameHashFactor, R8
	ADDL    R9, R8
	JMP     letter

named:
	MOVWLZX R8, R8
	LEAQ    ·mayBeKnown(SB), R9
	CMPB    (R9)(R8*1), $0
	JNE     ask
	CMPB    -1(R10), $0
	JNE     name
	JMP     original

ask:
	SUBQ $56, SP
	MOVQ DI, 0(SP)
	MOVQ SI, 8(SP)
	MOVQ DX, 16(SP)
	MOVQ CX, 24(SP)
	MOVQ AX, 32(SP)
	MOVQ R11, 40(SP)
	MOVL $SYS_getpid, AX
	SYSCALL
	CMPQ AX, ·processID(SB)
	JNE  restore
	MOVL $const_namesPath, DI
	MOVQ 40(SP), SI
	MOVQ SP, DX
	CALL vitro_handOver(SB)

restore:
	MOVQ 0(SP), DI
	MOVQ 8(SP), SI
	MOVQ 16(SP), DX
	MOVQ 24(SP), CX
	MOVQ 32(SP), AX
	MOVQ 40(SP), R11
	ADDQ $56, SP

original:
	LEAQ ·originals(SB), R10
	MOVQ (R10)(R11*8), R10
	JMP  R10

#define PATH_TAKER(name, index, path) \
	TEXT name(SB), NOSPLIT|NOFRAME, $0       \
	MOVL $(const_firstPathTaker+index), R11  \
	MOVQ path, R10                           \
	JMP  withPath<>(SB)                      \
	INTERPOSE(const_firstPathTaker+index, name)

PATH_TAKER(open<>, 0, DI)
PATH_TAKER(open64<>, 1, DI)
PATH_TAKER(checkedOpen<>, 2, DI)
PATH_TAKER(checkedOpen64<>, 3, DI)
PATH_TAKER(openat<>, 4, SI)
PATH_TAKER(openat64<>, 5, SI)
PATH_TAKER(fopen<>, 6, DI)
PATH_TAKER(fopen64<>, 7, DI)
PATH_TAKER(stat<>, 8, DI)
PATH_TAKER(stat64<>, 9, DI)
PATH_TAKER(access<>, 10, DI)
PATH_TAKER(dlopen<>, 11, DI)

GLOBL ·interposers(SB), NOPTR, $(const_interposedCount*8)

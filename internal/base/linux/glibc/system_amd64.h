// What the assembly of this package needs of Linux and of the C library.

#define SYS_rt_sigaction 13
#define SYS_rt_sigprocmask 14
#define SYS_sched_yield 24
#define SYS_getpid 39
#define SYS_getgroups 115
#define SYS_getresuid 118
#define SYS_getresgid 120
#define SYS_arch_prctl 158
#define SYS_gettid 186
#define SYS_futex 202
#define SYS_tgkill 234
#define SYS_rt_tgsigqueueinfo 297

#define ARCH_SET_FS 0x1002
#define ARCH_GET_FS 0x1003
#define FUTEX_WAIT 0
#define FUTEX_WAKE 1
#define SIG_SETMASK 2
#define SA_SIGINFO 4
#define SA_ONSTACK 0x08000000
#define SA_RESETHAND_BIT 31
#define EFAULT 14

// A control block starts with its own address. In a static process the goroutine lies just before it.
#define CONTROL_BLOCK 0(FS)
#define GOROUTINE -8(FS)

// ALL_BUT_IDS is a mask of every signal but the one with which threads are told to change their privileges.
#define ALL_BUT_IDS 0xFFFFFFFEFFFFFFFF

// SET_MASK exchanges the thread's mask of signals with the one in a word.
#define SET_MASK(word) \
	MOVL    $SYS_rt_sigprocmask, AX \
	MOVL    $SIG_SETMASK, DI        \
	LEAQ    word, SI                \
	MOVQ    SI, DX                  \
	MOVL    $8, R10                 \
	SYSCALL

#define FUTEX(word, operation, value) \
	LEAQ    word, DI        \
	MOVL    $operation, SI  \
	MOVL    $value, DX      \
	XORL    R10, R10        \
	MOVL    $SYS_futex, AX  \
	SYSCALL

// LIBRARY_HANDLER leaves in CX the place of what a library has installed for a signal, and in R8 the signal's index.
#define LIBRARY_HANDLER(number) \
	MOVL number, R8                 \
	ANDL $(const_signalSlots-1), R8 \
	LEAQ ·libraryHandlers(SB), CX   \
	LEAQ (CX)(R8*8), CX

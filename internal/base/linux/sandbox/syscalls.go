package sandbox

import (
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
)

// The system calls that a process may make. Some exist only on some processors.
const (
	forMemory  = "brk madvise membarrier mmap mprotect mremap msync munmap"
	forThreads = "clone exit exit_group futex getcpu gettid prctl restart_syscall rseq sched_getaffinity sched_yield set_robust_list"
	forSignals = "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack tgkill"
	forTime    = "clock_getres clock_gettime clock_nanosleep getrusage gettimeofday nanosleep time times"
	forItself  = "getcwd getegid geteuid getgid getgroups getpgid getpid getppid getrandom getresgid getresuid getrlimit getsid getuid " +
		"prlimit64 sysinfo uname"
	forWaiting = "epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 pipe2 poll ppoll pselect6 " +
		"timerfd_create timerfd_gettime timerfd_settime"
	forDescriptors = "close copy_file_range dup dup3 fadvise64 fcntl fdatasync flock fstat fstatfs fsync ftruncate getdents64 ioctl " +
		"lseek pread64 preadv pwrite64 pwritev read readv recvmsg sendfile write writev"
	forPaths = "faccessat faccessat2 fstatat linkat mkdirat mknodat newfstatat openat readlinkat renameat renameat2 statfs statx " +
		"symlinkat unlinkat"
	// Landlock does not guard these, so they need mounts that leave nothing else to reach.
	forOwnMounts = "fchmod fchmodat fchmodat2 inotify_add_watch inotify_init1 inotify_rm_watch utimensat"
	forSockets   = "accept4 getpeername getsockname getsockopt recvfrom sendmsg sendto setsockopt shutdown socket"
)

func allowedCalls(policy Policy) []string {
	groups := []string{forMemory, forThreads, forSignals, forTime, forItself, forWaiting, forDescriptors, forPaths}
	add := func(isAllowed bool, names string) {
		if isAllowed {
			groups = append(groups, names)
		}
	}
	add(policy.hasOwnMounts(), forOwnMounts)
	add(!policy.IsMetered, "fallocate")
	add(policy.Listens || policy.Connects || policy.Relays, forSockets)
	add(policy.Listens, "bind listen")
	add(policy.Connects, "connect")
	add(policy.Relays, "socketpair")
	return strings.Fields(strings.Join(groups, " "))
}

// absentCalls returns the error for each call whose users have a way to do without, if they are told that it is not supported.
// Flags in a structure, as clone3 has, are beyond a filter's sight.
func absentCalls(policy Policy) map[string]unix.Errno {
	absent := map[string]unix.Errno{"clone3": unix.ENOSYS, "openat2": unix.ENOSYS}
	if policy.IsMetered {
		absent["fallocate"] = unix.EOPNOTSUPP
	}
	return absent
}

// A refusal is conditions on a call's arguments. It is refused if all hold.
//
// The kernel ignores the upper half of most arguments, and a filter does not. So a refusal that asks whether one equals
// some value needs another beside it, for that half.
type refusal = seccomp.ArgumentConditions

// The shorthands for conditions take the argument's index first.

func isNoneOf(argument uint32, values ...int) (all refusal) {
	for _, value := range values {
		all = append(all, seccomp.Condition{Argument: argument, Operation: seccomp.NotEqual, Value: uint64(value)})
	}
	return all
}

func hasAny(argument uint32, bits int) refusal {
	return refusal{{Argument: argument, Operation: seccomp.BitsSet, Value: uint64(uint32(bits))}}
}

func hasNone(argument uint32, bits int) refusal {
	return refusal{{Argument: argument, Operation: seccomp.BitsNotSet, Value: uint64(uint32(bits))}}
}

func both(first, second refusal) refusal { return append(first, second...) }

// refusals narrows the calls that are allowed, for a process with some id.
func refusals(policy Policy, id int) map[string][]refusal {
	const (
		ofThreads = unix.CLONE_VM | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SIGHAND | unix.CLONE_THREAD | unix.CLONE_SYSVSEM |
			unix.CLONE_SETTLS | unix.CLONE_PARENT_SETTID | unix.CLONE_CHILD_CLEARTID | unix.CLONE_DETACHED
		setsID      = unix.S_ISUID | unix.S_ISGID
		socketFlags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC
	)
	all := map[string][]refusal{
		// A thread with descriptors of its own would have the limit on those again.
		"clone":             {hasNone(0, unix.CLONE_THREAD), hasNone(0, unix.CLONE_FILES), hasAny(0, ^ofThreads)},
		"tgkill":            {isNoneOf(0, id)},
		"sched_getaffinity": {isNoneOf(0, 0, id)},
		"getpgid":           {isNoneOf(0, 0, id)},
		"getsid":            {isNoneOf(0, 0, id)},
		"prlimit64":         {isNoneOf(0, 0), isNoneOf(2, 0)},
		"prctl":             {isNoneOf(0, unix.PR_SET_NAME, unix.PR_GET_NAME, unix.PR_SET_VMA)},
		// Shared memory that has no file cannot be counted, and huge pages are not.
		"mmap": {both(hasAny(3, unix.MAP_SHARED), hasAny(3, unix.MAP_ANONYMOUS)), hasAny(3, unix.MAP_HUGETLB)},
		// The others send signals, take leases or enlarge pipes.
		"fcntl": {isNoneOf(1, unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL, unix.F_GETLK,
			unix.F_SETLK, unix.F_SETLKW, unix.F_GETPIPE_SZ, unix.F_ADD_SEALS, unix.F_GET_SEALS)},
		"ioctl": {isNoneOf(1, unix.TIOCINQ, unix.TIOCOUTQ, unix.SIOCATMARK, unix.TCGETS)},
		// Landlock asks nothing of a descriptor that neither reads nor writes, and its early versions nothing of truncation.
		"openat": {
			hasAny(2, unix.O_PATH),
			both(hasAny(2, unix.O_WRONLY), hasAny(2, unix.O_RDWR)),
			both(hasAny(2, unix.O_TRUNC), hasNone(2, unix.O_ACCMODE)),
			both(hasAny(2, unix.O_CREAT|unix.O_TMPFILE&^unix.O_DIRECTORY), hasAny(3, setsID)),
		},
		"mknodat":    {hasAny(2, ^(unix.S_IFIFO | 0o777))},
		"fchmod":     {hasAny(1, setsID)},
		"fchmodat":   {hasAny(2, setsID)},
		"fchmodat2":  {hasAny(2, setsID)},
		"socketpair": {isNoneOf(0, unix.AF_UNIX), hasAny(1, ^(unix.SOCK_STREAM | socketFlags))},
	}
	// A local socket holds as much of the kernel's memory as its buffer for sending allows.
	const upperHalf = 0xFFFFFFFF << 32
	all["setsockopt"] = []refusal{
		{{Argument: 1, Operation: seccomp.BitsSet, Value: upperHalf}},
		{{Argument: 2, Operation: seccomp.BitsSet, Value: upperHalf}},
	}
	if policy.Relays {
		all["setsockopt"] = append(all["setsockopt"], refusal{
			{Argument: 1, Operation: seccomp.Equal, Value: unix.SOL_SOCKET}, {Argument: 2, Operation: seccomp.Equal, Value: unix.SO_SNDBUF},
		})
	}
	isNotIP := isNoneOf(0, unix.AF_INET, unix.AF_INET6)
	if policy.Connects {
		all["socket"] = []refusal{
			isNoneOf(0, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK),
			both(isNotIP, isNoneOf(2, unix.NETLINK_ROUTE)),
			hasAny(1, ^(unix.SOCK_STREAM | unix.SOCK_DGRAM | socketFlags)),
			isNoneOf(2, 0, unix.IPPROTO_TCP, unix.IPPROTO_UDP, unix.IPPROTO_ICMP, unix.IPPROTO_ICMPV6),
		}
		return all
	}
	all["socket"] = []refusal{isNotIP, hasAny(1, ^(unix.SOCK_STREAM | socketFlags)), isNoneOf(2, 0, unix.IPPROTO_TCP)}
	// This flag connects a socket.
	all["sendto"] = []refusal{hasAny(3, unix.MSG_FASTOPEN)}
	all["sendmsg"] = []refusal{hasAny(2, unix.MSG_FASTOPEN)}
	return all
}

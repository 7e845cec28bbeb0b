package sandbox

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// leastLandlock is the first version under which a file can be moved between folders. The filter of system calls does the work of
// what came later: it guards truncation, devices, sockets and signals.
const leastLandlock = 2

var landlockVersion = sync.OnceValues(func() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return int(version), nil
})

func checkLandlock() error { return judgeLandlock(landlockVersion()) }

func judgeLandlock(version int, err error) error {
	const need = "a sandbox needs Landlock, version 2 (Linux 5.19) or later"
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return fmt.Errorf("%s, and this kernel has it switched off; add landlock to its parameter lsm=", need)
	case err != nil:
		return fmt.Errorf("%s, and this kernel or container has none (%w)", need, err)
	case version < leastLandlock:
		return fmt.Errorf("%s, and this kernel has version %d", need, version)
	}
	return nil
}

// The rights to files that a policy gives.
const (
	toRead    = unix.LANDLOCK_ACCESS_FS_READ_FILE
	toExecute = toRead | unix.LANDLOCK_ACCESS_FS_EXECUTE
	toList    = toRead | unix.LANDLOCK_ACCESS_FS_READ_DIR
	toArrange = toList | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_REFER
	toWrite = toArrange | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

// handledBy returns all that a version can refuse, but for what the policy allows everywhere. The rest would be allowed.
func handledBy(version int, policy Policy) (handled unix.LandlockRulesetAttr) {
	const withTruncation, withNetwork, withDevices, withScopes = 3, 4, 5, 6
	handled.Handled_access_fs = unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1
	if version >= withTruncation {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= withNetwork && !policy.Listens {
		handled.Handled_access_net |= unix.LANDLOCK_ACCESS_NET_BIND_TCP
	}
	if version >= withNetwork && !policy.Connects {
		handled.Handled_access_net |= unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if version >= withDevices {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if version >= withScopes {
		handled.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	return handled
}

// A ruleset names files by their inodes, so it holds after the root has changed.
type ruleset struct {
	fd      uintptr
	handled uint64
	policy  Policy
}

func newRuleset(policy Policy, libraries []string) (r ruleset, err error) {
	version, err := landlockVersion()
	if err != nil {
		return r, err
	}
	handled := handledBy(version, policy)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return r, errno
	}
	r = ruleset{fd, handled.Handled_access_fs, policy}
	inWritable := uint64(toWrite)
	if policy.IsMetered {
		inWritable = toArrange
	}
	return r, errors.Join(
		r.allow(toExecute, ownExecutable),
		r.allow(toExecute, libraries...),
		r.allow(toList, policy.Readable...),
		r.allow(toList, policy.System...),
		r.allow(inWritable, policy.Writable...))
}

func (r ruleset) allow(rights uint64, paths ...string) error {
	for _, path := range paths {
		fd, err := r.policy.open(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
		if !isFolder(fd) {
			rule.Allowed_access &= toExecute
		}
		const kind = unix.LANDLOCK_RULE_PATH_BENEATH
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, kind, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		_ = unix.Close(fd) // The rule has the inode.
		if errno != 0 {
			return fmt.Errorf("%s: %w", path, errno)
		}
	}
	return nil
}

// enforce binds the calling thread, and all that it starts.
func (r ruleset) enforce() error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, r.fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

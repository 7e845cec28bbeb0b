package linux

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Files are plain descriptors here. An os.File registers itself with Go's poller, which costs start-up time.

// The questions that access(2) answers.
const (
	Exists     = unix.F_OK
	CanRead    = unix.R_OK
	CanWrite   = unix.W_OK
	CanExecute = unix.X_OK
)

// LongestName is how many bytes a name in a folder may have.
const LongestName = unix.NAME_MAX

// WorkingFolder takes the place of a folder's descriptor in the functions whose names end in At.
const WorkingFolder = unix.AT_FDCWD

// OpenAt opens a name in a folder.
func OpenAt(folder int, name string, flags int, mode uint32) (int, error) {
	return unix.Openat(folder, name, flags, mode)
}

// MakeFolderAt makes a folder in another.
func MakeFolderAt(folder int, name string, mode uint32) error {
	return unix.Mkdirat(folder, name, mode)
}

// RemoveAt removes a file or a link.
func RemoveAt(folder int, name string) error { return unix.Unlinkat(folder, name, 0) }

// RemoveFolderAt removes an empty folder.
func RemoveFolderAt(folder int, name string) error {
	return unix.Unlinkat(folder, name, unix.AT_REMOVEDIR)
}

// RenameAt moves an entry, and replaces one of the new name in the same step.
func RenameAt(fromFolder int, from string, toFolder int, to string) error {
	return unix.Renameat(fromFolder, from, toFolder, to)
}

// LinkAt gives an entry another name. It follows no symbolic link.
func LinkAt(fromFolder int, from string, toFolder int, to string) error {
	return unix.Linkat(fromFolder, from, toFolder, to, 0)
}

// SymlinkAt makes a symbolic link.
func SymlinkAt(folder int, name, target string) error { return unix.Symlinkat(target, folder, name) }

// ReadLinkAt copies as much of a symbolic link's target as fits, and returns how much that is.
func ReadLinkAt(folder int, name string, to []byte) (int, error) {
	return unix.Readlinkat(folder, name, to)
}

// TouchAt sets a file's times to the present.
func TouchAt(folder int, name string) error { return unix.UtimesNanoAt(folder, name, nil, 0) }

// FileTimes returns when a file's content was last modified, and when anything about it last changed.
func FileTimes(info *syscall.Stat_t) (modified, changed time.Time) {
	return time.Unix(info.Mtim.Unix()), time.Unix(info.Ctim.Unix())
}

// WriteParts writes several blocks in one call, and returns how many bytes it wrote.
func WriteParts(fd int, parts [][]byte) (int, error) { return unix.Writev(fd, parts) }

// Duplicate returns a copy of a descriptor, which child processes do not inherit.
func Duplicate(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) }

// UnreadBytes returns how many bytes a pipe holds.
func UnreadBytes(pipe int) (int, error) {
	count, err := unix.IoctlGetUint32(pipe, unix.TIOCINQ)
	return int(count), err
}

// MemoryFile returns a new file of zeros that lies in memory. Its name is only for tools to show.
func MemoryFile(name string, size int) (int, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return -1, err
	}
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return -1, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

// SealedFile returns a file in memory whose content nobody can change.
func SealedFile(name string, content []byte) (int, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return -1, err
	}
	_, err = unix.Pwrite(fd, content, 0)
	if err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK)
	}
	if err != nil {
		return -1, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

package linux

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"syscall"
	"time"
	"unsafe"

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

// RenameToNew moves a file, unless there is an entry of the new name.
func RenameToNew(from, to string) error {
	return unix.Renameat2(WorkingFolder, from, WorkingFolder, to, unix.RENAME_NOREPLACE)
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

// SetFileTimes puts one time in all those of a file's description.
func SetFileTimes(info *syscall.Stat_t, to time.Time) {
	info.Mtim = syscall.Timespec(timespecOf(to))
	info.Atim = info.Mtim
	info.Ctim = info.Mtim
}

func timespecOf(t time.Time) unix.Timespec {
	return unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())}
}

// SetOpenFileTimes is futimens(3).
func SetOpenFileTimes(fd int, times *[2]unix.Timespec) error {
	if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(times)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// Write returns how many bytes it wrote.
func Write(fd int, data []byte) (int, error) { return unix.Write(fd, data) }

// Duplicate returns a copy of a descriptor, which child processes do not inherit.
func Duplicate(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) }

// Reopen opens a descriptor's file again, for reading, with a position and locks of its own. It needs /proc.
func Reopen(fd int) (int, error) {
	return unix.Open("/proc/self/fd/"+strconv.Itoa(fd), unix.O_RDONLY|unix.O_CLOEXEC, 0)
}

// UnreadBytes returns how many bytes a pipe holds.
func UnreadBytes(pipe int) (int, error) {
	count, err := unix.IoctlGetUint32(pipe, unix.TIOCINQ)
	return int(count), err
}

// NewMemoryFile returns an empty file in memory, which can be sealed. A process that may not make its own replaces this as it starts.
var NewMemoryFile = func(name string) (int, error) { return unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING) }

// MemoryFile returns a new file of zeros that lies in memory. Its name is only for tools to show.
func MemoryFile(name string, size int) (int, error) {
	fd, err := NewMemoryFile(name)
	if err != nil {
		return -1, err
	}
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return -1, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

// SealedFile returns a file in memory whose content nobody can change.
func SealedFile(name string, content []byte, mode uint32, modified time.Time) (int, error) {
	return SealedCopy(name, bytes.NewReader(content), mode, modified)
}

// SealedCopy is SealedFile for all that a reader has.
func SealedCopy(name string, content io.Reader, mode uint32, modified time.Time) (int, error) {
	fd, err := NewMemoryFile(name)
	if err != nil {
		return -1, err
	}
	_, err = io.Copy(io.NewOffsetWriter(descriptor(fd), 0), content)
	// A sandbox may be refused both. The content is what matters.
	refused := cmp.Or(unix.Fchmod(fd, mode), SetOpenFileTimes(fd, &[2]unix.Timespec{timespecOf(modified), timespecOf(modified)}))
	if !errors.Is(refused, unix.EPERM) {
		err = cmp.Or(err, refused)
	}
	if err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK)
	}
	if err != nil {
		return -1, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

type descriptor int

func (fd descriptor) WriteAt(data []byte, offset int64) (written int, err error) {
	for written < len(data) {
		count, err := unix.Pwrite(int(fd), data[written:], offset+int64(written))
		if err != nil {
			return written, err
		}
		written += count
	}
	return written, nil
}

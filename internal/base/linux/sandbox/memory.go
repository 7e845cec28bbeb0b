package sandbox

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// keepsSize are the seals without which a process could take pages from under the mapping of another.
const keepsSize = unix.F_SEAL_SHRINK | unix.F_SEAL_GROW | unix.F_SEAL_SEAL

func newMemoryFile(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func seal(file *os.File, seals int) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, seals)
	return err
}

func share(size int) (file *os.File, shared []byte, err error) {
	file, err = newMemoryFile("vitro-shared")
	if err != nil {
		return nil, nil, err
	}
	err = errors.Join(file.Truncate(int64(size)), seal(file, keepsSize))
	if err == nil {
		shared, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, shared, nil
}

// Unshare unmaps the memory of a [Process].
func Unshare(shared []byte) {
	_ = unix.Munmap(shared) // It fails only for what is not mapped.
}

// Sealed returns a file in memory that no process can change, and that many may therefore share.
func Sealed(name string, content []byte) (*os.File, error) {
	file, err := newMemoryFile(name)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(content)
	if err == nil {
		err = seal(file, keepsSize|unix.F_SEAL_WRITE)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// MapShared maps all of a file so that others see what is written, and closes it.
func MapShared(file *os.File) ([]byte, error) { return mapWhole(file, unix.MAP_SHARED) }

// MapPrivate maps all of a file as a copy, and closes it.
func MapPrivate(file *os.File) ([]byte, error) { return mapWhole(file, unix.MAP_PRIVATE) }

func mapWhole(file *os.File, flags int) ([]byte, error) {
	defer file.Close() //nolint:errcheck // The mapping keeps it.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, flags)
}

// Duplicate returns another descriptor of a file.
func Duplicate(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

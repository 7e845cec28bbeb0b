package metadata

import (
	"errors"

	"golang.org/x/sys/unix"
)

// A mapping is private and writable because a program may write to a static field that has an RVA.
const mappingAccess = unix.PROT_READ | unix.PROT_WRITE

// mapFile maps a whole file. It avoids [os.File], whose registration with the poller costs more than the mapping.
func mapFile(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	data, err := mapDescriptor(fd)
	if closeErr := unix.Close(fd); err == nil && closeErr != nil {
		return nil, errors.Join(closeErr, unix.Munmap(data))
	}
	return data, err
}

func mapDescriptor(fd int) ([]byte, error) {
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return nil, err
	}
	switch kind := info.Mode & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
		return nil, unix.EISDIR
	case kind != unix.S_IFREG:
		return nil, ErrNotAssembly
	case info.Size == 0:
		return nil, ErrEmpty
	}
	return unix.Mmap(fd, 0, int(info.Size), mappingAccess, unix.MAP_PRIVATE)
}

func mapAnonymous(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, mappingAccess, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
}

func mapCopy(data []byte) ([]byte, error) {
	if len(data) == 0 {
		return nil, ErrEmpty
	}
	mapped, err := mapAnonymous(len(data))
	copy(mapped, data)
	return mapped, err
}

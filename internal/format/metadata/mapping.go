package metadata

import (
	"golang.org/x/sys/unix"
)

// A mapping is private and writable because a program may write to a static field that has an RVA.
const mappingAccess = unix.PROT_READ | unix.PROT_WRITE

func mapDescriptor(fd int, info *unix.Stat_t) ([]byte, error) {
	if err := unix.Fstat(fd, info); err != nil {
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

// A Stamp changes whenever a file does. Its times are in nanoseconds.
type Stamp struct {
	Device, Inode           uint64
	Size, Modified, Changed int64
}

func stampFrom(info *unix.Stat_t) Stamp {
	return Stamp{info.Dev, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano()}
}

// StampOf returns that of the file which a module has mapped or, for nil, of the file that is at a path now.
func StampOf(path string, m *Module) (Stamp, error) {
	if m != nil {
		return m.stamp, nil
	}
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	return stampFrom(&info), err
}

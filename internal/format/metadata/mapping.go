package metadata

import (
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// A mapping is private and writable because a program may write to a static field that has an RVA.
const mappingAccess = linux.ReadWrite

func mapDescriptor(fd int, info *syscall.Stat_t) (*mem.File, error) {
	if err := syscall.Fstat(fd, info); err != nil {
		return nil, err
	}
	switch kind := info.Mode & syscall.S_IFMT; {
	case kind == syscall.S_IFDIR:
		return nil, syscall.EISDIR
	case kind != syscall.S_IFREG:
		return nil, ErrNotAssembly
	case info.Size == 0:
		return nil, ErrEmpty
	}
	return mem.MapFile(fd, mem.Size(info.Size), mappingAccess)
}

func mapCopy(data []byte) ([]byte, error) {
	if len(data) == 0 {
		return nil, ErrEmpty
	}
	mapped, err := linux.Commit(len(data))
	copy(mapped, data)
	return mapped, err
}

// A Stamp changes whenever a file does. Its times are in nanoseconds.
type Stamp struct {
	Device, Inode           uint64
	Size, Modified, Changed int64
}

func stampFrom(info *syscall.Stat_t) Stamp {
	modified, changed := linux.FileTimes(info)
	return Stamp{info.Dev, info.Ino, info.Size, modified.UnixNano(), changed.UnixNano()}
}

// StampOf returns that of the file which a module has mapped or, for nil, of the file that is at a path now.
func StampOf(path string, m *Module) (Stamp, error) {
	if m != nil {
		return m.stamp, nil
	}
	var info syscall.Stat_t
	err := syscall.Stat(path, &info)
	return stampFrom(&info), err
}

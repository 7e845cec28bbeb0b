package platform

import (
	"errors"
	"io/fs"
	"path"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
)

// A place is where a path leads.
type place struct {
	// name is absolute, unless it is the system's to resolve.
	name string
	// mount is nil outside the mounts on the disk, and inFS outside the others. within is the path from the root of either.
	mount  *Mount
	inFS   *goFS
	within string
	// isSystem and isInMemory say where else it is, if anywhere.
	isSystem, isInMemory bool
}

func (f *FileSystem) locate(name string) place {
	if f.grants == nil {
		return place{name: name, isSystem: !f.inMemory.Holds(name), isInMemory: f.inMemory.Holds(name)}
	}
	if !path.IsAbs(name) {
		name = path.Join(f.confinedDir(), name)
	}
	p := place{name: path.Clean(name)}
	p.isInMemory = f.inMemory.Holds(p.name)
	if !p.isInMemory {
		p.mount, p.within = f.grants.mountOf(p.name)
	}
	if p.mount != nil && p.mount.FS != nil {
		p.inFS = &goFS{FS: p.mount.FS, grants: f.grants, largest: int64(f.Budget.Limit())}
		p.mount = nil
	}
	return p
}

// checkWritable says why a place cannot be changed.
func (p place) checkWritable(last linkPolicy) error {
	switch {
	case p.isSystem, p.mount != nil && p.mount.IsWritable && !p.mount.isProtected(p.within, last):
		return nil
	case p.isInMemory, p.inFS != nil, p.mount != nil:
		return syscall.EROFS
	}
	return syscall.EACCES
}

// open does not wait for the other end of a FIFO, since nothing could end that wait.
func (p place) open(flags int, mode uint32) (int, error) {
	if flags&syscall.O_NOFOLLOW != 0 {
		if info, err := p.mount.Root.Lstat(p.within); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return -1, syscall.ELOOP
		}
	}
	if p.mount.OpenToWrite != nil && flags&(syscall.O_WRONLY|syscall.O_RDWR) != 0 {
		return p.mount.OpenToWrite(p.within, flags, mode)
	}
	file, err := p.mount.Root.OpenFile(p.within, flags|syscall.O_NONBLOCK, fs.FileMode(mode).Perm())
	if err != nil {
		return -1, withErrno(err)
	}
	defer file.Close() //nolint:errcheck // The copy keeps it open.
	if err := syscall.SetNonblock(int(file.Fd()), false); err != nil {
		return -1, err
	}
	return linux.Duplicate(int(file.Fd()))
}

func (p place) inFolder(call EntryCall) error {
	if p.isSystem {
		return call(linux.WorkingFolder, p.name)
	}
	folder, err := p.mount.Root.OpenFile(path.Dir(p.within), syscall.O_DIRECTORY, 0)
	if err != nil {
		return withErrno(err)
	}
	defer folder.Close() //nolint:errcheck // It was only read.
	return call(int(folder.Fd()), path.Base(p.within))
}

// withErrno gives a number to the one error of os.Root that has none: that a path leads out.
func withErrno(err error) error {
	if _, isErrno := errors.AsType[syscall.Errno](err); err != nil && !isErrno {
		return syscall.EACCES
	}
	return err
}

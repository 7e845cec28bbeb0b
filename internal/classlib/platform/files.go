package platform

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A FileSystem is the files that one runtime sees. Its methods take the place of the system calls that name a file.
//
// A path leads into the folder in memory, into a mount, or, unless the runtime is confined, to the system. What is not granted
// does not exist, and cannot be made.
type FileSystem struct {
	inMemory Folder
	grants   *Grants

	mu sync.Mutex
	// dir is the working folder of a confined runtime, once it has set one.
	dir string
}


// showsSystem reports whether the runtime may see which files exist outside its mounts, as it must to find a program.
func (f *FileSystem) showsSystem() bool { return f.grants == nil || f.grants.Processes }

// A place is where a path leads.
type place struct {
	// name is absolute, unless it is the system's to resolve.
	name string
	// mount is nil outside the mounts. within is the path from its root.
	mount  *Mount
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
	return p
}

// checkWritable says why a place cannot be changed.
func (p place) checkWritable(last linkPolicy) error {
	switch {
	case p.isSystem, p.mount != nil && p.mount.IsWritable && !p.mount.isProtected(p.within, last):
		return nil
	case p.isInMemory, p.mount != nil:
		return unix.EROFS
	}
	return unix.EACCES
}

// MayChange reports whether the grants let the runtime change the file that a path leads to.
func (f *FileSystem) MayChange(name string) bool {
	return f.locate(name).checkWritable(followsLink) == nil
}

// confined gives a number to the one error of os.Root that has none: that a path leads out.
func confined(err error) error {
	if _, isErrno := errors.AsType[unix.Errno](err); err != nil && !isErrno {
		return unix.EACCES
	}
	return err
}

// Open returns a descriptor, which the caller must close.
func (f *FileSystem) Open(name string, flags int, mode uint32) (int, error) {
	p := f.locate(name)
	if flags&(unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC) != 0 {
		if err := p.checkWritable(followsLink); err != nil {
			return -1, err
		}
	}
	switch content := f.inMemory.File(p.name); {
	case p.isSystem:
		return unix.Open(name, flags, mode)
	case p.mount != nil:
		return p.open(flags, mode)
	case content != nil:
		return sealedCopy(path.Base(name), content)
	case f.List(name) != nil:
		return -1, unix.EISDIR
	}
	return -1, unix.ENOENT
}

// open does not wait for the other end of a FIFO, since nothing could end that wait.
func (p place) open(flags int, mode uint32) (int, error) {
	if flags&unix.O_NOFOLLOW != 0 {
		if info, err := p.mount.Root.Lstat(p.within); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return -1, unix.ELOOP
		}
	}
	file, err := p.mount.Root.OpenFile(p.within, flags|unix.O_NONBLOCK, fs.FileMode(mode).Perm())
	if err != nil {
		return -1, confined(err)
	}
	defer file.Close() //nolint:errcheck // The copy keeps it open.
	if err := unix.SetNonblock(int(file.Fd()), false); err != nil {
		return -1, err
	}
	return unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// sealedCopy returns a real descriptor, on which all other calls work as they are.
func sealedCopy(name string, content []byte) (int, error) {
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

// OpenAssembly opens one that the program asks for by its path.
func (f *FileSystem) OpenAssembly(name string) (*metadata.Module, error) {
	if p := f.locate(name); p.isSystem || f.inMemory.File(p.name) != nil {
		return f.inMemory.OpenAssembly(p.name, false)
	}
	fd, err := f.Open(name, unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd) //nolint:errcheck // The mapping keeps the file.
	return metadata.OpenDescriptor(name, fd)
}

// Stat describes a file, or what a link leads to.
func (f *FileSystem) Stat(name string) (syscall.Stat_t, error) {
	return f.stat(name, syscall.Stat, (*os.Root).Stat)
}

// Lstat describes a file, or a link itself.
func (f *FileSystem) Lstat(name string) (syscall.Stat_t, error) {
	return f.stat(name, syscall.Lstat, (*os.Root).Lstat)
}

func (f *FileSystem) stat(name string, inSystem func(string, *syscall.Stat_t) error, inMount func(*os.Root, string) (fs.FileInfo, error)) (s syscall.Stat_t, err error) {
	p := f.locate(name)
	if p.mount != nil {
		info, err := inMount(p.mount.Root, p.within)
		if err != nil {
			return s, confined(err)
		}
		return *info.Sys().(*syscall.Stat_t), nil
	}
	inode := uint64(crc32.ChecksumIEEE([]byte(path.Clean(p.name))))
	switch content := f.inMemory.File(p.name); {
	case content != nil:
		return syscall.Stat_t{Mode: unix.S_IFREG | 0o444, Ino: inode, Size: int64(len(content))}, nil
	case f.List(name) != nil:
		return syscall.Stat_t{Mode: unix.S_IFDIR | 0o555, Ino: inode}, nil
	case p.isInMemory || !f.showsSystem():
		return s, unix.ENOENT
	}
	err = inSystem(p.name, &s)
	return s, err
}

// Access says why a file cannot be used in some way.
func (f *FileSystem) Access(name string, mode uint32) error {
	p := f.locate(name)
	if p.isSystem {
		return unix.Access(name, mode)
	}
	switch s, err := f.Stat(name); {
	case err != nil:
		return err
	case mode&unix.X_OK != 0 && s.Mode&0o111 == 0:
		return unix.EACCES
	case mode&unix.W_OK != 0:
		return p.checkWritable(followsLink)
	}
	return nil
}

// Chmod changes the permissions of a file, or of what a link leads to. A confined runtime sets no special bits.
func (f *FileSystem) Chmod(name string, mode uint32) error {
	p := f.locate(name)
	if err := p.checkWritable(followsLink); err != nil {
		return err
	}
	if p.isSystem {
		return unix.Chmod(name, mode)
	}
	return confined(p.mount.Root.Chmod(p.within, fs.FileMode(mode).Perm()))
}

// An EntryCall is a system call on a name in a folder. It must not follow a link of that name.
type EntryCall func(folder int, name string) error

// Change makes a call that changes the entry at a path.
func (f *FileSystem) Change(name string, call EntryCall) error {
	p := f.locate(name)
	if err := p.checkWritable(keepsLink); err != nil {
		return err
	}
	return p.inFolder(call)
}

// Rename moves an entry. It takes no read-only folder along.
func (f *FileSystem) Rename(from, to string) error {
	if p := f.locate(from); p.mount != nil && p.mount.holdsProtected(p.within) {
		return unix.EBUSY
	}
	return f.Change(from, func(fromFolder int, fromName string) error {
		return f.Change(to, func(toFolder int, toName string) error { return unix.Renameat(fromFolder, fromName, toFolder, toName) })
	})
}

// Link asks that both places be writable, since a link to a file would be a way to write to it.
func (f *FileSystem) Link(from, to string) error {
	return f.Change(from, func(fromFolder int, fromName string) error {
		return f.Change(to, func(toFolder int, toName string) error { return unix.Linkat(fromFolder, fromName, toFolder, toName, 0) })
	})
}

// Examine makes one that changes nothing.
func (f *FileSystem) Examine(name string, call EntryCall) error {
	if p := f.locate(name); p.isSystem || p.mount != nil {
		return p.inFolder(call)
	}
	_, err := f.Lstat(name)
	return cmp.Or(err, error(unix.EINVAL))
}

func (p place) inFolder(call EntryCall) error {
	if p.isSystem {
		return call(unix.AT_FDCWD, p.name)
	}
	folder, err := p.mount.Root.OpenFile(path.Dir(p.within), unix.O_DIRECTORY, 0)
	if err != nil {
		return confined(err)
	}
	defer folder.Close() //nolint:errcheck // It was only read.
	return call(int(folder.Fd()), path.Base(p.within))
}

// List returns the names in a folder that only the runtime sees: one of its Folder, or one on the way to a mount. It
// returns nil for any other.
func (f *FileSystem) List(name string) []string {
	p := f.locate(name)
	switch {
	case p.isInMemory:
		return f.inMemory.List(p.name)
	case p.isSystem || p.mount != nil:
		return nil
	}
	var names []string
	if p.name == "/" {
		names = []string{}
	}
	for _, m := range f.grants.Mounts {
		if rest, ok := below(p.name, m.At); ok {
			first, _, _ := strings.Cut(rest, "/")
			names = append(names, first)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SystemPath returns the system's name for a file that the runtime can see.
func (f *FileSystem) SystemPath(name string) (string, error) {
	p := f.locate(name)
	if p.isSystem {
		return name, nil
	}
	switch _, err := f.Stat(name); {
	case err != nil:
		return "", err
	case p.mount != nil:
		return filepath.Join(p.mount.Root.Name(), p.within), nil
	case p.isInMemory || !f.showsSystem():
		return "", unix.EACCES
	}
	return p.name, nil
}

// RealPath returns a file's absolute path. Only on the system are links resolved.
func (f *FileSystem) RealPath(name string) (string, error) {
	if p := f.locate(name); !p.isSystem {
		return p.name, f.Access(name, unix.F_OK)
	}
	// This gives the system's own error, where package filepath has some with no number.
	if err := unix.Access(name, unix.F_OK); err != nil {
		return "", err
	}
	if !path.IsAbs(name) {
		dir, err := unix.Getwd()
		if err != nil {
			return "", err
		}
		name = dir + "/" + name
	}
	return filepath.EvalSymlinks(name)
}

// Dir returns the working folder. That of a confined runtime is its own, and starts as its first mount.
func (f *FileSystem) Dir() (string, error) {
	if f.grants != nil {
		return f.confinedDir(), nil
	}
	return unix.Getwd()
}

func (f *FileSystem) confinedDir() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == "" && len(f.grants.Mounts) > 0 {
		return f.grants.Mounts[0].At
	}
	return cmp.Or(f.dir, "/")
}

// SetDir changes it.
func (f *FileSystem) SetDir(name string) error {
	if f.grants == nil {
		return unix.Chdir(name)
	}
	switch s, err := f.Stat(name); {
	case err != nil:
		return err
	case s.Mode&unix.S_IFMT != unix.S_IFDIR:
		return unix.ENOTDIR
	}
	name = f.locate(name).name
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dir = name
	return nil
}

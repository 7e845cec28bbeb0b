package platform

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
)

// A FileSystem is the files that one runtime sees. Its methods take the place of the system calls that name a file.
//
// A path leads into the folder in memory, into a mount, or, unless the runtime is confined, to the system. What is not granted
// does not exist, and cannot be made.
type FileSystem struct {
	// Overlay may be nil. It applies to the system's paths, and must be set before the runtime starts.
	Overlay *Overlay
	// Budget may be nil. No file that is larger is copied out of an FS.
	Budget *mem.Budget

	inMemory Folder
	grants   *Grants

	mu sync.Mutex
	// dir is the working folder of a confined runtime, once it has set one.
	dir string
}

// showsSystem reports whether the runtime may see which files exist outside its mounts, as it must to find a program.
func (f *FileSystem) showsSystem() bool { return f.grants == nil || f.grants.Processes }

// MayChange reports whether the grants let the runtime change the file that a path leads to.
func (f *FileSystem) MayChange(name string) bool {
	return f.locate(name).checkWritable(followsLink) == nil
}

// Open returns a descriptor, which the caller must close.
func (f *FileSystem) Open(name string, flags int, mode uint32) (int, error) {
	p := f.locate(name)
	if flags&(writes|syscall.O_CREAT) != 0 {
		if err := f.checkChange(p, followsLink); err != nil {
			return -1, err
		}
	}
	switch file, isInMemory := f.inMemory.files[path.Clean(p.name)]; {
	case p.isSystem:
		return f.openInSystem(name, flags, mode)
	case p.mount != nil:
		return p.open(flags, mode)
	case p.inFS != nil:
		return p.inFS.open(p.within, flags)
	case isInMemory:
		return file.open(name)
	case f.List(name) != nil:
		return -1, syscall.EISDIR
	}
	f.grants.Refuse(ToRead, p.name)
	return -1, syscall.ENOENT
}

// writes has the flags that open a file in order to change it.
const writes = syscall.O_WRONLY | syscall.O_RDWR | syscall.O_TRUNC

func (f *FileSystem) openInSystem(name string, flags int, mode uint32) (int, error) {
	const createsNew = syscall.O_CREAT | syscall.O_EXCL
	entry, isShown := f.Overlay.findShown(name)
	var err error
	switch {
	case isShown && flags&createsNew == createsNew:
		return -1, syscall.EEXIST
	case isShown && (flags&writes == 0 || entry.isFolder):
		return f.Overlay.openToRead(entry)
	case isShown || flags&syscall.O_CREAT != 0:
		err = f.Overlay.CopyToDisk(name)
	}
	if err != nil {
		return -1, err
	}
	return syscall.Open(name, flags, mode)
}

// InMemory returns the file that a path leads to, if it is one that the system cannot see.
func (f *FileSystem) InMemory(name string) (file File, ok bool) {
	if entry, isShown := f.Overlay.findShown(name); isShown {
		file, ok = f.Overlay.files.files[entry.inMemory]
		return file, ok
	}
	p := f.locate(name)
	if p.inFS != nil {
		file, err := p.inFS.read(p.within)
		return file, err == nil
	}
	file, ok = f.inMemory.files[path.Clean(p.name)]
	return file, ok
}

// IsInFS reports whether a path leads into a mount that has an FS.
func (f *FileSystem) IsInFS(name string) bool { return f.locate(name).inFS != nil }

// OpenAssembly opens an assembly that the program asks for by its path.
func (f *FileSystem) OpenAssembly(name string) (*metadata.Module, error) {
	p := f.locate(name)
	if p.inFS != nil {
		file, err := p.inFS.read(p.within)
		if err != nil {
			return nil, err
		}
		return metadata.OpenMemory(p.name, file.Content(), false)
	}
	if file, ok := f.InMemory(name); ok {
		return metadata.OpenMemory(p.name, file.Content(), false)
	}
	if p.isSystem {
		return metadata.Open(name)
	}
	fd, err := f.Open(name, syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd) //nolint:errcheck // The mapping keeps the file.
	return metadata.OpenDescriptor(name, fd)
}

// Stat describes a file, or what a link leads to.
func (f *FileSystem) Stat(name string) (syscall.Stat_t, error) {
	return f.stat(name, followsLink)
}

// Lstat describes a file, or a link itself.
func (f *FileSystem) Lstat(name string) (syscall.Stat_t, error) {
	return f.stat(name, keepsLink)
}

func (f *FileSystem) stat(name string, last linkPolicy) (s syscall.Stat_t, err error) {
	inSystem, inMount := syscall.Stat, (*os.Root).Stat
	if last == keepsLink {
		inSystem, inMount = syscall.Lstat, (*os.Root).Lstat
	}
	p := f.locate(name)
	if p.mount != nil {
		info, err := inMount(p.mount.Root, p.within)
		if err != nil {
			return s, withErrno(err)
		}
		return *info.Sys().(*syscall.Stat_t), nil
	}
	switch {
	case p.inFS != nil:
		return p.inFS.stat(p.within, inodeOf(p.name))
	case p.isInMemory:
		return f.inMemory.stat(p.name)
	case !p.isSystem && f.List(name) != nil:
		return syscall.Stat_t{Mode: syscall.S_IFDIR | 0o555, Ino: inodeOf(p.name)}, nil
	case !f.showsSystem():
		f.grants.Refuse(ToRead, p.name)
		return s, syscall.ENOENT
	}
	err = inSystem(p.name, &s)
	if entry, ok := f.Overlay.findAfter(err, name); ok {
		return f.Overlay.files.stat(entry.inMemory)
	}
	return s, err
}

// Access says why a file cannot be used in some way.
func (f *FileSystem) Access(name string, mode uint32) error {
	p := f.locate(name)
	if p.isSystem {
		err := syscall.Access(name, mode)
		if entry, ok := f.Overlay.findAfter(err, name); ok {
			return f.Overlay.access(entry, mode)
		}
		return err
	}
	switch s, err := f.Stat(name); {
	case err != nil:
		return err
	case mode&linux.CanExecute != 0 && s.Mode&0o111 == 0:
		return syscall.EACCES
	case mode&linux.CanWrite != 0:
		return p.checkWritable(followsLink)
	}
	return nil
}

// Chmod changes the permissions of a file, or of what a link leads to. A confined runtime sets no special bits.
func (f *FileSystem) Chmod(name string, mode uint32) error {
	p := f.locate(name)
	if err := f.checkChange(p, followsLink); err != nil {
		return err
	}
	if !p.isSystem {
		return withErrno(p.mount.Root.Chmod(p.within, fs.FileMode(mode).Perm()))
	}
	if err := f.Overlay.CopyToDisk(name); err != nil {
		return err
	}
	return syscall.Chmod(name, mode)
}

// An EntryCall is a system call on a name in a folder. It must not follow a link of that name.
type EntryCall func(folder int, name string) error

// Change makes a call that creates or changes the entry at a path.
func (f *FileSystem) Change(name string, call EntryCall) error {
	if err := f.Overlay.CopyToDisk(name); err != nil {
		return err
	}
	return f.changeOnDisk(name, call)
}

// Remove makes a call that takes the entry at a path away.
func (f *FileSystem) Remove(name string, call EntryCall) error {
	if _, ok := f.Overlay.findShown(name); ok {
		return syscall.EROFS
	}
	return f.changeOnDisk(name, call)
}

func (f *FileSystem) changeOnDisk(name string, call EntryCall) error {
	p := f.locate(name)
	if err := f.checkChange(p, keepsLink); err != nil {
		return err
	}
	return p.inFolder(call)
}

// Rename moves an entry. It takes no read-only folder along.
func (f *FileSystem) Rename(from, to string) error {
	if p := f.locate(from); p.mount != nil && p.mount.holdsProtected(p.within) {
		return syscall.EBUSY
	}
	if entry, ok := f.Overlay.find(from); ok && entry.isFolder {
		return syscall.EROFS
	}
	if err := f.Overlay.makeParent(to); err != nil {
		return err
	}
	return f.Remove(from, func(fromFolder int, fromName string) error {
		return f.changeOnDisk(to, func(toFolder int, toName string) error { return linux.RenameAt(fromFolder, fromName, toFolder, toName) })
	})
}

// Link gives a file another name. It asks that both places be writable, since a link to a file would be a way to write to it.
func (f *FileSystem) Link(from, to string) error {
	return f.Change(from, func(fromFolder int, fromName string) error {
		return f.Change(to, func(toFolder int, toName string) error { return linux.LinkAt(fromFolder, fromName, toFolder, toName) })
	})
}

// Examine makes a call that only looks at the entry at a path.
func (f *FileSystem) Examine(name string, call EntryCall) error {
	_, isShown := f.Overlay.findShown(name)
	if p := f.locate(name); p.isSystem && !isShown || p.mount != nil {
		return p.inFolder(call)
	}
	_, err := f.Lstat(name)
	return cmp.Or(err, error(syscall.EINVAL))
}

// List returns the names in a folder that the system cannot list as the runtime sees it: one of its Folder, its Overlay or an FS, or
// one on the way to a mount. It returns nil for any other.
func (f *FileSystem) List(name string) []string {
	p := f.locate(name)
	switch {
	case p.isInMemory:
		return f.inMemory.List(p.name)
	case p.isSystem:
		return f.Overlay.list(name)
	case p.mount != nil:
		return nil
	}
	var names []string
	if p.inFS != nil {
		names = p.inFS.list(p.within)
		if names == nil {
			return nil
		}
	} else if p.name == "/" {
		names = []string{}
	}
	for _, m := range f.grants.Mounts {
		if rest, ok := below(p.name, m.At); ok && rest != "" {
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
	case p.isInMemory || p.inFS != nil || !f.showsSystem():
		return "", syscall.EACCES
	}
	return p.name, nil
}

// PathToWatch is SystemPath for a folder whose changes are wanted. If it is required and only in memory, it is made on the disk,
// or the result is "": it then cannot change.
func (f *FileSystem) PathToWatch(name string, isRequired bool) (string, error) {
	isInMemory := f.locate(name).isInMemory || f.IsInFS(name)
	switch {
	case isInMemory && !isRequired:
		return "", syscall.ENOENT
	case isInMemory:
		return "", f.Access(name, linux.Exists)
	case !isRequired:
		return f.SystemPath(name)
	}
	if err := f.Overlay.makeFolder(name); err != nil {
		return "", nil //nolint:nilerr // Nothing can be put in a folder that cannot be made.
	}
	return f.SystemPath(name)
}

// RealPath returns a file's absolute path. Only on the system are links resolved.
func (f *FileSystem) RealPath(name string) (string, error) {
	if p := f.locate(name); !p.isSystem {
		return p.name, f.Access(name, linux.Exists)
	}
	if entry, ok := f.Overlay.findShown(name); ok {
		dir, err := f.RealPath(entry.dir)
		return path.Join(dir, entry.within), err
	}
	// This gives the system's own error, where package filepath has some with no number.
	if err := syscall.Access(name, linux.Exists); err != nil {
		return "", err
	}
	if !path.IsAbs(name) {
		dir, err := syscall.Getwd()
		if err != nil {
			return "", err
		}
		name = dir + "/" + name
	}
	return filepath.EvalSymlinks(name)
}

// Dir returns the working folder. That of a confined runtime is its own.
func (f *FileSystem) Dir() (string, error) {
	if f.grants != nil {
		return f.confinedDir(), nil
	}
	return syscall.Getwd()
}

func (f *FileSystem) confinedDir() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	first := "/"
	if len(f.grants.Mounts) > 0 {
		first = f.grants.Mounts[0].At
	}
	return cmp.Or(f.dir, f.grants.Dir, first)
}

// SetDir changes the working folder.
func (f *FileSystem) SetDir(name string) error {
	if err := f.Overlay.makeFolder(name); err != nil {
		return err
	}
	if f.grants == nil {
		return syscall.Chdir(name)
	}
	switch s, err := f.Stat(name); {
	case err != nil:
		return err
	case s.Mode&syscall.S_IFMT != syscall.S_IFDIR:
		return syscall.ENOTDIR
	}
	name = f.locate(name).name
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dir = name
	return nil
}

package namedmutex

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// Every process that has a mutex open holds a shared flock on its file. So one that gets the exclusive lock is alone with the file:
// it takes a file that it finds for a leftover, and removes one that it closes.

var (
	// ErrNotFound reports that no process has a mutex of the name.
	ErrNotFound = errors.New("there is no such mutex")
	// ErrWrongKind reports that the name's file holds something else.
	ErrWrongKind = errors.New("the file is not that of a mutex of this version")
)

const (
	allRights   = 0o777
	ownerRights = 0o700
	othersWrite = 0o022
)

func failed(operation, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: name, Err: err}
}

func flock(fd, how int) error {
	for {
		if err := unix.Flock(fd, how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// checkTemporaryFolder refuses one in which another user could replace this one's folder.
func (r *Registry) checkTemporaryFolder(name Name) error {
	s, err := r.process.Files.Stat(temporaryFolder)
	if err != nil {
		return failed("stat", temporaryFolder, err)
	}
	isPrivate := int(s.Uid) == os.Geteuid() && s.Mode&othersWrite == 0
	if name.isForUser && s.Mode&unix.S_ISVTX == 0 && !isPrivate {
		return fmt.Errorf("%s can be changed by other users, and has no sticky bit", temporaryFolder)
	}
	return nil
}

// prepareFolder makes sure that a folder exists, and has the rights that the name calls for.
func (r *Registry) prepareFolder(folder string, name Name, mayCreate bool) error {
	s, err := r.process.Files.Stat(folder)
	if errors.Is(err, unix.ENOENT) {
		if !mayCreate {
			return ErrNotFound
		}
		err = r.makeFolder(folder, name.folderMode())
		if err != nil {
			return failed("mkdir", folder, err)
		}
		s, err = r.process.Files.Stat(folder)
	}
	switch {
	case err != nil:
		return failed("stat", folder, err)
	case s.Mode&unix.S_IFMT != unix.S_IFDIR:
		return failed("stat", folder, unix.ENOTDIR)
	case name.isForUser && int(s.Uid) != os.Geteuid():
		return fmt.Errorf("%s belongs to user %d", folder, s.Uid)
	case s.Mode&allRights == name.folderMode():
		return nil
	case mayCreate && r.process.Files.Chmod(folder, name.folderMode()) == nil:
		return nil
	case name.isForUser || s.Mode&ownerRights != ownerRights:
		return fmt.Errorf("%s has the permissions %o", folder, s.Mode&allRights)
	}
	return nil
}

// makeFolder moves a finished folder into place, so that no other user finds it with the rights that the umask left it.
func (r *Registry) makeFolder(folder string, mode uint32) error {
	draft := path.Join(temporaryFolder, ".dotnet."+rand.Text())
	err := r.process.Files.Change(draft, func(parent int, entry string) error { return unix.Mkdirat(parent, entry, ownerRights) })
	if err != nil {
		return err
	}
	err = r.process.Files.Chmod(draft, mode)
	if err == nil {
		err = r.process.Files.Rename(draft, folder)
	}
	if err != nil {
		r.remove(draft, unix.AT_REMOVEDIR)
	}
	if errors.Is(err, unix.EEXIST) || errors.Is(err, unix.ENOTEMPTY) {
		return nil // Another process was first.
	}
	return err
}

// remove may fail: what is left behind is taken for a leftover.
func (r *Registry) remove(name string, flags int) {
	_ = r.process.Files.Change(name, func(parent int, entry string) error { return unix.Unlinkat(parent, entry, flags) })
}

// lockScope keeps all processes from making and removing files, until the function that it returns is called.
func (r *Registry) lockScope(folder string) (unlock func(), err error) {
	fd, err := r.process.Files.Open(folder, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, failed("open", folder, err)
	}
	unlock = func() {
		// A child that is just being started shares the descriptor, so closing it is not enough.
		_ = flock(fd, unix.LOCK_UN)
		_ = unix.Close(fd)
	}
	if err := flock(fd, unix.LOCK_EX); err != nil {
		unlock()
		return nil, failed("flock", folder, err)
	}
	return unlock, nil
}

// prepareScope makes the folders down to the one that is locked.
func (r *Registry) prepareScope(name Name, mayCreate bool) error {
	if err := r.checkTemporaryFolder(name); err != nil {
		return err
	}
	if err := r.prepareFolder(path.Dir(name.scopeFolder()), name, mayCreate); err != nil {
		return err
	}
	return r.prepareFolder(name.scopeFolder(), name, mayCreate)
}

// A file is that of an open mutex.
type file struct {
	path, scope string
	fd          int
	// pages is a page of this process's own, and after it the file's.
	pages mem.Region
}

func (f *file) shared() *sharedMutex { return mem.At[sharedMutex](f.pages.Base.Add(mem.PageSize)) }

// openFile needs the scope's lock.
func (r *Registry) openFile(name Name, mayCreate bool) (f *file, isNew bool, err error) {
	folder := name.sessionFolder()
	if err := r.prepareFolder(folder, name, mayCreate); err != nil {
		return nil, false, err
	}
	f = &file{path: folder + "/" + name.file, scope: name.scopeFolder()}
	f.fd, err = r.openOrCreate(f.path, name, mayCreate)
	if err != nil {
		return nil, false, err
	}
	isNew = flock(f.fd, unix.LOCK_EX|unix.LOCK_NB) == nil
	if isNew && !mayCreate {
		err = ErrNotFound
	} else {
		err = f.attach(isNew)
	}
	if err != nil {
		r.dropFile(f)
		return nil, false, errors.Join(err, f.close())
	}
	return f, isNew, nil
}

func (r *Registry) openOrCreate(location string, name Name, mayCreate bool) (fd int, err error) {
	const flags = unix.O_RDWR | unix.O_CLOEXEC | unix.O_NOFOLLOW
	fd, err = r.process.Files.Open(location, flags, 0)
	switch {
	case err == nil:
		err = checkOwner(fd, name)
	case !errors.Is(err, unix.ENOENT):
		return -1, failed("open", location, err)
	case !mayCreate:
		return -1, ErrNotFound
	default:
		fd, err = r.process.Files.Open(location, flags|unix.O_CREAT|unix.O_EXCL, name.fileMode())
		if err != nil {
			return -1, failed("open", location, err)
		}
		err = unix.Fchmod(fd, name.fileMode())
	}
	if err != nil {
		return -1, errors.Join(failed("open", location, err), unix.Close(fd))
	}
	return fd, nil
}

func checkOwner(fd int, name Name) error {
	var s unix.Stat_t
	if err := unix.Fstat(fd, &s); err != nil {
		return err
	}
	if name.isForUser && (int(s.Uid) != os.Geteuid() || s.Mode&allRights != name.fileMode()) {
		return fmt.Errorf("it belongs to user %d, and has the permissions %o", s.Uid, s.Mode&allRights)
	}
	return nil
}

// attach maps the file, and takes the shared lock.
func (f *file) attach(isNew bool) (err error) {
	if isNew {
		// Writing finds out now whether there is room, which a mapping would report with a signal.
		if _, err := unix.Pwrite(f.fd, make([]byte, mem.PageSize), 0); err != nil {
			return failed("write", f.path, err)
		}
	}
	size, err := unix.Seek(f.fd, 0, unix.SEEK_END)
	if err != nil {
		return failed("seek", f.path, err)
	}
	if size < sharedMutexSize {
		return ErrWrongKind
	}
	if err := flock(f.fd, unix.LOCK_SH|unix.LOCK_NB); err != nil {
		return failed("flock", f.path, err)
	}
	f.pages, err = mem.Reserve(2 * mem.PageSize)
	if err != nil {
		return err
	}
	if _, err := mem.MapFile(f.fd, f.pages.Sub(mem.PageSize, mem.PageSize), unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return failed("mmap", f.path, err)
	}
	if isNew {
		f.shared().initialize()
	}
	if !f.shared().isMutex() {
		return ErrWrongKind
	}
	return nil
}

// dropFile gives up the shared lock, and removes the file if no other process has it. It needs the scope's lock.
func (r *Registry) dropFile(f *file) {
	_ = flock(f.fd, unix.LOCK_UN) // At worst, the file stays.
	if flock(f.fd, unix.LOCK_EX|unix.LOCK_NB) == nil {
		r.remove(f.path, 0)
		r.remove(path.Dir(f.path), unix.AT_REMOVEDIR)
	}
}

func (f *file) close() error {
	err := unix.Close(f.fd)
	if f.pages.Size != 0 {
		err = errors.Join(err, f.pages.Release())
	}
	return err
}

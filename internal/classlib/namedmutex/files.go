package namedmutex

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// Every process that has a mutex open holds a shared flock on its file. So one that gets the exclusive lock is alone with the file:
// it takes a file that it finds for a leftover, and removes one that it closes.

var (
	// ErrNotFound reports that no process has a mutex of the name.
	ErrNotFound = errors.New("there is no such mutex")
	// ErrWrongKind reports that the name's file holds something else.
	ErrWrongKind = errors.New("the file is not that of a mutex of this version")
)

// A storage makes, opens and removes the files of mutexes, among those that a runtime sees.
type storage struct{ files *platform.FileSystem }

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
		if err := syscall.Flock(fd, how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// checkTemporaryFolder refuses one in which another user could replace this one's folder.
func (s storage) checkTemporaryFolder(name Name) error {
	info, err := s.files.Stat(temporaryFolder)
	if err != nil {
		return failed("stat", temporaryFolder, err)
	}
	isPrivate := int(info.Uid) == os.Geteuid() && info.Mode&othersWrite == 0
	if name.isForUser && info.Mode&syscall.S_ISVTX == 0 && !isPrivate {
		return fmt.Errorf("%s can be changed by other users, and has no sticky bit", temporaryFolder)
	}
	return nil
}

// prepareFolder makes sure that a folder exists, and has the rights that the name calls for.
func (s storage) prepareFolder(folder string, name Name, mayCreate bool) error {
	info, err := s.files.Stat(folder)
	if errors.Is(err, syscall.ENOENT) {
		if !mayCreate {
			return ErrNotFound
		}
		err = s.makeFolder(folder, name.folderMode())
		if err != nil {
			return failed("mkdir", folder, err)
		}
		info, err = s.files.Stat(folder)
	}
	switch {
	case err != nil:
		return failed("stat", folder, err)
	case info.Mode&syscall.S_IFMT != syscall.S_IFDIR:
		return failed("stat", folder, syscall.ENOTDIR)
	case name.isForUser && int(info.Uid) != os.Geteuid():
		return fmt.Errorf("%s belongs to user %d", folder, info.Uid)
	case info.Mode&allRights == name.folderMode():
		return nil
	case mayCreate && s.files.Chmod(folder, name.folderMode()) == nil:
		return nil
	case name.isForUser || info.Mode&ownerRights != ownerRights:
		return fmt.Errorf("%s has the permissions %o", folder, info.Mode&allRights)
	}
	return nil
}

// makeFolder moves a finished folder into place, so that no other user finds it with the rights that the umask left it.
func (s storage) makeFolder(folder string, mode uint32) error {
	draft := path.Join(temporaryFolder, ".dotnet."+rand.Text())
	err := s.files.Change(draft, func(parent int, entry string) error { return linux.MakeFolderAt(parent, entry, ownerRights) })
	if err != nil {
		return err
	}
	err = s.files.Chmod(draft, mode)
	if err == nil {
		err = s.files.Rename(draft, folder)
	}
	if err != nil {
		s.remove(draft, linux.RemoveFolderAt)
	}
	if errors.Is(err, syscall.EEXIST) || errors.Is(err, syscall.ENOTEMPTY) {
		return nil // Another process was first.
	}
	return err
}

// remove may fail: what is left behind is taken for a leftover.
func (s storage) remove(name string, how platform.EntryCall) {
	_ = s.files.Change(name, how)
}

// lockScope keeps all processes from making and removing files, until the function that it returns is called.
func (s storage) lockScope(folder string) (unlock func(), err error) {
	fd, err := s.files.Open(folder, syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, failed("open", folder, err)
	}
	unlock = func() {
		// A child that is just being started shares the descriptor, so closing it is not enough.
		_ = flock(fd, syscall.LOCK_UN)
		_ = syscall.Close(fd)
	}
	if err := flock(fd, syscall.LOCK_EX); err != nil {
		unlock()
		return nil, failed("flock", folder, err)
	}
	return unlock, nil
}

// prepareScope makes the folders down to the one that is locked.
func (s storage) prepareScope(name Name, mayCreate bool) error {
	if err := s.checkTemporaryFolder(name); err != nil {
		return err
	}
	if err := s.prepareFolder(path.Dir(name.scopeFolder()), name, mayCreate); err != nil {
		return err
	}
	return s.prepareFolder(name.scopeFolder(), name, mayCreate)
}

// A file is that of an open mutex.
type file struct {
	path, scope string
	fd          int
	// pages is a page of this process's own, and after it the file's.
	pages mem.Region
}

func (f *file) shared() *sharedMutex { return mem.At[sharedMutex](f.pages.Base.After(mem.PageSize)) }

// openFile needs the scope's lock.
func (s storage) openFile(name Name, mayCreate bool) (f *file, isNew bool, err error) {
	folder := name.sessionFolder()
	if err := s.prepareFolder(folder, name, mayCreate); err != nil {
		return nil, false, err
	}
	f = &file{path: folder + "/" + name.file, scope: name.scopeFolder()}
	f.fd, err = s.openOrCreate(f.path, name, mayCreate)
	if err != nil {
		return nil, false, err
	}
	isNew = flock(f.fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil
	if isNew && !mayCreate {
		err = ErrNotFound
	} else {
		err = f.attach(isNew)
	}
	if err != nil {
		s.dropFile(f)
		return nil, false, errors.Join(err, f.close())
	}
	return f, isNew, nil
}

func (s storage) openOrCreate(location string, name Name, mayCreate bool) (fd int, err error) {
	const flags = syscall.O_RDWR | syscall.O_CLOEXEC | syscall.O_NOFOLLOW
	fd, err = s.files.Open(location, flags, 0)
	switch {
	case err == nil:
		err = checkOwner(fd, name)
	case !errors.Is(err, syscall.ENOENT):
		return -1, failed("open", location, err)
	case !mayCreate:
		return -1, ErrNotFound
	default:
		fd, err = s.files.Open(location, flags|syscall.O_CREAT|syscall.O_EXCL, name.fileMode())
		if err != nil {
			return -1, failed("open", location, err)
		}
		err = syscall.Fchmod(fd, name.fileMode())
	}
	if err != nil {
		return -1, errors.Join(failed("open", location, err), syscall.Close(fd))
	}
	return fd, nil
}

func checkOwner(fd int, name Name) error {
	var info syscall.Stat_t
	if err := syscall.Fstat(fd, &info); err != nil {
		return err
	}
	if name.isForUser && (int(info.Uid) != os.Geteuid() || info.Mode&allRights != name.fileMode()) {
		return fmt.Errorf("it belongs to user %d, and has the permissions %o", info.Uid, info.Mode&allRights)
	}
	return nil
}

// attach maps the file, and takes the shared lock.
func (f *file) attach(isNew bool) (err error) {
	if isNew {
		// Writing finds out now whether there is room, which a mapping would report with a signal.
		if _, err := syscall.Pwrite(f.fd, make([]byte, mem.PageSize), 0); err != nil {
			return failed("write", f.path, err)
		}
	}
	size, err := syscall.Seek(f.fd, 0, io.SeekEnd)
	if err != nil {
		return failed("seek", f.path, err)
	}
	if size < sharedMutexSize {
		return ErrWrongKind
	}
	if err := flock(f.fd, syscall.LOCK_SH|syscall.LOCK_NB); err != nil {
		return failed("flock", f.path, err)
	}
	f.pages, err = mem.Reserve(2 * mem.PageSize)
	if err != nil {
		return err
	}
	if err := linux.MapShared(f.fd, f.pages.Sub(mem.Offset(mem.PageSize), mem.PageSize).Bytes(), linux.ReadWrite); err != nil {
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
func (s storage) dropFile(f *file) {
	_ = flock(f.fd, syscall.LOCK_UN) // At worst, the file stays.
	if flock(f.fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		s.remove(f.path, linux.RemoveAt)
		s.remove(path.Dir(f.path), linux.RemoveFolderAt)
	}
}

func (f *file) close() error {
	err := syscall.Close(f.fd)
	if f.pages.Size != 0 {
		err = errors.Join(err, f.pages.Release())
	}
	return err
}

// drop leaves the file where it is if its folder has gone, or cannot be locked.
func (s storage) drop(f *file) {
	if unlock, err := s.lockScope(f.scope); err == nil {
		defer unlock()
		s.dropFile(f)
	}
}

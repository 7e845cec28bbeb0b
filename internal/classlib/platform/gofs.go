package platform

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
)

// A goFS serves the system calls on a mount that has an FS. It shows only folders and files: a link is what it leads to.
//
// A file that is opened is copied to one that the kernel keeps in memory. So it can be sought, mapped and locked, also where the FS
// can only read it from its start.
type goFS struct {
	fs.FS
	grants *Grants
	// largest bounds a copy.
	largest int64
}

func (g *goFS) stat(name string, inode uint64) (s syscall.Stat_t, err error) {
	defer g.grants.EnterEmbedder()()
	info, err := fs.Stat(g.FS, name)
	if err != nil {
		return s, errnoOfFS(err)
	}
	s = syscall.Stat_t{Mode: syscall.S_IFREG | permissionsOf(info), Size: info.Size(), Ino: inode, Nlink: 1,
		Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())}
	if info.IsDir() {
		s.Mode = syscall.S_IFDIR | 0o755
	}
	linux.SetFileTimes(&s, modifiedOf(info))
	return s, nil
}

// permissionsOf lets the owner write, since a copy gets the same, and is often made in order to be changed.
func permissionsOf(info fs.FileInfo) uint32 { return 0o644 | uint32(info.Mode())&0o111 }

// modifiedOf gives 1970 for a file with no time, such as an embedded one. Archives can hold nothing earlier.
func modifiedOf(info fs.FileInfo) time.Time {
	if info.ModTime().IsZero() {
		return time.Unix(0, 0)
	}
	return info.ModTime()
}

// list returns nil if it fails. The caller then opens the folder, and meets the error.
func (g *goFS) list(name string) []string {
	defer g.grants.EnterEmbedder()()
	entries, err := fs.ReadDir(g.FS, name)
	if err != nil {
		return nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (g *goFS) open(name string, flags int) (fd int, err error) {
	if flags&syscall.O_DIRECTORY != 0 {
		return -1, g.refuseFolder(name)
	}
	err = g.withFile(name, func(file fs.File, info fs.FileInfo) (err error) {
		if onDisk, ok := file.(*os.File); ok && info.Mode().IsRegular() {
			fd, err = linux.Duplicate(int(onDisk.Fd()))
			return err
		}
		fd, err = linux.SealedCopy("fs", g.bounded(file, info), permissionsOf(info), modifiedOf(info))
		if err != nil {
			return err
		}
		// Some kernels map a sealed file only through a descriptor that cannot write.
		if readOnly, err := linux.Reopen(fd); err == nil {
			_ = syscall.Close(fd) // The other keeps the file.
			fd = readOnly
		}
		return nil
	})
	if err != nil {
		return -1, err
	}
	return fd, nil
}

// refuseFolder says why a folder cannot be opened. None has a descriptor.
func (g *goFS) refuseFolder(name string) error {
	defer g.grants.EnterEmbedder()()
	if info, err := fs.Stat(g.FS, name); err == nil && !info.IsDir() {
		return syscall.ENOTDIR
	}
	if _, err := fs.ReadDir(g.FS, name); err != nil {
		return errnoOfFS(err)
	}
	return syscall.EISDIR
}

// read returns a whole file.
func (g *goFS) read(name string) (whole File, err error) {
	err = g.withFile(name, func(file fs.File, info fs.FileInfo) error {
		content, err := io.ReadAll(g.bounded(file, info))
		whole = File{Size: len(content), Modified: modifiedOf(info), Content: func() []byte { return content }}
		return err
	})
	return whole, err
}

// withFile opens what is no folder, for as long as a function runs.
func (g *goFS) withFile(name string, use func(fs.File, fs.FileInfo) error) error {
	defer g.grants.EnterEmbedder()()
	file, err := g.Open(name)
	if err != nil {
		return errnoOfFS(err)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	info, err := file.Stat()
	switch {
	case err != nil:
		return errnoOfFS(err)
	case info.IsDir():
		return syscall.EISDIR
	}
	return errnoOfFS(use(file, info))
}

// bounded returns a reader that fails once a file proves too large to copy. The size that it claims may be wrong.
func (g *goFS) bounded(file fs.File, info fs.FileInfo) io.Reader {
	if info.Size() > g.largest {
		return &boundedReader{left: -1}
	}
	return &boundedReader{file, g.largest}
}

type boundedReader struct {
	from io.Reader
	left int64
}

func (r *boundedReader) Read(to []byte) (int, error) {
	if r.left < 0 {
		return 0, syscall.ENOMEM
	}
	n, err := r.from.Read(to)
	r.left -= int64(n)
	return n, err
}

// errnoOfFS keeps only the kind of an error. Its text may name the host's paths.
func errnoOfFS(err error) error {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return nil
	case isErrno:
		return errno
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid):
		return syscall.ENOENT
	case errors.Is(err, fs.ErrPermission):
		return syscall.EACCES
	}
	return syscall.EIO
}

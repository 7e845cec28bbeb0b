package system

import (
	"errors"
	"hash/crc32"
	"path"

	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/unix"
)

// These take the place of system calls, so that paths in the world's Folder lead to its files.

func (c call) open(name string, flags int, mode uint32) (int, error) {
	folder := c.World.Folder
	switch {
	case !folder.Holds(name):
		return unix.Open(name, flags, mode)
	case flags&(unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC) != 0:
		return -1, unix.EROFS
	case folder.File(name) != nil:
		return sealedCopy(path.Base(name), folder.File(name))
	case folder.List(name) != nil:
		return -1, unix.EISDIR
	}
	return -1, unix.ENOENT
}

// sealedCopy returns a real descriptor, on which all other calls work as they are.
func sealedCopy(name string, content []byte) (int, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return -1, err
	}
	if _, err = unix.Pwrite(fd, content, 0); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK)
	}
	if err != nil {
		return -1, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

func (c call) stat(name string, result *unix.Stat_t, ofSystem func(string, *unix.Stat_t) error) error {
	folder := c.World.Folder
	if !folder.Holds(name) {
		return ofSystem(name, result)
	}
	*result = unix.Stat_t{Mode: unix.S_IFDIR | 0o555, Ino: uint64(crc32.ChecksumIEEE([]byte(path.Clean(name))))}
	if content := folder.File(name); content != nil {
		result.Mode, result.Size = unix.S_IFREG|0o444, int64(len(content))
	} else if folder.List(name) == nil {
		return unix.ENOENT
	}
	return nil
}

func (c call) access(name string, mode uint32) error {
	switch {
	case !c.World.Folder.Holds(name):
		return unix.Access(name, mode)
	case mode&unix.W_OK != 0:
		return unix.EROFS
	}
	return c.stat(name, new(unix.Stat_t), nil)
}

// changing runs a call that changes some paths, unless one is read-only.
func (c call) changing(do func() error, names ...string) int32 {
	for _, name := range names {
		if c.World.Folder.Holds(name) {
			return c.Fail(unix.EROFS)
		}
	}
	return c.Status(do)
}

// listInMemory returns the entries of a subfolder in the form that the system gives them, and the block that they lie in.
func (c call) listInMemory(name string) *directory {
	const nameOffset, size = 19, 280
	names := c.World.Folder.List(name)
	if names == nil {
		c.Fail(unix.ENOENT)
		return nil
	}
	d := &directory{fd: noDescriptor, entries: c.Blocks.Alloc(uint(len(names)*size), 8)}
	d.unread = d.entries.Bytes(len(names) * size)
	clear(d.unread)
	for i, entryName := range names {
		entry := mem.At[unix.Dirent](d.entries.Add(i * size))
		if entry.Reclen, entry.Type = size, unix.DT_REG; c.World.Folder.File(name+"/"+entryName) == nil {
			entry.Type = unix.DT_DIR
		}
		copy(d.unread[i*size+nameOffset:][:unix.NAME_MAX], entryName)
	}
	return d
}

package system

import (
	"crypto/rand"
	"errors"
	"path/filepath"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"golang.org/x/sys/unix"
)

type directory struct {
	fd int
	// entries is where the system lists them; unread is the part that has not been given out.
	entries mem.Addr
	unread  []byte
}

const directoryBufferSize = 8 << 10

type directoryEntry struct {
	name             mem.Addr
	nameLength, kind int32
}

// noDescriptor is that of a directory in memory.
const noDescriptor = -1

// onPath binds a call that changes a path.
func onPath(do func(path string) error) binding.Function[call] {
	return binding.Func1(func(c call, path text) int32 {
		return c.changing(func() error { return do(path.String()) }, path.String())
	})
}

// onPathWith binds one that takes one more argument.
func onPathWith[A any](do func(path string, arg A) error) binding.Function[call] {
	return binding.Func2(func(c call, path text, arg A) int32 {
		return c.changing(func() error { return do(path.String(), arg) }, path.String())
	})
}

func onPaths(do func(first, second string) error) binding.Function[call] {
	return binding.Func2(func(c call, first, second text) int32 {
		return c.changing(func() error { return do(first.String(), second.String()) }, first.String(), second.String())
	})
}

func stats(stat func(string, *unix.Stat_t) error) binding.Function[call] {
	return binding.Func2(func(c call, path text, result mem.Ptr[fileStatus]) int32 {
		return c.Status(func() error {
			return statInto(result, func(s *unix.Stat_t) error { return c.stat(path.String(), s, stat) })
		})
	})
}

func pathFunctions() table {
	noHiddenFlag := binding.Func0(func(call) int32 { return 0 })
	return table{
		"Stat": stats(unix.Stat), "LStat": stats(unix.Lstat),
		"Unlink": onPath(unix.Unlink), "RmDir": onPath(unix.Rmdir), "ChDir": onPath(unix.Chdir),
		"MkDir": onPathWith(unix.Mkdir), "ChMod": onPathWith(unix.Chmod), "MkFifo": onPathWith(unix.Mkfifo),
		"Access": binding.Func2(func(c call, path text, mode uint32) int32 {
			return c.Status(func() error { return c.access(path.String(), mode) })
		}),
		"Rename": onPaths(unix.Rename), "Link": onPaths(unix.Link), "SymLink": onPaths(unix.Symlink),
		"UTimensat": onPathWith(func(path string, times mem.Ptr[unix.Timespec]) error {
			return unix.UtimesNanoAt(unix.AT_FDCWD, path, times.Slice(2), unix.AT_SYMLINK_NOFOLLOW)
		}),
		"CanGetHiddenFlag": noHiddenFlag, "LChflagsCanSetHiddenFlag": noHiddenFlag,
		"ReadLink": binding.Func3(func(c call, path text, to buffer, size int32) int32 {
			return int32(c.Count(func() (int, error) { return unix.Readlink(path.String(), to.Slice(size)) }))
		}),
		"GetCwd": binding.Func2(func(c call, to buffer, size int32) buffer {
			if _, err := unix.Getcwd(to.Slice(size)); c.Fail(err) != 0 {
				return 0
			}
			return to
		}),
		"RealPath": binding.Func1(func(c call, path text) mem.Addr {
			resolved, err := filepath.EvalSymlinks(path.String())
			if c.World.Folder.Holds(path.String()) {
				resolved, err = path.String(), c.access(path.String(), unix.F_OK)
			}
			if err == nil {
				resolved, err = filepath.Abs(resolved)
			}
			if c.Fail(err) != 0 {
				return 0
			}
			return c.Blocks.CString(resolved)
		}),
		"MksTemps": binding.Func2(func(c call, template text, suffixLength int32) (fd descriptor) {
			return descriptor(c.createUnique(template, suffixLength, func(path string) (int, error) {
				return unix.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
			}))
		}),
		"MkdTemp": binding.Func1(func(c call, template text) text {
			if c.createUnique(template, 0, func(path string) (int, error) { return 0, unix.Mkdir(path, 0o700) }) != 0 {
				return 0
			}
			return template
		}),

		"OpenDir": binding.Func1(func(c call, path text) platform.Handle {
			if c.World.Folder.Holds(path.String()) {
				if d := c.listInMemory(path.String()); d != nil {
					return c.directories.Add(d)
				}
				return 0
			}
			fd := c.Count(func() (int, error) { return unix.Open(path.String(), unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
			if fd < 0 {
				return 0
			}
			return c.directories.Add(&directory{fd: fd, entries: c.Blocks.Alloc(directoryBufferSize, 1)})
		}),
		"ReadDir": binding.Func2(call.readDirectory),
		"CloseDir": binding.Func1(func(c call, h platform.Handle) int32 {
			d := c.directories.Take(h)
			if c.Blocks.Free(d.entries); d.fd == noDescriptor {
				return 0
			}
			return c.Fail(unix.Close(d.fd))
		}),
	}
}

// createUnique fills the six characters before a template's suffix until the name is new.
func (c call) createUnique(template text, suffixLength int32, create func(path string) (int, error)) int {
	const placeholders = 6
	name := mem.Terminated[byte](mem.Addr(template))
	return c.Count(func() (int, error) {
		for {
			copy(name[len(name)-int(suffixLength)-placeholders:][:placeholders], rand.Text())
			if result, err := create(string(name)); !errors.Is(err, unix.EEXIST) {
				return result, err
			}
		}
	})
}

// readDirectory returns 0 for an entry, -1 at the end, or an errno.
func (c call) readDirectory(h platform.Handle, result mem.Ptr[directoryEntry]) int32 {
	d := c.directories.Get(h)
	if len(d.unread) == 0 && d.fd == noDescriptor {
		return -1
	}
	if len(d.unread) == 0 {
		switch size := c.Count(func() (int, error) { return unix.Getdents(d.fd, d.entries.Bytes(directoryBufferSize)) }); {
		case size < 0:
			return c.Context.Errno
		case size == 0:
			return -1
		default:
			d.unread = d.entries.Bytes(size)
		}
	}
	entry := mem.At[unix.Dirent](mem.AddrOf(d.unread))
	result.Set(directoryEntry{mem.AddrOf(entry.Name[:]), -1, int32(entry.Type)})
	d.unread = d.unread[entry.Reclen:]
	return 0
}

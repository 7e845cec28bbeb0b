package system

import (
	"bytes"
	"crypto/rand"
	"errors"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

func changeEntry(c call, path text, do platform.EntryCall) int32 {
	return onPath(c, path, func(name string) error { return c.Process.Files.Change(name, do) })
}

func removes(flags int) binding.Function[call] {
	return binding.Func1(func(c call, path text) int32 {
		unlink := func(folder int, name string) error { return unix.Unlinkat(folder, name, flags) }
		return onPath(c, path, func(name string) error { return c.Process.Files.Remove(name, unlink) })
	})
}

// changes binds a call that changes an entry, and takes one more argument.
func changes[A any](do func(folder int, name string, arg A) error) binding.Function[call] {
	return binding.Func2(func(c call, path text, arg A) int32 {
		return changeEntry(c, path, func(folder int, name string) error { return do(folder, name, arg) })
	})
}

func withMode(do func(files *platform.FileSystem, name string, mode uint32) error) binding.Function[call] {
	return binding.Func2(func(c call, path text, mode uint32) int32 {
		return onPath(c, path, func(name string) error { return do(c.Process.Files, name, mode) })
	})
}

func stats(stat func(*platform.FileSystem, string) (syscall.Stat_t, error)) binding.Function[call] {
	return binding.Func2(func(c call, path text, result mem.Ptr[fileStatus]) int32 {
		return onPath(c, path, func(name string) error {
			s, err := stat(c.Process.Files, name)
			if err == nil {
				result.Set(statusOf(c.Process, &s))
			}
			return err
		})
	})
}

func pathFunctions(descriptors *Descriptors) table {
	noHiddenFlag := binding.Func0(func(call) int32 { return 0 })
	return table{
		"Stat":   stats((*platform.FileSystem).Stat),
		"LStat":  stats((*platform.FileSystem).Lstat),
		"Access": withMode((*platform.FileSystem).Access),
		"ChMod":  withMode((*platform.FileSystem).Chmod),
		"Unlink": removes(0),
		"RmDir":  removes(unix.AT_REMOVEDIR),
		"MkDir":  binding.Func2(makeFolder),
		"MkFifo": changes(unix.Mkfifoat),
		"Rename": binding.Func2(func(c call, from, to mem.Addr) int32 { return c.OnPaths(from, to, c.Process.Files.Rename) }),
		"Link":   binding.Func2(func(c call, from, to mem.Addr) int32 { return c.OnPaths(from, to, c.Process.Files.Link) }),
		"SymLink": binding.Func2(func(c call, target, path text) int32 {
			if target == 0 {
				return c.Fail(unix.EFAULT)
			}
			return changeEntry(c, path, func(folder int, name string) error { return unix.Symlinkat(target.String(), folder, name) })
		}),
		"MkNod": binding.Func4(func(c call, path text, mode, major, minor uint32) int32 {
			if c.Process.IsConfined() {
				return c.Fail(unix.EPERM)
			}
			return changeEntry(c, path, func(folder int, name string) error {
				return unix.Mknodat(folder, name, mode, int(unix.Mkdev(major, minor)))
			})
		}),
		"UTimensat": changes(func(folder int, name string, times mem.Ptr[unix.Timespec]) error {
			return unix.UtimesNanoAt(folder, name, times.Slice(2), unix.AT_SYMLINK_NOFOLLOW)
		}),
		// Linux has no flags of BSD's.
		"LChflags":         binding.Func2(func(c call, _ text, _ uint32) int32 { return c.Fail(unix.ENOTSUP) }),
		"CanGetHiddenFlag": noHiddenFlag, "LChflagsCanSetHiddenFlag": noHiddenFlag,
		"ReadLink": binding.Func3(readLink),
		"ChDir":    binding.Func1(func(c call, path text) int32 { return onPath(c, path, c.Process.Files.SetDir) }),
		"GetCwd":   binding.Func2(getWorkingFolder),
		"RealPath": binding.Func1(realPath),
		"MksTemps": binding.Func2(func(c call, template mem.Addr, suffixLength int32) Descriptor {
			return Descriptor(CreateUnique(c, template, suffixLength, func(path string) (int, error) {
				return descriptors.OpenFile(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
			}))
		}),
		"MkdTemp": binding.Func1(func(c call, template mem.Addr) mem.Addr {
			status := CreateUnique(c, template, 0, func(path string) (int, error) {
				return 0, c.Process.Files.Change(path, func(folder int, name string) error { return unix.Mkdirat(folder, name, 0o700) })
			})
			if status != 0 {
				return 0
			}
			return template
		}),
	}
}

func readLink(c call, path text, to buffer, size int32) int32 {
	if size <= 0 {
		return c.Fail(unix.EINVAL)
	}
	return int32(countOnPath(c, path, func(name string) (n int, err error) {
		target := make([]byte, min(size, unix.PathMax))
		n, err = c.Process.ReadLink(name, target)
		switch {
		case err != nil:
			return 0, err
		case to == 0:
			return 0, unix.EFAULT
		}
		return copy(to.Slice(size), target[:n]), nil
	}))
}

// getWorkingFolder returns a new block if it is given no buffer.
func getWorkingFolder(c call, to buffer, size int32) buffer {
	dir, err := c.Process.Files.Dir()
	switch {
	case size < 0, size == 0 && to != 0:
		err = unix.EINVAL
	case err == nil && size > 0 && len(dir) >= int(size):
		err = unix.ERANGE
	}
	switch {
	case err != nil:
		c.Fail(err)
		return 0
	case to == 0:
		return buffer(c.Thread.Memory.CString(dir))
	}
	fill(to, size, dir)
	return to
}

func realPath(c call, path text) mem.Addr {
	if path == 0 {
		c.Fail(unix.EINVAL)
		return 0
	}
	var resolved string
	status := onPath(c, path, func(name string) (err error) {
		resolved, err = c.Process.Files.RealPath(name)
		return err
	})
	if status != 0 {
		return 0
	}
	return c.Thread.Memory.CString(resolved)
}

// makeFolder says first that a folder exists, as the system does: that is no failure to the class library.
func makeFolder(c call, path text, mode uint32) int32 {
	status := changeEntry(c, path, func(folder int, name string) error { return unix.Mkdirat(folder, name, mode) })
	if status == 0 {
		return 0
	}
	if c.Thread.Context.Errno() == int32(unix.EFAULT) {
		return -1
	}
	if _, err := c.Process.Files.Lstat(path.String()); err == nil {
		return c.Fail(unix.EEXIST)
	}
	return -1
}

// CreateUnique fills the six characters before a template's suffix until the name is new.
func CreateUnique(c call, template mem.Addr, suffixLength int32, create func(path string) (int, error)) int {
	const placeholders = "XXXXXX"
	name := mem.Terminated[byte](template)
	end := len(name) - int(suffixLength)
	if suffixLength < 0 || end < 0 || !bytes.HasSuffix(name[:end], []byte(placeholders)) {
		return int(c.Fail(unix.EINVAL))
	}
	return c.Count(func() (int, error) {
		for {
			copy(name[end-len(placeholders):end], rand.Text())
			if result, err := create(string(name)); !errors.Is(err, unix.EEXIST) {
				return result, err
			}
		}
	})
}

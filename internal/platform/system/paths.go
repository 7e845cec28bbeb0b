package system

import (
	"crypto/rand"
	"errors"
	"syscall"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"golang.org/x/sys/unix"
)

func (c call) change(path text, do platform.EntryCall) int32 {
	return c.Status(func() error { return c.World.Change(path.String(), do) })
}

func removes(flags int) binding.Function[call] {
	return binding.Func1(func(c call, path text) int32 {
		return c.change(path, func(folder int, name string) error { return unix.Unlinkat(folder, name, flags) })
	})
}

// changes binds a call that changes an entry, and takes one more argument.
func changes[A any](do func(folder int, name string, arg A) error) binding.Function[call] {
	return binding.Func2(func(c call, path text, arg A) int32 {
		return c.change(path, func(folder int, name string) error { return do(folder, name, arg) })
	})
}

// changesTwo asks that both be writable, since a link to a file would be a way to write to it.
func changesTwo(do func(fromFolder int, from string, toFolder int, to string) error) binding.Function[call] {
	return binding.Func2(func(c call, from, to text) int32 {
		return c.change(from, func(fromFolder int, fromName string) error {
			return c.World.Change(to.String(), func(toFolder int, toName string) error { return do(fromFolder, fromName, toFolder, toName) })
		})
	})
}

func withMode(do func(w *platform.World, name string, mode uint32) error) binding.Function[call] {
	return binding.Func2(func(c call, path text, mode uint32) int32 {
		return c.Status(func() error { return do(c.World, path.String(), mode) })
	})
}

func stats(stat func(*platform.World, string) (syscall.Stat_t, error)) binding.Function[call] {
	return binding.Func2(func(c call, path text, result mem.Ptr[fileStatus]) int32 {
		return c.Status(func() error {
			s, err := stat(c.World, path.String())
			result.Set(statusOf(&s))
			return err
		})
	})
}

func pathFunctions() table {
	noHiddenFlag := binding.Func0(func(call) int32 { return 0 })
	return table{
		"Stat": stats((*platform.World).Stat), "LStat": stats((*platform.World).Lstat),
		"Access": withMode((*platform.World).Access), "ChMod": withMode((*platform.World).Chmod),
		"Unlink": removes(0), "RmDir": removes(unix.AT_REMOVEDIR),
		"MkDir": binding.Func2(call.makeFolder), "MkFifo": changes(unix.Mkfifoat),
		"Rename": binding.Func2(func(c call, from, to text) int32 {
			return c.Status(func() error { return c.World.Rename(from.String(), to.String(), 0) })
		}),
		"Link": changesTwo(func(fromFolder int, from string, toFolder int, to string) error {
			return unix.Linkat(fromFolder, from, toFolder, to, 0)
		}),
		"SymLink": binding.Func2(func(c call, target, path text) int32 {
			return c.change(path, func(folder int, name string) error { return unix.Symlinkat(target.String(), folder, name) })
		}),
		"MkNod": binding.Func4(func(c call, path text, mode, major, minor uint32) int32 {
			if c.World.IsConfined() {
				return c.Fail(unix.EPERM)
			}
			return c.change(path, func(folder int, name string) error {
				return unix.Mknodat(folder, name, mode, int(unix.Mkdev(major, minor)))
			})
		}),
		"UTimensat": changes(func(folder int, name string, times mem.Ptr[unix.Timespec]) error {
			return unix.UtimesNanoAt(folder, name, times.Slice(2), unix.AT_SYMLINK_NOFOLLOW)
		}),
		"CanGetHiddenFlag": noHiddenFlag, "LChflagsCanSetHiddenFlag": noHiddenFlag,
		"ReadLink": binding.Func3(func(c call, path text, to buffer, size int32) int32 {
			return int32(c.Count(func() (n int, err error) {
				err = c.World.Examine(path.String(), func(folder int, name string) (err error) {
					n, err = unix.Readlinkat(folder, name, to.Slice(size))
					return err
				})
				return n, err
			}))
		}),
		"ChDir": binding.Func1(func(c call, path text) int32 { return c.Status(func() error { return c.World.SetDir(path.String()) }) }),
		"GetCwd": binding.Func2(func(c call, to buffer, size int32) buffer {
			dir, err := c.World.Dir()
			if err == nil && !fill(to, size, dir) {
				err = unix.ERANGE
			}
			if c.Fail(err) != 0 {
				return 0
			}
			return to
		}),
		"RealPath": binding.Func1(func(c call, path text) mem.Addr {
			resolved, err := c.World.RealPath(path.String())
			if c.Fail(err) != 0 {
				return 0
			}
			return c.CString(resolved)
		}),
		"MksTemps": binding.Func2(func(c call, template text, suffixLength int32) descriptor {
			return descriptor{c.createUnique(template, suffixLength, func(path string) (int, error) {
				return c.own(c.World.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600))
			})}
		}),
		"MkdTemp": binding.Func1(func(c call, template text) text {
			if c.createUnique(template, 0, func(path string) (int, error) {
				return 0, c.World.Change(path, func(folder int, name string) error { return unix.Mkdirat(folder, name, 0o700) })
			}) != 0 {
				return 0
			}
			return template
		}),
	}
}

// makeFolder says first that a folder exists, as the system does: that is no failure to the class library.
func (c call) makeFolder(path text, mode uint32) int32 {
	if c.change(path, func(folder int, name string) error { return unix.Mkdirat(folder, name, mode) }) == 0 {
		return 0
	}
	if _, err := c.World.Lstat(path.String()); err == nil {
		return c.Fail(unix.EEXIST)
	}
	return -1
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

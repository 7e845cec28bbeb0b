package libc

import (
	"bytes"
	"errors"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// onPath runs a system call on the file that the first argument names.
func onPath(c call, do func(path string) error) int {
	return int(c.platform().OnPath(c.pointer(0), do))
}

func countOnPath(c call, do func(path string) (int, error)) int {
	return c.platform().CountOnPath(c.pointer(0), do)
}

// openArgument opens the file that the first argument names.
func openArgument(c call, flags int, mode uint32) int {
	path, err := c.platform().Path(c.pointer(0))
	if err != nil {
		return c.fail(err)
	}
	return openFile(c, path, flags, mode)
}

// changes is a function that changes the entry that its first argument names.
func changes(do func(c call, folder int, name string) error) function {
	return func(c call) int {
		return onPath(c, func(path string) error {
			return c.process.Files.Change(path, func(folder int, name string) error { return do(c, folder, name) })
		})
	}
}

// removes is a function that takes away the entry that its first argument names.
func removes(do platform.EntryCall) function {
	return func(c call) int {
		return onPath(c, func(path string) error { return c.process.Files.Remove(path, do) })
	}
}

func stats(stat func(*platform.FileSystem, string) (syscall.Stat_t, error)) function {
	return func(c call) int {
		return onPath(c, func(path string) error {
			s, err := stat(c.process.Files, path)
			if err == nil && c.pointer(1) == 0 {
				return unix.EFAULT
			}
			if err == nil {
				c.process.ShowOwner(&s)
				*at[syscall.Stat_t](c, 1) = s
			}
			return err
		})
	}
}

// onSystemPath runs a call that only looks at what the first argument names.
func onSystemPath(c call, do func(path string) (int, error)) int {
	return countOnPath(c, func(path string) (int, error) {
		name, err := c.process.Files.SystemPath(path)
		if err != nil {
			return -1, err
		}
		return do(name)
	})
}

// setsTimes takes the two times in some form, or null for the present. A confined runtime does not follow a link.
func setsTimes(times func(call) []unix.Timespec) function {
	return changes(func(c call, folder int, name string) error {
		flags := 0
		if c.process.IsConfined() {
			flags = unix.AT_SYMLINK_NOFOLLOW
		}
		if c.pointer(1) == 0 {
			return unix.UtimesNanoAt(folder, name, nil, flags)
		}
		return unix.UtimesNanoAt(folder, name, times(c), flags)
	})
}

func pathFunctions() table {
	stat := stats((*platform.FileSystem).Stat)
	lstat := stats((*platform.FileSystem).Lstat)
	return table{
		"stat": stat, "lstat": lstat,
		"__xstat":  func(c call) int { return stat(c.after(1)) },
		"__lxstat": func(c call) int { return lstat(c.after(1)) },
		"access": func(c call) int {
			return onPath(c, func(path string) error { return c.process.Files.Access(path, c.mode(1)) })
		},
		"chmod": func(c call) int {
			return onPath(c, func(path string) error { return c.process.Files.Chmod(path, c.mode(1)) })
		},
		"chown": unconfined(func(c call) int {
			return onPath(c, func(path string) error { return unix.Chown(path, c.int(1), c.int(2)) })
		}),
		"lchown": unconfined(func(c call) int {
			return onPath(c, func(path string) error { return unix.Lchown(path, c.int(1), c.int(2)) })
		}),
		"mkdir":  changes(func(c call, folder int, name string) error { return unix.Mkdirat(folder, name, c.mode(1)) }),
		"mkfifo": changes(func(c call, folder int, name string) error { return unix.Mkfifoat(folder, name, c.mode(1)) }),
		"unlink": removes(func(folder int, name string) error { return unix.Unlinkat(folder, name, 0) }),
		"rmdir":  removes(func(folder int, name string) error { return unix.Unlinkat(folder, name, unix.AT_REMOVEDIR) }),
		"remove": removes(func(folder int, name string) error {
			if err := unix.Unlinkat(folder, name, 0); !errors.Is(err, unix.EISDIR) {
				return err
			}
			return unix.Unlinkat(folder, name, unix.AT_REMOVEDIR)
		}),
		"rename": func(c call) int { return int(c.platform().OnPaths(c.pointer(0), c.pointer(1), c.process.Files.Rename)) },
		"link":   func(c call) int { return int(c.platform().OnPaths(c.pointer(0), c.pointer(1), c.process.Files.Link)) },
		"symlink": func(c call) int {
			return changes(func(_ call, folder int, name string) error { return unix.Symlinkat(c.text(0), folder, name) })(c.after(1))
		},
		"readlink": func(c call) int {
			return countOnPath(c, func(path string) (int, error) {
				return c.process.ReadLink(path, c.pointer(1).Bytes(mem.Size(max(c.int(2), 0))))
			})
		},
		"truncate": func(c call) int {
			return onPath(c, func(path string) error { return c.descriptors.TruncatePath(path, int64(c.long(1))) })
		},
		"utime": setsTimes(func(c call) []unix.Timespec {
			return []unix.Timespec{{Sec: at[[2]int64](c, 1)[0]}, {Sec: at[[2]int64](c, 1)[1]}}
		}),
		"utimes": setsTimes(func(c call) []unix.Timespec {
			times := at[[2]unix.Timeval](c, 1)
			return []unix.Timespec{unix.NsecToTimespec(times[0].Nano()), unix.NsecToTimespec(times[1].Nano())}
		}),

		"chdir":                func(c call) int { return onPath(c, c.process.Files.SetDir) },
		"getcwd":               func(c call) int { return givePath(c, c.pointer(0), c.size(1), c.process.Files.Dir) },
		"get_current_dir_name": func(c call) int { return givePath(c, 0, 0, c.process.Files.Dir) },
		"realpath": func(c call) int {
			return givePath(c, c.pointer(1), unix.PathMax, func() (string, error) {
				if c.pointer(0) == 0 {
					return "", unix.EINVAL
				}
				return c.process.Files.RealPath(c.text(0))
			})
		},
		"basename": func(c call) int { return c.long(0) + bytes.LastIndexByte(c.chars(0), '/') + 1 },
		"dirname":  dirname,
		"mkstemp":  func(c call) int { return makeTemporary(c, 0) },
		"mkstemps": func(c call) int { return makeTemporary(c, c.int(1)) },
		"mkdtemp": func(c call) int {
			status := createUnique(c, 0, func(path string) (int, error) {
				return 0, c.process.Files.Change(path, func(folder int, name string) error { return unix.Mkdirat(folder, name, 0o700) })
			})
			if status != 0 {
				return 0
			}
			return c.long(0)
		},
	}
}

// givePath puts a path in a buffer, or in a new block if there is none.
func givePath(c call, to mem.Addr, size uint, find func() (string, error)) int {
	name, err := find()
	switch {
	case err != nil:
		return c.null(err)
	case to == 0:
		return int(c.thread.Memory.CString(name))
	case size == 0:
		return c.null(unix.EINVAL)
	case uint(len(name)) >= size:
		return c.null(unix.ERANGE)
	}
	put(to, name)
	return int(to)
}

func dirname(c call) int {
	name := c.text(0)
	last := strings.LastIndexByte(strings.TrimRight(name, "/"), '/')
	if last < 0 && !strings.HasPrefix(name, "/") {
		return c.constant(".")
	}
	put(c.pointer(0), name[:max(len(strings.TrimRight(name[:last+1], "/")), 1)])
	return c.long(0)
}

// createUnique takes the template from the first argument.
func createUnique(c call, suffixLength int, create func(path string) (int, error)) int {
	return system.CreateUnique(c.platform(), c.pointer(0), int32(suffixLength), create)
}

func makeTemporary(c call, suffixLength int) int {
	return createUnique(c, suffixLength, func(path string) (int, error) {
		return c.descriptors.OpenFile(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, 0o600)
	})
}

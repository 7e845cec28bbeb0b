package libc

import (
	"bytes"
	"errors"
	"math"
	"path"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// onPath runs a system call on the file that the first argument names.
func (c call) onPath(do func(path string) error) int { return int(c.OnPath(c.pointer(0), do)) }

func (c call) countOnPath(do func(path string) (int, error)) int {
	return c.CountOnPath(c.pointer(0), do)
}

// openArgument opens the file that the first argument names.
func (c call) openArgument(flags int, mode uint32) int {
	path, err := c.Path(c.pointer(0))
	if err != nil {
		return c.fail(err)
	}
	return c.open(path, flags, mode)
}

// changes is a function that changes the entry that its first argument names.
func changes(do func(c call, folder int, name string) error) function {
	return func(c call) int {
		return c.onPath(func(path string) error {
			return c.Process.Files.Change(path, func(folder int, name string) error { return do(c, folder, name) })
		})
	}
}

func stats(stat func(*platform.FileSystem, string) (syscall.Stat_t, error)) function {
	return func(c call) int {
		return c.onPath(func(path string) error {
			s, err := stat(c.Process.Files, path)
			if err == nil && c.pointer(1) == 0 {
				return unix.EFAULT
			}
			if err == nil {
				*at[syscall.Stat_t](c, 1) = s
			}
			return err
		})
	}
}

// onSystemPath runs a call that only looks at what the first argument names.
func (c call) onSystemPath(do func(path string) (int, error)) int {
	return c.countOnPath(func(path string) (int, error) {
		name, err := c.Process.Files.SystemPath(path)
		if err != nil {
			return -1, err
		}
		return do(name)
	})
}

// setsTimes takes the two times in some form, or null for the present. A confined runtime does not follow a link.
func setsTimes(times func(call) []unix.Timespec) function {
	return changes(func(c call, folder int, name string) error {
		flags := fromBool(c.Process.IsConfined()) * unix.AT_SYMLINK_NOFOLLOW
		if c.pointer(1) == 0 {
			return unix.UtimesNanoAt(folder, name, nil, flags)
		}
		return unix.UtimesNanoAt(folder, name, times(c), flags)
	})
}

func pathFunctions() table {
	stat := stats((*platform.FileSystem).Stat)
	lstat := stats((*platform.FileSystem).Lstat)
	all := table{
		"stat": stat, "lstat": lstat,
		"__xstat":  func(c call) int { return stat(c.after(1)) },
		"__lxstat": func(c call) int { return lstat(c.after(1)) },
		"access": func(c call) int {
			return c.onPath(func(path string) error { return c.Process.Files.Access(path, c.mode(1)) })
		},
		"chmod": func(c call) int {
			return c.onPath(func(path string) error { return c.Process.Files.Chmod(path, c.mode(1)) })
		},
		"chown": unconfined(func(c call) int {
			return c.onPath(func(path string) error { return unix.Chown(path, c.int(1), c.int(2)) })
		}),
		"lchown": unconfined(func(c call) int {
			return c.onPath(func(path string) error { return unix.Lchown(path, c.int(1), c.int(2)) })
		}),
		"mkdir":  changes(func(c call, folder int, name string) error { return unix.Mkdirat(folder, name, c.mode(1)) }),
		"mkfifo": changes(func(c call, folder int, name string) error { return unix.Mkfifoat(folder, name, c.mode(1)) }),
		"unlink": changes(func(_ call, folder int, name string) error { return unix.Unlinkat(folder, name, 0) }),
		"rmdir":  changes(func(_ call, folder int, name string) error { return unix.Unlinkat(folder, name, unix.AT_REMOVEDIR) }),
		"remove": changes(func(_ call, folder int, name string) error {
			if err := unix.Unlinkat(folder, name, 0); !errors.Is(err, unix.EISDIR) {
				return err
			}
			return unix.Unlinkat(folder, name, unix.AT_REMOVEDIR)
		}),
		"rename": func(c call) int { return int(c.OnPaths(c.pointer(0), c.pointer(1), c.Process.Files.Rename)) },
		"link":   func(c call) int { return int(c.OnPaths(c.pointer(0), c.pointer(1), c.Process.Files.Link)) },
		"symlink": func(c call) int {
			return changes(func(_ call, folder int, name string) error { return unix.Symlinkat(c.text(0), folder, name) })(c.after(1))
		},
		"readlink": func(c call) int {
			return c.countOnPath(func(path string) (n int, err error) {
				err = c.Process.Files.Examine(path, func(folder int, name string) (err error) {
					n, err = unix.Readlinkat(folder, name, c.pointer(1).Bytes(max(c.int(2), 0)))
					return err
				})
				return n, err
			})
		},
		"truncate": func(c call) int {
			return c.onPath(func(path string) error {
				fd, err := c.Process.Files.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0)
				if err != nil {
					return err
				}
				return errors.Join(unix.Ftruncate(fd, int64(c.long(1))), unix.Close(fd))
			})
		},
		"utime": setsTimes(func(c call) []unix.Timespec {
			return []unix.Timespec{{Sec: at[[2]int64](c, 1)[0]}, {Sec: at[[2]int64](c, 1)[1]}}
		}),
		"utimes": setsTimes(func(c call) []unix.Timespec {
			times := at[[2]unix.Timeval](c, 1)
			return []unix.Timespec{unix.NsecToTimespec(times[0].Nano()), unix.NsecToTimespec(times[1].Nano())}
		}),

		"chdir":                func(c call) int { return c.onPath(c.Process.Files.SetDir) },
		"getcwd":               func(c call) int { return c.givePath(c.pointer(0), c.size(1), c.Process.Files.Dir) },
		"get_current_dir_name": func(c call) int { return c.givePath(0, 0, c.Process.Files.Dir) },
		"realpath": func(c call) int {
			return c.givePath(c.pointer(1), unix.PathMax, func() (string, error) {
				if c.pointer(0) == 0 {
					return "", unix.EINVAL
				}
				return c.Process.Files.RealPath(c.text(0))
			})
		},
		"basename": func(c call) int { return c.long(0) + bytes.LastIndexByte(c.chars(0), '/') + 1 },
		"dirname":  dirname,
		"mkstemp":  func(c call) int { return c.makeTemporary(0) },
		"mkstemps": func(c call) int { return c.makeTemporary(c.int(1)) },
		"mkdtemp": func(c call) int {
			if c.createUnique(0, func(path string) (int, error) {
				return 0, c.Process.Files.Change(path, func(folder int, name string) error { return unix.Mkdirat(folder, name, 0o700) })
			}) != 0 {
				return 0
			}
			return c.long(0)
		},

		"statfs": func(c call) int {
			return c.onSystemPath(func(path string) (int, error) { return 0, unix.Statfs(path, optional[unix.Statfs_t](c, 1)) })
		},
		"statvfs": func(c call) int {
			return c.onSystemPath(func(path string) (int, error) {
				return c.describeVolume(func(s *unix.Statfs_t) error { return unix.Statfs(path, s) })
			})
		},
		"fstatvfs": func(c call) int {
			return c.Count(func() (int, error) {
				return c.describeVolume(func(s *unix.Statfs_t) error { return unix.Fstatfs(c.fd(0), s) })
			})
		},
		"mknod": unconfined(func(c call) int { return c.fail(unix.Mknod(c.text(0), c.mode(1), c.long(2))) }),
		"lutimes": unconfined(func(c call) int {
			return c.fail(unix.Lutimes(c.text(0), mem.Slice[unix.Timeval](c.pointer(1), 2*fromBool(c.pointer(1) != 0))))
		}),
		"shm_open": unconfined(func(c call) int {
			return c.open(sharedMemoryPath(c.text(0)), c.int(1)|unix.O_NOFOLLOW|unix.O_CLOEXEC, c.mode(2))
		}),
		"shm_unlink": unconfined(func(c call) int { return c.fail(unix.Unlink(sharedMemoryPath(c.text(0)))) }),
		"fstatat": unconfined(func(c call) int {
			return c.fail(unix.Fstatat(c.int(0), c.text(1), optional[unix.Stat_t](c, 2), c.int(3)))
		}),
		"fchmodat":  unconfined(func(c call) int { return c.fail(unix.Fchmodat(c.int(0), c.text(1), c.mode(2), c.int(3))) }),
		"faccessat": unconfined(func(c call) int { return c.fail(unix.Faccessat(c.int(0), c.text(1), c.mode(2), c.int(3))) }),
	}
	for name, number := range map[string]uintptr{
		"openat": unix.SYS_OPENAT, "statx": unix.SYS_STATX, "mkdirat": unix.SYS_MKDIRAT, "unlinkat": unix.SYS_UNLINKAT, "renameat": unix.SYS_RENAMEAT,
		"renameat2": unix.SYS_RENAMEAT2, "linkat": unix.SYS_LINKAT, "symlinkat": unix.SYS_SYMLINKAT, "readlinkat": unix.SYS_READLINKAT,
		"fchownat": unix.SYS_FCHOWNAT, "utimensat": unix.SYS_UTIMENSAT,
		"getxattr": unix.SYS_GETXATTR, "lgetxattr": unix.SYS_LGETXATTR, "setxattr": unix.SYS_SETXATTR, "lsetxattr": unix.SYS_LSETXATTR,
		"listxattr": unix.SYS_LISTXATTR, "llistxattr": unix.SYS_LLISTXATTR, "removexattr": unix.SYS_REMOVEXATTR, "lremovexattr": unix.SYS_LREMOVEXATTR,
	} {
		all[name] = unconfined(direct(number))
	}
	return all
}

func sharedMemoryPath(name string) string { return "/dev/shm/" + path.Base(name) }

// givePath puts a path in a buffer, or in a new block if there is none.
func (c call) givePath(to mem.Addr, size uint, find func() (string, error)) int {
	name, err := find()
	switch {
	case err != nil:
		return c.null(err)
	case to == 0:
		return int(c.Thread.Memory.CString(name))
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

func (c call) createUnique(suffixLength int, create func(path string) (int, error)) int {
	if template := c.text(0); suffixLength < 0 || suffixLength > len(template) || !strings.HasSuffix(template[:len(template)-suffixLength], "XXXXXX") {
		return c.fail(unix.EINVAL)
	}
	return c.shared().CreateUnique(c.pointer(0), suffixLength, create)
}

func (c call) makeTemporary(suffixLength int) int {
	return c.createUnique(suffixLength, func(path string) (int, error) {
		return c.shared().Own(c.Process.Files.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, 0o600))
	})
}

// A volume is struct statvfs.
type volume struct {
	blockSize, fragmentSize             int64
	blocks, freeBlocks, availableBlocks uint64
	files, freeFiles, availableFiles    uint64
	id, flags, longestName              int64
	_                                   [6]int32
}

func (c call) describeVolume(get func(*unix.Statfs_t) error) (int, error) {
	const flagsAreValid = 0x20
	var s unix.Statfs_t
	err := get(&s)
	if err == nil {
		*at[volume](c, 1) = volume{blockSize: s.Bsize, fragmentSize: s.Frsize, blocks: s.Blocks, freeBlocks: s.Bfree, availableBlocks: s.Bavail,
			files: s.Files, freeFiles: s.Ffree, availableFiles: s.Ffree, id: int64(s.Fsid.Val[0])&math.MaxUint32 | int64(s.Fsid.Val[1])<<32,
			flags: s.Flags &^ flagsAreValid, longestName: s.Namelen}
	}
	return 0, err
}

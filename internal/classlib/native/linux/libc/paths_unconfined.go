package libc

import (
	"path"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// unconfinedPathFunctions hand their paths to the system as they are, so a confined runtime has none of them.
func unconfinedPathFunctions() table {
	return table{
		"mknod": unconfined(func(c call) int { return c.fail(unix.Mknod(c.text(0), c.mode(1), c.long(2))) }),
		"lutimes": unconfined(func(c call) int {
			return c.fail(unix.Lutimes(c.text(0), mem.Slice[unix.Timeval](c.pointer(1), 2*fromBool(c.pointer(1) != 0))))
		}),
		"shm_open": unconfined(func(c call) int {
			return openFile(c, sharedMemoryPath(c.text(0)), c.int(1)|unix.O_NOFOLLOW|unix.O_CLOEXEC, c.mode(2))
		}),
		"shm_unlink": unconfined(func(c call) int { return c.fail(unix.Unlink(sharedMemoryPath(c.text(0)))) }),
		"fstatat": unconfined(func(c call) int {
			return c.fail(unix.Fstatat(c.int(0), c.text(1), optional[unix.Stat_t](c, 2), c.int(3)))
		}),
		"fchmodat":  unconfined(func(c call) int { return c.fail(unix.Fchmodat(c.int(0), c.text(1), c.mode(2), c.int(3))) }),
		"faccessat": unconfined(func(c call) int { return c.fail(unix.Faccessat(c.int(0), c.text(1), c.mode(2), c.int(3))) }),

		"openat":       unconfined(direct(unix.SYS_OPENAT)),
		"statx":        unconfined(direct(unix.SYS_STATX)),
		"mkdirat":      unconfined(direct(unix.SYS_MKDIRAT)),
		"unlinkat":     unconfined(direct(unix.SYS_UNLINKAT)),
		"renameat":     unconfined(direct(unix.SYS_RENAMEAT)),
		"renameat2":    unconfined(direct(unix.SYS_RENAMEAT2)),
		"linkat":       unconfined(direct(unix.SYS_LINKAT)),
		"symlinkat":    unconfined(direct(unix.SYS_SYMLINKAT)),
		"readlinkat":   unconfined(direct(unix.SYS_READLINKAT)),
		"fchownat":     unconfined(direct(unix.SYS_FCHOWNAT)),
		"utimensat":    unconfined(direct(unix.SYS_UTIMENSAT)),
		"getxattr":     unconfined(direct(unix.SYS_GETXATTR)),
		"lgetxattr":    unconfined(direct(unix.SYS_LGETXATTR)),
		"setxattr":     unconfined(direct(unix.SYS_SETXATTR)),
		"lsetxattr":    unconfined(direct(unix.SYS_LSETXATTR)),
		"listxattr":    unconfined(direct(unix.SYS_LISTXATTR)),
		"llistxattr":   unconfined(direct(unix.SYS_LLISTXATTR)),
		"removexattr":  unconfined(direct(unix.SYS_REMOVEXATTR)),
		"lremovexattr": unconfined(direct(unix.SYS_LREMOVEXATTR)),
	}
}

func sharedMemoryPath(name string) string { return "/dev/shm/" + path.Base(name) }

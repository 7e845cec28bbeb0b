package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/classlib/binding"
)

// watcherFunctions are those of FileSystemWatcher.
func watcherFunctions(descriptors *Descriptors) table {
	return table{
		"INotifyInit": binding.Func0(func(c call) Descriptor {
			return descriptors.opening(c, func() (int, error) { return unix.InotifyInit1(unix.IN_CLOEXEC) })
		}),
		"INotifyAddWatch": binding.Func3(func(c call, fd Descriptor, path text, mask uint32) int32 {
			return int32(countOnPath(c, path, func(name string) (int, error) {
				name, err := c.Process.Files.SystemPath(name)
				if err != nil {
					return 0, err
				}
				return unix.InotifyAddWatch(descriptors.Number(fd), name, mask)
			}))
		}),
		"INotifyRemoveWatch": onFile(descriptors, func(fd int, watch uint32) error {
			_, err := unix.InotifyRmWatch(fd, watch)
			return err
		}),
	}
}

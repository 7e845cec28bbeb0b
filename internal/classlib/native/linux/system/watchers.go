package system

import (
	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// watcherFunctions are those of FileSystemWatcher.
func watcherFunctions(descriptors *Descriptors) table {
	return table{
		"INotifyInit": binding.Func0(func(c call) Descriptor {
			return descriptors.opening(c, func() (int, error) { return unix.InotifyInit1(unix.IN_CLOEXEC) })
		}),
		"INotifyAddWatch": binding.Func3(func(c call, fd Descriptor, path text, mask uint32) int32 {
			add := func(name string) (int, error) { return addWatch(c.Process.Files, descriptors.Number(fd), name, mask) }
			return int32(countOnPath(c, path, add))
		}),
		"INotifyRemoveWatch": onFile(descriptors, func(fd int, watch uint32) error {
			_, err := unix.InotifyRmWatch(fd, watch)
			return err
		}),
	}
}

// addWatch watches a folder. The class library follows links only to the folder at the top of a watcher. One below it that is
// only in memory counts as missing, and gets its watch if it appears on the disk.
func addWatch(files *platform.FileSystem, fd int, name string, mask uint32) (int, error) {
	onDisk, err := files.PathToWatch(name, mask&unix.IN_DONT_FOLLOW == 0)
	switch {
	case err != nil:
		return 0, err
	case onDisk == "":
		// The watcher needs a real watch, whose removal wakes its thread. This one never reports anything else.
		return unix.InotifyAddWatch(fd, "/", unix.IN_DELETE_SELF)
	}
	return unix.InotifyAddWatch(fd, onDisk, mask)
}

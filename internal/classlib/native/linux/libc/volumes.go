package libc

import (
	"math"

	"golang.org/x/sys/unix"
)

func volumeFunctions() table {
	return table{
		"statfs": func(c call) int {
			return onSystemPath(c, func(path string) (int, error) { return 0, unix.Statfs(path, optional[unix.Statfs_t](c, 1)) })
		},
		"statvfs": func(c call) int {
			return onSystemPath(c, func(path string) (int, error) {
				return describeVolume(c, func(s *unix.Statfs_t) error { return unix.Statfs(path, s) })
			})
		},
		"fstatvfs": func(c call) int {
			return c.count(func() (int, error) {
				return describeVolume(c, func(s *unix.Statfs_t) error { return unix.Fstatfs(c.fd(0), s) })
			})
		},
	}
}

// A volume is struct statvfs.
type volume struct {
	blockSize, fragmentSize             int64
	blocks, freeBlocks, availableBlocks uint64
	files, freeFiles, availableFiles    uint64
	id, flags, longestName              int64
	_                                   [6]int32
}

func describeVolume(c call, get func(*unix.Statfs_t) error) (int, error) {
	const flagsAreValid = 0x20
	var s unix.Statfs_t
	err := get(&s)
	if err == nil {
		*at[volume](c, 1) = volume{blockSize: s.Bsize, fragmentSize: s.Frsize, blocks: s.Blocks, freeBlocks: s.Bfree,
			availableBlocks: s.Bavail, files: s.Files, freeFiles: s.Ffree, availableFiles: s.Ffree,
			id:    int64(s.Fsid.Val[0])&math.MaxUint32 | int64(s.Fsid.Val[1])<<32,
			flags: s.Flags &^ flagsAreValid, longestName: s.Namelen}
	}
	return 0, err
}

package system

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

type mountSpace struct{ available, free, total uint64 }

func driveFunctions() table {
	return table{
		"GetSpaceInfoForMountPoint": binding.Func2(func(c call, path text, result mem.Ptr[mountSpace]) int32 {
			s, err := fileSystemOf(c, path)
			result.Set(mountSpace{s.Bavail * uint64(s.Bsize), s.Bfree * uint64(s.Bsize), s.Blocks * uint64(s.Bsize)})
			return c.Fail(err)
		}),
		"GetFileSystemTypeNameForMountPoint": binding.Func4(func(c call, path text, name buffer, size int32, kind mem.Ptr[int64]) int32 {
			s, err := fileSystemOf(c, path)
			fill(name, size, "")
			kind.Set(s.Type)
			return c.Fail(err)
		}),
		"GetAllMountPoints": binding.Func2(func(c call, callback, context mem.Addr) int32 {
			points, err := mountPoints(c)
			for _, point := range points {
				path := c.Thread.Stack.Scratch(mem.Len(point) + 1)
				mem.Put(path, point)
				c.Thread.Call(c.Thread.Runtime.MethodAt(callback), context.Word(), path.Word())
			}
			return c.Fail(err)
		}),
		"GetDeviceIdentifiers": binding.Proc3(func(_ call, device uint64, major, minor mem.Ptr[uint32]) {
			major.Set(unix.Major(device))
			minor.Set(unix.Minor(device))
		}),
	}
}

func fileSystemOf(c call, path text) (s unix.Statfs_t, err error) {
	name, err := c.Path(mem.Addr(path))
	if err == nil {
		name, err = c.Process.Files.SystemPath(name)
	}
	if err == nil {
		err = unix.Statfs(name, &s)
	}
	return s, err
}

func mountPoints(c call) (points []string, err error) {
	if c.Process.IsConfined() {
		for _, m := range c.Process.Grants.Mounts {
			points = append(points, m.At)
		}
		return points, nil
	}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	mounts, err := os.ReadFile("/proc/self/mounts")
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Fields(line); len(fields) > 1 {
			points = append(points, unescape.Replace(fields[1]))
		}
	}
	return points, err
}

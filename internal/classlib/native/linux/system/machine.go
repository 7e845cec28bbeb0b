package system

import (
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

func machineFunctions() table {
	return table{
		"GetHostName": binding.Func2(func(c call, to buffer, size int32) int32 {
			name, err := c.Process.HostName()
			if !fill(to, size, name) && size >= 0 {
				err = unix.ENAMETOOLONG
			}
			return c.Fail(err)
		}),
		"GetDomainName": binding.Func2(func(c call, to buffer, size int32) int32 {
			name, err := Uname(c.Process)
			fill(to, size, unix.ByteSliceToString(name.Domainname[:]))
			return c.Fail(err)
		}),
		"GetOSArchitecture": binding.Func0(func(call) int32 { return map[string]int32{"amd64": 1, "arm64": 3}[runtime.GOARCH] }),
		"GetUnixRelease":    binding.Func0(func(c call) mem.Addr { return c.Thread.Memory.CString(kernelName()[1]) }),
		"GetUnixVersion": binding.Func2(func(_ call, to buffer, size mem.Ptr[int32]) int32 {
			version := strings.Join(kernelName(), " ")
			if fill(to, size.Get(), version) {
				return 0
			}
			size.Set(int32(len(version) + 1))
			return -1
		}),
		"SysConf": binding.Func1(func(c call, name int32) int64 {
			const clockTicks, pageSize, ticksPerSecond = 1, 2, 100
			switch name {
			case clockTicks:
				return ticksPerSecond
			case pageSize:
				return int64(mem.PageSize)
			}
			return int64(c.Fail(unix.EINVAL))
		}),
	}
}

// Uname is uname(2), with the names that a runtime may know.
func Uname(process *platform.Process) (all unix.Utsname, err error) {
	err = unix.Uname(&all)
	if err == nil && process.HidesHostName() {
		var name string
		name, err = process.HostName()
		clear(all.Nodename[copy(all.Nodename[:], name):])
		clear(all.Domainname[copy(all.Domainname[:], "(none)"):])
	}
	return all, err
}

// kernelName returns the system's name, release and version.
func kernelName() []string {
	var name unix.Utsname
	_ = unix.Uname(&name) // It fails only for a bad address.
	return []string{
		unix.ByteSliceToString(name.Sysname[:]),
		unix.ByteSliceToString(name.Release[:]),
		unix.ByteSliceToString(name.Version[:]),
	}
}

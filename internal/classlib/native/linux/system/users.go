package system

import (
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

type passwd struct {
	name, password       text
	uid, gid             uint32
	details, home, shell text
}

// The columns of the user database to search by.
const nameColumn, idColumn = 0, 2

func userFunctions() table {
	return table{
		"GetEUid": binding.Func0(func(c call) int32 { return int32(c.Process.ShownUser(os.Geteuid())) }),
		"GetEGid": binding.Func0(func(c call) int32 { return int32(c.Process.ShownGroup(os.Getegid())) }),
		"SetEUid": binding.Func1(func(c call, uid uint32) int32 {
			if c.Process.IsConfined() {
				return c.Fail(unix.EPERM)
			}
			return c.Status(func() error { return syscall.Seteuid(int(uid)) })
		}),
		"GetGroupList": binding.Func4(func(c call, name text, primary uint32, result mem.Ptr[uint32], count size32) int32 {
			groups := groupsOf(c, name.String(), int(primary))
			room := count.Get()
			count.Set(int32(len(groups)))
			return giveGroups(c, groups, nil, result, room)
		}),
		"GetGroups": binding.Func2(func(c call, room int32, result mem.Ptr[uint32]) int32 {
			groups, err := c.Process.Groups()
			if room == 0 && err == nil {
				return int32(len(groups))
			}
			return giveGroups(c, groups, err, result, room)
		}),
		"GetGroupName": binding.Func1(func(c call, gid uint32) mem.Addr {
			group, err := user.LookupGroupId(fmt.Sprint(gid))
			if err != nil || c.Process.IsConfined() {
				c.Fail(unix.ENOENT)
				return 0
			}
			return c.Thread.Memory.CString(group.Name)
		}),
		"GetPwUidR": binding.Func4(func(c call, uid uint32, result mem.Ptr[passwd], room buffer, size int32) int32 {
			return findUser(c, idColumn, fmt.Sprint(uid), result, room, size)
		}),
		"GetPwNamR": binding.Func4(func(c call, name text, result mem.Ptr[passwd], room buffer, size int32) int32 {
			return findUser(c, nameColumn, name.String(), result, room, size)
		}),
	}
}

func giveGroups(c call, groups []int, err error, result mem.Ptr[uint32], room int32) int32 {
	if err == nil && len(groups) > int(room) {
		err = unix.EINVAL
	}
	if err == nil && len(groups) > 0 && result == 0 {
		err = unix.EFAULT
	}
	if err != nil {
		return c.Fail(err)
	}
	for i, group := range groups {
		result.Slice(room)[i] = uint32(group)
	}
	return int32(len(groups))
}

// groupsOf returns a user's primary group, and those that name the user as a member.
func groupsOf(c call, name string, primary int) []int {
	groups := []int{primary}
	if c.Process.IsConfined() {
		return groups
	}
	database, _ := os.ReadFile("/etc/group") // Without the file there are no others.
	for line := range strings.Lines(string(database)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), ":")
		if len(fields) != 4 || fields[3] == "" || !slices.Contains(strings.Split(fields[3], ","), name) {
			continue
		}
		if id, err := strconv.Atoi(fields[2]); err == nil && !slices.Contains(groups, id) {
			groups = append(groups, id)
		}
	}
	return groups
}

// findUser looks for the line of the user database with a value in a column. It returns -1 if there is none, or an errno.
func findUser(c call, column int, value string, result mem.Ptr[passwd], room buffer, size int32) int32 {
	if size < 0 {
		return int32(unix.EINVAL)
	}
	// A confined runtime knows one user, with no name. Without a home it could not build a chain of certificates.
	database := fmt.Appendf(nil, "::%d:%d::/:", c.Process.ShownUser(os.Geteuid()), c.Process.ShownGroup(os.Getegid()))
	if !c.Process.IsConfined() {
		database, _ = os.ReadFile("/etc/passwd") // Without the file there are no users.
	}
	for line := range strings.Lines(string(database)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), ":")
		if len(fields) != 7 || fields[column] != value {
			continue
		}
		if len(line) > int(size) || !fill(room, size, strings.Join(fields, "\x00")) {
			return int32(unix.ERANGE)
		}
		at := func(index int) text { return text(room) + text(len(strings.Join(fields[:index], ":"))+min(index, 1)) }
		uid, _ := strconv.Atoi(fields[2])
		gid, _ := strconv.Atoi(fields[3])
		result.Set(passwd{at(0), at(1), uint32(uid), uint32(gid), at(4), at(5), at(6)})
		return 0
	}
	return -1
}

package system

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"golang.org/x/sys/unix"
)

type passwd struct {
	name, password       text
	uid, gid             uint32
	details, home, shell text
}

func userFunctions() table {
	return table{
		"GetEUid": binding.Func0(func(call) int32 { return int32(os.Geteuid()) }),
		"GetEGid": binding.Func0(func(call) int32 { return int32(os.Getegid()) }),
		"SetEUid": binding.Func1(func(c call, uid uint32) int32 {
			if c.Process.IsConfined() {
				return c.Fail(unix.EPERM)
			}
			return c.Status(func() error { return syscall.Seteuid(int(uid)) })
		}),
		"GetGroupList": binding.Func4(func(c call, user text, primary uint32, result mem.Ptr[uint32], count size32) int32 {
			groups := c.groupsOf(user.String(), int(primary))
			room := count.Get()
			count.Set(int32(len(groups)))
			return c.giveGroups(groups, nil, result, room)
		}),
		"GetGroups": binding.Func2(func(c call, room int32, result mem.Ptr[uint32]) int32 {
			groups, err := os.Getgroups()
			if room == 0 && err == nil {
				return int32(len(groups))
			}
			return c.giveGroups(groups, err, result, room)
		}),
		"GetPwUidR": binding.Func4(func(c call, uid uint32, result mem.Ptr[passwd], room buffer, size int32) int32 {
			return c.findUser(2, fmt.Sprint(uid), result, room, size)
		}),
		"GetPwNamR": binding.Func4(func(c call, name text, result mem.Ptr[passwd], room buffer, size int32) int32 {
			return c.findUser(0, name.String(), result, room, size)
		}),
	}
}

func (c call) giveGroups(groups []int, err error, result mem.Ptr[uint32], room int32) int32 {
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
func (c call) groupsOf(user string, primary int) []int {
	groups := []int{primary}
	if c.Process.IsConfined() {
		return groups
	}
	database, _ := os.ReadFile("/etc/group") // Without the file there are no others.
	for line := range strings.Lines(string(database)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), ":")
		if len(fields) != 4 || fields[3] == "" || !slices.Contains(strings.Split(fields[3], ","), user) {
			continue
		}
		if id, err := strconv.Atoi(fields[2]); err == nil && !slices.Contains(groups, id) {
			groups = append(groups, id)
		}
	}
	return groups
}

// findUser looks for the line of the user database with a value in a column. It returns -1 if there is none, or an errno.
func (c call) findUser(column int, value string, result mem.Ptr[passwd], room buffer, size int32) int32 {
	if size < 0 {
		return int32(unix.EINVAL)
	}
	// A confined runtime knows one user, with no name. Without a home it could not build a chain of certificates.
	database := fmt.Appendf(nil, "::%d:%d::/:", os.Geteuid(), os.Getegid())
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
